"""The popular lists."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from catalog.books.genres import genres_of_tag
from catalog.books.models import Book
from recommender.engine.arrays import Floats, Ints, SparseRows
from recommender.serving.current import CurrentBuild
from recommender.serving.recommendations import Recommendation

Order = Literal["top", "read"]
NEWEST_SHOWN = 240
TOP_REASON, EARLY_REASON = "Among the top rated", "An early favourite, on few ratings so far"


class Genre(NamedTuple):
    name: str
    size: int


@dataclass(frozen=True)
class PopularList:
    book_ids: Ints
    scores: Floats
    title: str
    # How the list was made. It says so if that is not how it was asked for.
    explanation: str
    # True of every book in it.
    reason: str
    is_fallback: bool
    # The reasons of those books that have a better one, by id.
    own_reasons: dict[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.book_ids)

    def __getitem__(self, span: slice) -> list[Recommendation]:
        scores = dict(zip(self.book_ids[span].tolist(), self.scores[span].tolist(), strict=True))
        books = Book.objects.in_order(list(scores))
        return [
            Recommendation(
                book, scores[book.id], self.own_reasons.get(book.id, self.reason), "popular"
            )
            for book in books
        ]


def popular_books(
    build: CurrentBuild, order: Order, decade: int | None = None, genre: str | None = None
) -> PopularList:
    arrays = build.arrays
    if not genre and (not arrays or not len(arrays["read.books"])):
        return _newest(decade)
    if not arrays:
        return PopularList(np.zeros(0, np.int64), np.zeros(0), "Popular", "", "", False)
    used = order if len(arrays[f"{order}.books"]) else "read"
    books, scores = arrays[f"{used}.books"], arrays[f"{used}.scores"]
    if genre:
        books, scores = _of_genre(build, used, genre)
    is_kept = ~build.are_withdrawn(arrays["book_ids"][books])
    if decade is not None:
        is_kept &= arrays["years"][books] // 10 == decade // 10
    books, scores = books[is_kept], scores[is_kept]
    threshold = int(arrays["threshold"])
    is_fallback = order == "top" and bool(arrays["is_fallback"])
    own_reasons = {}
    if used == "read":
        title, reason = "Most read", "Among the most read"
        explanation = "The books with the most readers, whether or not they gave a rating."
        if is_fallback:
            reason += ", as no book has ratings to show yet"
            explanation = "No book has ratings to show yet, so these are the most read."
    elif is_fallback:
        title, reason = "Early favourites", EARLY_REASON
        explanation = f"No book has more than {threshold} ratings yet. These are the best so far."
    else:
        title, reason = "Top rated", TOP_REASON
        explanation = f"Books with more than {threshold} ratings, by average and number together."
        is_early = arrays["is_early"][books]
        if is_early.any():
            reason = "Among the best rated so far"
            explanation += " Those with fewer ratings come last, as the best so far."
            for book_id, early in zip(build.ids(books), is_early, strict=True):
                own_reasons[book_id] = EARLY_REASON if early else TOP_REASON
    ids = arrays["book_ids"][books]
    return PopularList(ids, scores, title, explanation, reason, is_fallback, own_reasons)


def genres(build: CurrentBuild) -> list[Genre]:
    """In alphabetical order."""
    if not build.arrays:
        return []
    shown = build.arrays["genre_is_shown"]
    names, sizes = (build.arrays[f"genre_{part}"][shown].tolist() for part in ("names", "sizes"))
    return list(map(Genre, names, sizes, strict=True))


def find_genre(build: CurrentBuild, text: str) -> str | None:
    """The list that it names: a genre, a common subject, or a genre by any other of its names."""
    names: list[str] = build.arrays["genre_names"].tolist() if build.arrays and text else []
    if text in names:
        return text
    for name in names:
        if name.casefold() == text.casefold():
            return name
    return next((name for name in genres_of_tag(text) if name in names), None) if names else None


def _of_genre(build: CurrentBuild, order: str, genre: str) -> tuple[Ints, Floats]:
    name = find_genre(build, genre)
    if name is None:
        return np.zeros(0, np.int64), np.zeros(0)
    row = build.arrays["genre_names"].tolist().index(name)
    return SparseRows.load(build.arrays, f"genre_{order}").row(row)


def starter_books(build: CurrentBuild) -> list[int]:
    """Well-liked books of many kinds, for a new reader to pick from."""
    return build.ids(build.arrays["wall"]) if build.arrays else _newest(None).book_ids[:48].tolist()


def decades(build: CurrentBuild, order: Order) -> list[int]:
    """Those that have books in the list."""
    if not build.arrays:
        return []
    years = build.arrays["years"][build.arrays[f"{order}.books"]]
    found: list[int] = np.unique(years[years > 0] // 10 * 10).tolist()
    return found


def _newest(decade: int | None) -> PopularList:
    books = Book.objects.in_catalog().filter(is_withdrawn=False).order_by("-id")
    if decade is not None:
        books = books.filter(year__range=(decade // 10 * 10, decade // 10 * 10 + 9))
    ids = list(books.values_list("id", flat=True)[:NEWEST_SHOWN])
    explanation = "No ratings have been counted yet, so these are the latest additions."
    reason = "Newly added, as no ratings have been counted yet"
    return PopularList(
        np.array(ids, np.int64), np.zeros(len(ids)), "New in the catalog", explanation, reason, True
    )
