"""The simple models and statistics that the ranker weighs against each other."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from recommender.engine import tallies
from recommender.engine.arrays import Floats, Ints, Rows, rank_within, sum_by
from recommender.engine.facts import Facts, Groups
from recommender.engine.personal.ease import fit_ease
from recommender.engine.personal.svd import fit_factors
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes
from recommender.engine.votes import COHORT_COUNT, LIKED, Votes

# The dense matrices are this many squared, whatever the catalog's size.
EASE_BOOKS, EASE_AUTHORS = 7000, 3000
BOOKS_PER_AUTHOR = 60
READERS_PER_BOOK = 1500
# On a site with more, a sample of the readers serve as neighbours, which bounds a request's cost.
NEIGHBOURS_VOTES = 2_000_000
# An age band or a country is used only if it has this many readers.
SMALLEST_HINT_GROUP = 50
MOST_HINT_GROUPS = 24
FAVOURITES_PER_GROUP = 200


def fit_signals(
    facts: Facts, votes: Votes, groups: Groups, smallest_group: int
) -> dict[str, NDArray[Any]]:
    shown = tallies.showable(votes, smallest_group)
    writers = _writers(facts.authors)
    book_count, writer_count = len(writers), int(writers.max()) + 1
    lengths = np.bincount(shown.readers, minlength=shown.shape[0])

    # A visit is all that one reader has read by one author.
    visitors = shown.readers.astype(np.int64) * COHORT_COUNT + shown.cohorts
    keys = visitors * writer_count + writers[shown.books]
    keys, visit_of = np.unique(keys, return_inverse=True)
    visits = Votes(
        keys // writer_count // COHORT_COUNT,
        keys % writer_count,
        np.zeros(len(keys), np.int8),
        keys // writer_count % COHORT_COUNT,
        (shown.shape[0], writer_count),
    )
    devotion = np.sqrt(sum_by(visit_of, shown.interest, len(keys)))
    within_visits = shown._replace(readers=visit_of, shape=(len(keys), book_count))

    def damped(of: Votes, values: Floats) -> Floats:
        return values * (1 + lengths[of.readers] / 200) ** -0.5

    def cosine(of: Votes, values: Floats, **options: Any) -> Rows:
        return neighbours_by_votes(of, values, CosineOptions(min_hidden=smallest_group, **options))

    models = {
        "ease": fit_ease(shown, damped(shown, shown.interest), EASE_BOOKS, 120, smallest_group),
        "near": cosine(shown, shown.interest, min_shared=2),
        "author_ease": fit_ease(
            visits, damped(visits, devotion), EASE_AUTHORS, 150, smallest_group
        ),
        "author_near": cosine(visits, devotion, min_shared=2),
        "siblings": cosine(
            within_visits, shown.interest, neighbours=40, shrinkage=1, damping=2, min_shared=1
        ),
    }
    neighbours = _neighbours(shown)
    models |= _neighbourhood(neighbours)
    statistics = _book_statistics(facts, shown, writers, np.bincount(visit_of)[visit_of])
    models["author_books"] = Rows.best_of(
        writers, np.arange(book_count), statistics["share"], writer_count, BOOKS_PER_AUTHOR
    )
    arrays = {"writers": writers, **statistics, **fit_factors(neighbours)}
    arrays["neighbour_lengths"] = np.diff(models["books_of_reader"].indptr).astype(np.float32)
    for name, rows in models.items():
        arrays |= rows.named(name)
    for name, members in groups._asdict().items():
        lifts = _group_lifts(shown, members, writers, statistics["liking"], smallest_group)
        arrays |= {f"{name}.{part}": array for part, array in lifts.items()}
    return arrays


def _writers(authors: Ints) -> Ints:
    """The authors, with a number of its own for each book that has none."""
    unknown = authors < 0
    return np.where(unknown, authors.max() + np.cumsum(unknown), authors).astype(np.int64)


def _neighbours(votes: Votes) -> Votes:
    """One reader's votes can put a book on a list here, so only public ones may serve."""
    votes = votes.where(votes.is_public)
    luck = np.random.default_rng(0).random(votes.shape[0])
    return votes.where((luck * len(votes.books) < NEIGHBOURS_VOTES)[votes.readers])


def _neighbourhood(votes: Votes) -> dict[str, Rows]:
    def readers_of_book(of: Votes, values: Floats) -> Rows:
        # A bestseller keeps an even sample of its readers, scaled up to stand for them all.
        order = np.random.default_rng(0).permutation(len(of.books))
        kept = np.sort(order[rank_within(of.books[order]) < READERS_PER_BOOK])
        scale = np.maximum(1, np.bincount(of.books)[of.books[kept]] / READERS_PER_BOOK)
        entries = values[kept] * scale, (of.books[kept], of.readers[kept])
        return Rows.of(sp.csr_array(entries, of.shape[::-1]))

    liked = votes.where(votes.scores >= LIKED)
    return {
        "books_of_reader": Rows.frozen(votes.reader_spans(), votes.books, votes.interest),
        "readers_of_book": readers_of_book(votes, votes.interest),
        "admirers_of_book": readers_of_book(liked, np.ones(len(liked.books))),
    }


