"""The first stage of a build: similar books, popular books, and simple recommendations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.engine import popularity, tallies
from recommender.engine.arrays import Floats, Ints, SparseRows, rank_within
from recommender.engine.borrowed import Borrowed
from recommender.engine.facts import Facts
from recommender.engine.genres import index_genres
from recommender.engine.series import index_series
from recommender.engine.similar.by_measure import neighbours_by_measure
from recommender.engine.similar.company import index_company
from recommender.engine.similar.content import index_content
from recommender.engine.similar.cosine import CosineOptions, ShareOut, neighbours_by_votes
from recommender.engine.similar.text_index import index_text
from recommender.engine.votes import INTEREST, LIKED, Votes

MOST_POPULAR_SIZE = 600
WALL_SIZE = 48
# The best-known book of a background counts as much as about three likes here.
LIKES_FOR_RENOWN = 0.3
# A book is not recommended if its mean is this far below the site's, after shrinking.
DISLIKED_BELOW, DISLIKED_SHRINKAGE = 2.0, 10


def fit_similar_stage(
    facts: Facts,
    votes: Votes,
    smallest_group: int,
    threshold: int,
    measure: str = "cosine",
    share_out: ShareOut | None = None,
) -> dict[str, NDArray[Any]]:
    votes = tallies.showable(votes, smallest_group)
    histogram = tallies.histograms(votes.books, votes.scores, votes.shape[1])
    readers = histogram.sum(axis=1)
    # Withdrawn books take no place in a popular list, and go on linking other books.
    offered = histogram.copy()
    offered[facts.withdrawn] = 0
    top_rated = popularity.top_rated(offered, threshold)
    is_fallback = not len(top_rated.books)
    if is_fallback:
        top_rated = popularity.top_rated(offered, 0)
    top_rated = popularity.filled(top_rated, popularity.best_so_far(offered))
    options = CosineOptions(min_hidden=smallest_group)
    cosine = neighbours_by_votes(votes, votes.interest, options, share_out)
    # Personal lists rest on the cosine whatever "books like this" goes by.
    chosen = None if measure == "cosine" else neighbours_by_measure(votes, measure, options)
    content = index_content(facts, readers)
    series = index_series(facts, readers)

    counts, sums = tallies.counts_and_sums(histogram)
    shortfall = counts * sums.sum() / max(int(counts.sum()), 1) - sums
    is_disliked = shortfall / (counts + DISLIKED_SHRINKAGE) > DISLIKED_BELOW
    weighted_likes = histogram[:, LIKED:] @ INTEREST[LIKED:] + 0.3 * histogram[:, 0]
    appeal, volumes = weighted_likes, series["volumes"]
    if borrowed := Borrowed.among(facts.background):
        appeal = appeal + LIKES_FOR_RENOWN * borrowed.renown
        volumes = np.where(volumes > 0, volumes, borrowed.volumes)
    # Among books that nobody has read or heard of, the newest come first.
    favourites = np.lexsort((-np.arange(len(appeal)), -appeal))
    favourites = favourites[~is_disliked[favourites] & ~np.isin(favourites, facts.withdrawn)]
    openers = favourites[volumes[favourites] <= 1]
    return {
        "authors": facts.authors,
        "title_groups": facts.title_groups,
        "is_bundle": facts.is_bundle,
        "years": facts.years,
        "edition_counts": np.bincount(facts.editions.books, minlength=len(readers)).astype("i4"),
        "readers": readers,
        "popularity": weighted_likes.astype(np.float32),
        "is_disliked": is_disliked,
        "most_popular": favourites[:MOST_POPULAR_SIZE],
        "wall": _varied(openers[:MOST_POPULAR_SIZE], appeal, facts, cosine),
        "threshold": np.array(threshold),
        "is_early": counts <= threshold,
        "is_fallback": np.array(is_fallback),
        **{f"top.{part}": array for part, array in top_rated._asdict().items()},
        **{f"read.{p}": array for p, array in popularity.most_read(offered)._asdict().items()},
        **cosine.named("cosine"),
        **index_company(facts, votes, cosine, readers, smallest_group),
        **(chosen.named("chosen") if chosen else {}),
        **content.terms_of_book.named("terms_of_book"),
        **content.books_of_term.named("books_of_term"),
        "field_starts": content.field_starts,
        **content.description_vocabulary.named("description_vocabulary"),
        **index_text(facts, readers),
        **series,
        **facts.background,
        **index_genres(facts, offered, 0 if is_fallback else threshold),
    }


def _varied(books: Ints, appeal: Floats, facts: Facts, cosine: SparseRows) -> Ints:
    """Well-liked books, one an author, each as unlike those before it as can be."""
    books = books[(facts.authors[books] < 0) | (rank_within(facts.authors[books]) == 0)]
    alike = cosine.block(books, books)
    if borrowed := Borrowed.among(facts.background):
        alike = np.where(alike.any(axis=1, keepdims=True), alike, borrowed.links(books, books))
    alike /= np.maximum(alike.max(axis=1, initial=0, keepdims=True), 1e-9)
    alike = np.maximum(alike, alike.T)
    scores, chosen = np.log1p(appeal[books]).astype(np.float64), []
    for _ in range(min(WALL_SIZE, len(books))):
        best = int(scores.argmax())
        chosen.append(best)
        scores -= 0.6 * alike[best]
        scores[best] = -np.inf
    return np.take(books, np.array(chosen, np.int64))
