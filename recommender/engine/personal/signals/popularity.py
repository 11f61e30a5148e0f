"""How much a book is read and liked, and how that compares with the reader's usual books."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Ints, rank_within
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.signals.interface import Candidates, Columns, Signal
from recommender.engine.votes import LIKED

# Readers keep to bestsellers or rarities, to new or old books, and to light or heavy readers'.
COMPARED = ("readers", "age", "readers_book_count")
STATISTICS = (
    *COMPARED,
    "weighted_likes",
    "weighted_reads",
    "likes",
    "likes_over_expected",
    "like_rate",
    "strict_like_rate",
    "mean_score",
    "share_of_author",
    "rank_in_author",
    "share_of_fans",
    "fans",
    "fan_rate",
    "author_fan_rate",
    "author_readers",
    "author_books",
    "editions",
    "is_unread",
)
# So many are kept, and a reader is offered the first few that they do not have.
FAVOURITES, PROPOSALS = 200, 20


class BookPopularity(Signal):
    name = "popularity"
    features = (
        *STATISTICS,
        *(f"{kind}.{name}" for kind in ("usual", "spread", "gap") for name in COMPARED),
    )

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        statistics = {**_of_books(data), **_of_scores(data), **_of_authors(data)}
        table = np.column_stack([statistics[name] for name in STATISTICS])
        favourites = np.argsort(-data.shared["weighted_popularity"], kind="stable")[:FAVOURITES]
        favourites = favourites[data.shared["readers"][favourites] > 0]
        return {
            "popularity.statistics": table.astype(np.float32),
            "popularity.favourites": favourites,
        }

    def propose(self, excluded: Bools) -> Ints:
        books = self.model.arrays["popularity.favourites"]
        return books[~excluded[books]][:PROPOSALS]

    def describe(self, candidates: Candidates) -> Columns:
        table = self.model.arrays["popularity.statistics"]
        columns = dict(zip(STATISTICS, table[candidates.books].T, strict=True))
        own = table[self.seeds.books]
        usual = dict(zip(STATISTICS, own.mean(axis=0), strict=True))
        spread = dict(zip(STATISTICS, own.std(axis=0), strict=True))
        for name in COMPARED:
            columns[f"usual.{name}"], columns[f"spread.{name}"] = usual[name], spread[name]
            columns[f"gap.{name}"] = np.abs(columns[name] - usual[name])
        return columns


def _of_books(data: FitData) -> Arrays:
    readers, years = data.shared["readers"], data.facts.years
    known_years = years[years > 0] if years.max() > 0 else np.zeros(1)
    years = np.where(years > 0, years, np.median(known_years))
    book_counts = data.sum_by_book(np.log(data.book_counts[data.votes.readers]))
    return {
        "readers": np.log1p(readers),
        "is_unread": readers == 0,
        "weighted_reads": np.log(0.1 + data.shared["weighted_reads"]),
        "readers_book_count": (book_counts + 4) / (readers + 1),
        "age": np.log1p(np.maximum(np.quantile(known_years, 0.995) - years, 0)),
        "editions": np.log(0.5 + np.bincount(data.facts.editions.books, minlength=len(readers))),
    }


def _of_scores(data: FitData) -> Arrays:
    votes, total = data.votes, data.sum_by_book
    is_liked, weighted_likes = votes.scores >= LIKED, data.shared["weighted_likes"]
    # By vote, the share of their books that its reader likes.
    like_counts = np.bincount(votes.readers, is_liked, votes.shape[0])
    expected = ((like_counts + 1) / (data.book_counts + 3))[votes.readers]
    likes, score_counts = total(is_liked), total(votes.scores > 0)
    site_mean = votes.scores.sum() / max(int(score_counts.sum()), 1)
    return {
        "likes": np.log1p(likes),
        "weighted_likes": np.log(0.1 + weighted_likes),
        "likes_over_expected": (likes + 1) / (total(expected) + 1),
        "like_rate": (weighted_likes + 0.6) / (data.shared["weighted_reads"] + 1.5),
        "strict_like_rate": (total(is_liked * (1 - expected)) + 0.5) / (total(1 - expected) + 2),
        "mean_score": (total(votes.scores) + 3 * site_mean) / (score_counts + 3),
    }


def _of_authors(data: FitData) -> Arrays:
    shared, authors = data.shared, data.authors
    order = np.argsort(-shared["share_of_author"], kind="stable")
    ranks = np.empty(len(order))
    ranks[order] = rank_within(authors[order])
    return {
        "share_of_author": np.log(shared["share_of_author"]),
        "rank_in_author": np.log1p(ranks),
        "share_of_fans": np.log(shared["share_of_fans"]),
        "fans": np.log(0.05 + shared["weighted_fans"]),
        "fan_rate": shared["fan_rate"],
        "author_fan_rate": shared["author_fan_rate"],
        "author_readers": np.log1p(data.author_totals(data.sum_by_book(1 / data.books_by_author))),
        "author_books": np.log(np.bincount(authors)[authors]),
    }
