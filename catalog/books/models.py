from collections.abc import Sequence

from django.db import models
from django.db.models import Q
from django.urls import reverse

from catalog.books.codes import code_or_none

MAX_TITLE = 600
MAX_NAME = 300


class Author(models.Model):
    name = models.CharField(max_length=MAX_NAME)
    key = models.TextField(unique=True, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("author", args=[self.pk])


class BookQuerySet(models.QuerySet["Book"]):
    def for_lists(self) -> "BookQuerySet":
        return self.select_related("author")

    def in_order(self, ids: Sequence[int]) -> list["Book"]:
        """These books in this order, less any that no longer exist."""
        found = {book.id: book for book in self.for_lists().filter(id__in=ids)}
        return [found[book_id] for book_id in ids if book_id in found]

    def with_isbn(self, text: str) -> "BookQuerySet":
        code = code_or_none(text)
        return self.filter(editions__code=code) if code else self.none()


class Book(models.Model):
    """A work, in all of its editions."""

    title = models.TextField(max_length=MAX_TITLE)
    author = models.ForeignKey(Author, models.PROTECT, null=True, blank=True, related_name="books")
    year = models.SmallIntegerField(null=True, blank=True, help_text="Of the earliest edition.")
    series = models.TextField(max_length=MAX_TITLE, blank=True)
    volume = models.PositiveSmallIntegerField(null=True, blank=True)
    subjects = models.TextField(blank=True, help_text="Separated by semicolons.")
    description = models.TextField(blank=True)
    # Copied from the most-read edition, so that a list of books needs no other table.
    isbn = models.CharField("ISBN", max_length=32, blank=True, editable=False)
    cover_url = models.TextField(blank=True, editable=False)
    # Imports leave alone what the operator has corrected.
    is_edited = models.BooleanField(default=False, db_default=False, editable=False)
    revision = models.BigIntegerField(default=0, db_index=True, editable=False)

    objects = BookQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(year__range=(-3000, 2200)),
                name="plausible_year",
                violation_error_message="That is not a year.",
            ),
            models.CheckConstraint(
                condition=Q(volume__lt=10_000),
                name="plausible_volume",
                violation_error_message="A volume's number is below 10,000.",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("book", args=[self.pk])

    @property
    def author_name(self) -> str:
        return self.author.name if self.author else ""

    @property
    def export_code(self) -> str:
        """Its ISBN, or a stand-in that an import accepts in its place."""
        return self.isbn or f"BOOKREC{self.pk}"

    @property
    def subject_list(self) -> list[str]:
        return [subject.strip() for subject in self.subjects.split(";") if subject.strip()]


class Edition(models.Model):
    """One ISBN or Amazon id, with the title and author that it was printed under."""

    code = models.CharField("ISBN or Amazon id", max_length=32, unique=True)
    book = models.ForeignKey(Book, models.CASCADE, related_name="editions")
    title = models.TextField()
    author_name = models.TextField("author", blank=True)
    year = models.SmallIntegerField(null=True, blank=True)
    publisher = models.TextField(blank=True)
    cover_url = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.code
