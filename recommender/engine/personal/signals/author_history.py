"""Other books by the reader's own authors, and what the reader made of those that they know."""

import numba
import numpy as np

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, sum_by
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows
from recommender.engine.votes import LIKED


class AuthorHistory(Signal):
    name = "author_history"
    scores = ("interest",)
    features = (
        "is_known",
        "read",
        "liked",
        "not_liked",
        "part_of_shelf",
        "score_above_usual",
        "best_score",
        "fan_rate",
        "share_read",
        "share_of_unread",
        "fans_share_of_unread",
        "popularity_gap",
        "nearest_year",
        "years_later",
        "is_later",
    )
    main_score = "interest"

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        popularity = np.log1p(sum_by(data.authors, data.shared["weighted_popularity"], 0))
        return {"author_history.popularity": popularity.astype(np.float32)}

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        popularity = model.arrays["author_history.popularity"][seeds.authors]
        weights = {"interest": seeds.author_interest * popularity}
        matrix = model.matrices["books_of_author"]
        self._sums = add_rows(matrix, seeds.authors, weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._sums.best("interest", 70, excluded)

    def describe(self, candidates: Candidates) -> Columns:
        arrays, books = self.model.arrays, candidates.books
        own, scores = candidates.own_books, candidates.own_scores
        starts, ends = candidates.own_starts, candidates.own_ends

        def total(of_own_books: Floats | Ints | Bools) -> Floats:
            """For each candidate, the sum over the reader's books by its author."""
            running = np.zeros(len(own) + 1)
            np.cumsum(of_own_books, out=running[1:])
            return running[ends] - running[starts]

        def share_of_unread(shares: Floats, share_read: Floats) -> Floats:
            return np.log(shares[books] / (np.maximum(1 - share_read, 0) + 0.01))

        count, liked, scored = ends - starts, total(scores >= LIKED), total(scores > 0)
        usual_score = scores.sum() / max(int(np.count_nonzero(scores)), 1)
        share, fans_share = arrays["share_of_author"], arrays["share_of_fans"]
        share_read = total(share[own])
        own_popularity = total(np.log1p(arrays["readers"][own])) / np.maximum(count, 1)
        best_score, nearest_year, years_later, is_later = _compare(
            books, starts, ends, own, scores, arrays["years"]
        )
        return {
            "interest": self._sums.at(books)["interest"],
            "is_known": count > 0,
            "read": np.log1p(count),
            "liked": np.log1p(liked),
            "not_liked": np.log1p(scored - liked),
            "part_of_shelf": count / len(own),
            "score_above_usual": (total(scores) - usual_score * scored) / np.maximum(scored, 1),
            "best_score": best_score,
            "fan_rate": total(arrays["fan_rate"][own]) / np.maximum(count, 1),
            "share_read": share_read,
            "share_of_unread": share_of_unread(share, share_read),
            "fans_share_of_unread": share_of_unread(fans_share, total(fans_share[own])),
            "popularity_gap": np.where(
                count > 0, np.log1p(arrays["readers"][books]) - own_popularity, 0
            ),
            "nearest_year": nearest_year,
            "years_later": years_later,
            "is_later": is_later,
        }


@numba.njit(cache=True, nogil=True)
def _compare(
    books: Ints, starts: Ints, ends: Ints, own_books: Ints, own_scores: Ints, years: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    best_score, nearest_year, years_later, is_later = np.zeros((4, len(books)), np.float32)
    for k, book in enumerate(books):
        count = ends[k] - starts[k]
        for at in range(starts[k], ends[k]):
            best_score[k] = max(best_score[k], own_scores[at] / 10)
            if years[book] > 0 and years[own_books[at]] > 0:
                gap = np.int64(years[book]) - years[own_books[at]]
                nearest_year[k] = max(nearest_year[k], 1 / (1 + abs(gap)))
                years_later[k] += min(max(gap, -10), 10) / count
                is_later[k] += (gap > 0) / count
    return best_score, nearest_year, years_later, is_later
