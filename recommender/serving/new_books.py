"""Books that a build lacks, described in its terms from their rows as they stand."""

from typing import Any

import numpy as np
from django.db.models import QuerySet

from catalog.books.genres import audience_of, genres_of
from catalog.books.models import Book
from catalog.books.titles import series_key
from catalog.core.prepared import prepared
from catalog.core.text import words
from recommender.building.subjects import form_of, subject_terms
from recommender.engine.audiences import NUMBERS
from recommender.engine.personal.profile import NewSource
from recommender.engine.similar.lists import Alike
from recommender.engine.similar.new_books import NewBook, books_like_new, infer_audience
from recommender.serving.current import CurrentBuild

# Enough to shape a reader's list, though they have read some.
NEIGHBOURS = 60


def like_new_book(build: CurrentBuild, book: Book) -> Alike:
    return books_like_new(build.arrays, _described(build, [book])[0])


def unscored_sources(build: CurrentBuild, books: list[Book]) -> list[NewSource]:
    sources = []
    for book, new in zip(books, _described(build, books), strict=True):
        # Copied, so that the rest is not kept with them.
        alike = Alike._make(each[:NEIGHBOURS].copy() for each in books_like_new(build.arrays, new))
        sources.append(NewSource(book.id, 0, infer_audience(build.arrays, new), alike))
    return sources


def _described(build: CurrentBuild, books: list[Book]) -> list[NewBook]:
    rows = _written_by({book.author_id for book in books if book.author_id})
    numbers = build.numbers([book_id for book_id, _, _ in rows])
    authors = np.array([author for _, author, _ in rows], np.int64)
    series = np.array([series_key(name) for _, _, name in rows], str)
    described = []
    for book in books:
        is_own = (numbers >= 0) & (authors == book.author_id)
        is_in_series = is_own & (series == series_key(book.series)) & (series != "")
        genres = genres_of(book.subjects, book.class_numbers, book.audience)
        described.append(
            NewBook(
                by_author=numbers[is_own],
                in_series=numbers[is_in_series],
                subject_terms=subject_terms(book.subjects, genres),
                # The build's words end at an apostrophe.
                words=words(book.description.replace("'", " ").replace("’", " ")),
                form=form_of(genres),
                pages=book.pages or 0,
                audience=NUMBERS[book.audience or audience_of(book.subjects, book.class_numbers)],
            )
        )
    return described


@prepared
def _written_by(author_ids: set[int]) -> QuerySet[Book, Any]:
    books = Book.objects.in_catalog().filter(author__in=author_ids).order_by("id")
    return books.values_list("id", "author", "series")
