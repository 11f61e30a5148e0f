"""The reads of books that requests make."""

from typing import Any

from django.db import models
from django.db.models import QuerySet, TextField
from django.db.models.functions import Coalesce

from catalog.books.models import Book, Edition
from catalog.core.prepared import Span, prepared


@prepared
def covers_of(ids: set[int]) -> QuerySet[Book, Any]:
    author = Coalesce("author__name", "added_author", output_field=TextField())
    return Book.objects.filter(id__in=ids).values_list("id", "title", author, "cover_url")


@prepared
def volumes_from(author_id: int, series: str, first: int, span: Span) -> QuerySet[Book]:
    books = Book.objects.in_catalog().with_bylines().filter(author=author_id, series=series)
    return books.filter(volume__gte=first).order_by("volume", "id")[span]


@prepared
def catalog_after(book_id: int, span: Span) -> QuerySet[Book]:
    return Book.objects.in_catalog().with_bylines().filter(id__gt=book_id).order_by("id")[span]


@prepared
def ids_by(author_id: int) -> QuerySet[Book, int]:
    return (
        Book.objects.in_catalog()
        .filter(author=author_id)
        .order_by("id")
        .values_list("id", flat=True)
    )


@prepared
def editions_of(book: Book) -> QuerySet[Edition]:
    """The earliest first."""
    return book.editions.printed().order_by(models.F("year").asc(nulls_last=True), "code")


@prepared
def books_with_code(code: str) -> models.QuerySet[Book]:
    added = Book.with_merged.filter(is_added=True, isbn=code).values("id")
    holders = Edition.objects.filter(code=code).values("book").union(added)
    return (
        Book.objects.get_queryset().with_bylines().filter(id__in=holders).order_by("is_added", "id")
    )


@prepared
def ids_in_catalog(ids: list[int]) -> QuerySet[Book, int]:
    return Book.objects.in_catalog().filter(id__in=ids).values_list("id", flat=True)


@prepared
def withdrawn_ids() -> QuerySet[Book, int]:
    return Book.with_merged.filter(is_withdrawn=True).order_by("id").values_list("id", flat=True)
