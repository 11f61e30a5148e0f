"""Finding the reader's own book that does most to bring each recommendation up."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Floats, Ints, SparseRows
from recommender.engine.borrowed import Borrowed
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import MOST_TITLES, NewSource, Profile
from recommender.engine.personal.signals.demographics import group_tastes
from recommender.engine.similar import by_readers, text_matches
from recommender.engine.similar.lists import BASES
from recommender.engine.votes import INTEREST, LIKED

# Among a reader's many books, chance finds a weak link, so it takes more to be named in a reason.
WEAKEST_NAMED = 5 * by_readers.WEAKEST


class Reason(NamedTuple):
    basis: str
    # The book that it rests on, as a position in the profile.
    source: int | None = None
    # In its place, a book that the build lacks.
    new_source: NewSource | None = None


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
    # Of two links that are alike in strength, praise is the better reason.
    weights = INTEREST[profile.scores[sources], None] ** 2
    for basis, link in LINKS:
        rest = np.setdiff1d(np.arange(len(books)), list(found))
        if not len(sources) or not len(rest):
            break
        links = link(model, profile.books[sources], books[rest]) * weights
        for at in np.flatnonzero(links.max(axis=0) > 0).tolist():
            found[int(rest[at])] = Reason(basis, int(sources[links[:, at].argmax()]))
    for at, reason in _by_new_sources(profile, books).items():
        if at not in found or found[at].basis not in ("series", "author"):
            found[at] = reason
    return [found.get(at) or _general(model, profile, book) for at, book in enumerate(books)]


def _by_new_sources(profile: Profile, books: Ints) -> dict[int, Reason]:
    """By position in `books`, the one that is most like each."""
    found: dict[int, Reason] = {}
    best = np.zeros(len(books))
    for source in profile.new_sources:
        if source.score == 0 or source.score >= LIKED:
            near, scores, bases = source.alike
            for at, place in np.argwhere(books[:, None] == near).tolist():
                if scores[place] > best[at]:
                    basis = BASES[bases[place]]
                    basis = "content" if basis in ("subjects", "description") else basis
                    best[at], found[at] = scores[place], Reason(basis, new_source=source)
    return found


def _same(name: str, model: FittedModel, sources: Ints, books: Ints) -> Floats:
    labels = model.arrays[name]
    is_same = (labels[sources, None] == labels[books]) & (labels[books] >= 0)
    return np.asarray(is_same * (0.05 + _read_together(model, sources, books)))


def _read_together(model: FittedModel, sources: Ints, books: Ints) -> Floats:
    matrices = model.matrices
    links = matrices.get("book_cosine.weights", matrices["cosine"]).block(sources, books)
    if "book_ease.weights" in matrices:
        links += 2 * np.maximum(matrices["book_ease.weights"].block(sources, books), 0)
    return links


def _by_readers(model: FittedModel, sources: Ints, books: Ints) -> Floats:
    return _if_alike(model, sources, books, _read_together(model, sources, books))


def _by_content(model: FittedModel, sources: Ints, books: Ints) -> Floats:
    links = np.zeros((len(sources), len(books)))
    for at, book in enumerate(books.tolist()):
        matches = text_matches.match_content(model.arrays, book, sources[:MOST_TITLES])
        links[:MOST_TITLES, at] = matches.strengths * (matches.strengths >= text_matches.WEAKEST)
    return links


def _by_similar_author(model: FittedModel, sources: Ints, books: Ints) -> Floats:
    numbers = model.arrays["author_numbers"]
    authors, at = np.unique(numbers[books], return_inverse=True)
    links = model.matrices["author_cosine"].block(numbers[sources], authors)[:, at]
    return _if_alike(model, sources, books, by_readers.AUTHOR_SHARE * links)


def _by_few_readers(model: FittedModel, sources: Ints, books: Ints) -> Floats:
    """Public readers, of whom one is enough to link two books."""
    if "neighbours.readers" not in model.matrices:
        return np.zeros((len(sources), len(books)))
    shared = _products(model.matrices["neighbours.readers"], sources, books)
    readers = 3 + model.arrays["readers"]
    return _if_alike(model, sources, books, shared / np.outer(readers[sources], readers[books]))


def _by_background(
    model: FittedModel, sources: Ints, books: Ints, by_author: bool = False
) -> Floats:
    """From the sources that the background knows, or else from those whose authors it knows."""
    if not (borrowed := Borrowed.among(model.arrays)):
        return np.zeros((len(sources), len(books)))
    is_used = borrowed.is_matched[sources, None] != by_author
    return np.where(is_used, borrowed.links(sources, books), 0)


def _if_alike(model: FittedModel, sources: Ints, books: Ints, links: Floats) -> Floats:
    likeness = links * by_readers.agreement(model.arrays, sources, books)
    return np.asarray(likeness * (likeness >= WEAKEST_NAMED))


# Each gives a matrix of shape (sources, books). The most telling kind of link comes first.
LINKS: list[tuple[str, Callable[[FittedModel, Ints, Ints], Floats]]] = [
    ("series", partial(_same, "series_of")),
    ("author", partial(_same, "authors")),
    ("readers", _by_readers),
    ("background", _by_background),
    ("content", _by_content),
    ("similar-author", _by_similar_author),
    ("readers", _by_few_readers),
    ("background-author", partial(_by_background, by_author=True)),
]


def _products(matrix: SparseRows, sources: Ints, books: Ints) -> Floats:
    columns = np.unique(matrix.gather(books)[1])
    return matrix.block(sources, columns) @ matrix.block(books, columns).T


def _general(model: FittedModel, profile: Profile, book: int) -> Reason:
    arrays = model.arrays
    for kind, taste in group_tastes(model, profile).items():
        if taste.lifts[book] > 0.3 and book in taste.favourites:
            return Reason(kind)
    if book in arrays["most_popular"]:
        borrowed = Borrowed.among(arrays)
        if borrowed and borrowed.renown[book] and not arrays["readers"][book]:
            return Reason("renown")
        return Reason("popular" if arrays["readers"][book] else "new")
    return Reason("start" if arrays["volumes"][book] == 1 else "shelf")