def _book_statistics(
    facts: Facts, votes: Votes, writers: Ints, visit_sizes: Ints
) -> dict[str, NDArray[Any]]:
    """`visit_sizes` is, for each vote, how many books its reader has by that author."""

    def per_book(values: Any) -> Floats:
        return sum_by(votes.books, values, len(writers))

    def per_author(values: Floats) -> Floats:
        return sum_by(writers, values, 0)[writers]

    lengths = np.bincount(votes.readers)[votes.readers]
    liked, is_fan = votes.scores >= LIKED, visit_sizes > 1
    # Most readers are light, but most votes come from heavy ones.
    light = 1 / (1 + lengths / 20)
    generosity = (np.bincount(votes.readers, liked)[votes.readers] + 1) / (lengths + 3)
    readers, scorers = per_book(np.ones(len(light))), per_book(votes.scores > 0)
    reading, liking = per_book(light), per_book(light * liked)
    appeal = liking + 0.3 * reading + 0.02 * readers + 0.01
    share = appeal / per_author(appeal)
    fans = per_book(is_fan * (0.4 + liked) / (1 + lengths / 50) / np.sqrt(visit_sizes))
    fan_share = (fans + 0.3 * share) / (per_author(fans) + 0.3)
    author_loyalty = (per_author(per_book(light * is_fan / visit_sizes)) + 0.3) / (
        per_author(per_book(light / visit_sizes)) + 2
    )
    loyalty = (per_book(light * is_fan) + 1.5 * author_loyalty) / (reading + 1.5)
    order = np.argsort(-share, kind="stable")
    place = np.empty(len(order))
    place[order] = rank_within(writers[order])
    known_years = facts.years[facts.years > 0] if facts.years.max() > 0 else np.zeros(1)
    years = np.where(facts.years > 0, facts.years, np.median(known_years))
    mean_score = votes.scores.sum() / max(scorers.sum(), 1)
    # The features count on the first three being these.
    columns = [
        np.log1p(readers),
        np.log1p(np.maximum(np.quantile(known_years, 0.995) - years, 0)),
        (per_book(np.log(lengths)) + 4) / (readers + 1),
        np.log(0.1 + liking),
        np.log(0.1 + reading),
        np.log1p(per_book(liked)),
        (per_book(liked) + 1) / (per_book(generosity) + 1),
        (liking + 0.6) / (reading + 1.5),
        (per_book(liked * (1 - generosity)) + 0.5) / (per_book(1 - generosity) + 2),
        (per_book(votes.scores) + 3 * mean_score) / (scorers + 3),
        np.log(share),
        np.log1p(place),
        np.log(fan_share),
        np.log(0.05 + fans),
        loyalty,
        author_loyalty,
        np.log1p(per_author(per_book(1 / visit_sizes))),
        np.log(np.bincount(writers)[writers]),
        np.log(0.5 + np.bincount(facts.editions.books, minlength=len(writers))),
        facts.series >= 0,
        np.log1p(facts.volumes),
        readers == 0,
    ]
    named = {
        "statistics": np.column_stack(columns),
        "liking": appeal,
        "share": share,
        "fan_share": fan_share,
        "loyalty": loyalty,
        "fame": np.log1p(per_author(appeal)),
        "modesty": (readers + 3) ** -0.15,
        "renown": 1 + np.log1p(readers),
    }
    return {name: values.astype(np.float32) for name, values in named.items()}


def _group_lifts(
    votes: Votes, members: Ints, writers: Ints, liking: Floats, smallest_group: int
) -> dict[str, NDArray[Any]]:
    """How much more each large group reads each book than others do, as a logarithm.

    `rows` gives each group's row of `lifts` and `favourites`. Row 0 is for everyone else.
    """
    sizes = np.bincount(members[np.unique(votes.readers)], minlength=members.max(initial=0) + 1)
    sizes[0] = 0
    large = np.argsort(-sizes, kind="stable")[
        : min(MOST_HINT_GROUPS, (sizes >= SMALLEST_HINT_GROUP).sum())
    ]
    rows = np.zeros(len(sizes), np.int64)
    rows[large] = np.arange(1, len(large) + 1)
    weights = (1 + np.bincount(votes.readers)[votes.readers] / 20) ** -0.5
    of_vote = rows[members[votes.readers]]
    counts = np.zeros((len(large) + 1, len(writers)), np.float32)
    for row in range(1, len(large) + 1):
        own = np.flatnonzero(of_vote == row)
        own = own[tallies.countable(votes.where(of_vote == row), smallest_group)[0]]
        counts[row] = sum_by(votes.books[own], weights[own], len(writers))
    by_book = counts.sum(axis=0)
    by_author = sum_by(writers, by_book, 0)
    lifts = np.zeros(counts.shape, np.float16)
    for row in range(1, len(large) + 1):
        prior = (counts[row].sum() + 1) / (by_book.sum() + 1)
        of_author = (sum_by(writers, counts[row], 0) + 3 * prior) / (by_author + 3)
        lifts[row] = np.log((counts[row] + 3 * of_author[writers]) / (by_book + 3) / prior)
    most = min(FAVOURITES_PER_GROUP, len(writers))
    favourites = [np.argsort(-liking * np.exp(row.astype(np.float32)))[:most] for row in lifts]
    return {"rows": rows, "lifts": lifts, "favourites": np.stack(favourites)}
