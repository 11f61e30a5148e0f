"""Finding the reader's own book that does most to bring each recommendation up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Floats, Ints, SparseRows
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.signals.demographics import group_tastes
from recommender.engine.votes import INTEREST, LIKED

WEAKEST_CONTENT_MATCH = 0.05


class Reason(NamedTuple):
    basis: str
    # The book that it rests on, as a position in the profile.
    source: int | None = None


def explain(model: FittedModel, profile: Profile, books: Ints) -> list[Reason]:
    """A book with a middling or low score is never a source."""
    sources = profile.sources()
    sources = sources[(profile.scores[sources] == 0) | (profile.scores[sources] >= LIKED)]
    found: dict[int, Reason] = {}
    authors = model.arrays["authors"]
    # An author whom they found middling is the true cause, but no book of theirs is named.
    middling = np.setdiff1d(
        authors[profile.books[~profile.dislikes]], authors[profile.books[sources]]
    )
    for at in np.flatnonzero(np.isin(authors[books], middling[middling >= 0])).tolist():
        found[at] = Reason("known-author")
    if len(sources) and len(books):
        # Of two links that are alike in strength, praise is the better reason.
        weights = INTEREST[profile.scores[sources], None] ** 2
        for basis, links in _links(model, profile.books[sources], books):
            best = (links * weights).argmax(axis=0)
            for at in np.flatnonzero(links.max(axis=0) > 0).tolist():
                found.setdefault(at, Reason(basis, int(sources[best[at]])))
            if len(found) == len(books):
                break
    return [found.get(at) or _general(model, profile, book) for at, book in enumerate(books)]


def _links(model: FittedModel, sources: Ints, books: Ints) -> Iterator[tuple[str, Floats]]:
    """Matrices of shape (sources, books), the most telling kind of link first."""
    arrays, matrices = model.arrays, model.matrices

    def same(name: str) -> Floats:
        labels = arrays[name]
        return np.asarray(
            (labels[sources, None] == labels[books]) & (labels[books] >= 0), np.float32
        )

    read_alike = matrices.get("book_cosine.weights", matrices["cosine"]).block(sources, books)
    if "book_ease.weights" in matrices:
        read_alike += 2 * np.maximum(matrices["book_ease.weights"].block(sources, books), 0)
    yield "series", same("series_of") * (0.05 + read_alike)
    yield "author", same("authors") * (0.05 + read_alike)
    yield "readers", read_alike
    content = _products(matrices["terms_of_book"], sources, books)
    if "neighbours.readers" in matrices:
        yield "content", content * (content >= 3 * WEAKEST_CONTENT_MATCH)
        shared = _products(matrices["neighbours.readers"], sources, books)
        yield "readers", shared / (3 + arrays["readers"][sources, None])
        authors, at = np.unique(arrays["author_numbers"][books], return_inverse=True)
        own_authors = arrays["author_numbers"][sources]
        yield "similar-author", matrices["author_ease.weights"].block(own_authors, authors)[:, at]
    yield "content", content * (content >= WEAKEST_CONTENT_MATCH)


def _products(matrix: SparseRows, sources: Ints, books: Ints) -> Floats:
    columns = np.unique(matrix.gather(books)[1])
    return matrix.block(sources, columns) @ matrix.block(books, columns).T


def _general(model: FittedModel, profile: Profile, book: int) -> Reason:
    arrays = model.arrays
    for kind, taste in group_tastes(model, profile).items():
        if taste.lifts[book] > 0.3 and book in taste.favourites:
            return Reason(kind)
    if book in arrays["most_popular"]:
        return Reason("popular" if arrays["readers"][book] else "new")
    return Reason("start" if arrays["volumes"][book] == 1 else "shelf")
