"""Finding the reader's own book that does most to bring each recommendation up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Floats, Ints, Rows
from recommender.engine.personal.evidence import Signals
from recommender.engine.personal.profile import Profile
from recommender.engine.votes import INTEREST, LIKED

WEAKEST_CONTENT_MATCH = 0.05


class Reason(NamedTuple):
    basis: str
    # The book that it rests on, as a position in the profile.
    source: int | None = None


def explain(signals: Signals, profile: Profile, books: Ints) -> list[Reason]:
    """A book with a middling or low score is never a source."""
    sources = profile.sources()
    sources = sources[(profile.scores[sources] == 0) | (profile.scores[sources] >= LIKED)]
    found: dict[int, Reason] = {}
    authors = signals.arrays["authors"]
    # An author whom they found middling is the true cause, but no book of theirs is named.
    middling = np.setdiff1d(
        authors[profile.books[~profile.dislikes]], authors[profile.books[sources]]
    )
    for at in np.flatnonzero(np.isin(authors[books], middling[middling >= 0])).tolist():
        found[at] = Reason("known-author")
    if len(sources) and len(books):
        # Of two links that are alike in strength, praise is the better reason.
        weights = INTEREST[profile.scores[sources], None] ** 2
        for basis, links in _links(signals, profile.books[sources], books):
            best = (links * weights).argmax(axis=0)
            for at in np.flatnonzero(links.max(axis=0) > 0).tolist():
                found.setdefault(at, Reason(basis, int(sources[best[at]])))
            if len(found) == len(books):
                break
    return [found.get(at) or _general(signals, profile, book) for at, book in enumerate(books)]


def _links(signals: Signals, sources: Ints, books: Ints) -> Iterator[tuple[str, Floats]]:
    """Matrices of shape (sources, books), the most telling kind of link first."""
    arrays, rows = signals.arrays, signals.rows

    def same(name: str) -> Floats:
        labels = arrays[name]
        return np.asarray(
            (labels[sources, None] == labels[books]) & (labels[books] >= 0), np.float32
        )

    read_alike = rows.get("near", rows["cosine"]).block(sources, books)
    if "ease" in rows:
        read_alike += 2 * np.maximum(rows["ease"].block(sources, books), 0)
    yield "series", same("series_of") * (0.05 + read_alike)
    yield "author", same("authors") * (0.05 + read_alike)
    yield "readers", read_alike
    content = _products(rows["terms_of_book"], sources, books)
    if "readers_of_book" in rows:
        yield "content", content * (content >= 3 * WEAKEST_CONTENT_MATCH)
        shared = _products(rows["readers_of_book"], sources, books)
        yield "readers", shared / (3 + arrays["readers"][sources, None])
        authors, at = np.unique(arrays["writers"][books], return_inverse=True)
        yield (
            "similar-author",
            rows["author_ease"].block(arrays["writers"][sources], authors)[:, at],
        )
    yield "content", content * (content >= WEAKEST_CONTENT_MATCH)


def _products(matrix: Rows, sources: Ints, books: Ints) -> Floats:
    columns = np.unique(matrix.gather(books)[1])
    return matrix.block(sources, columns) @ matrix.block(books, columns).T


def _general(signals: Signals, profile: Profile, book: int) -> Reason:
    arrays = signals.arrays
    if "countries.rows" in arrays:
        for kind, group in (("countries", profile.country), ("age_bands", profile.age_band)):
            row = signals.hint_row(kind, group)
            if (
                arrays[f"{kind}.lifts"][row, book] > 0.3
                and book in arrays[f"{kind}.favourites"][row]
            ):
                return Reason(kind)
    if book in arrays["fill"]:
        return Reason("popular" if arrays["readers"][book] else "new")
    return Reason("start" if arrays["volumes"][book] == 1 else "shelf")
