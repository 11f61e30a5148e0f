from collections.abc import Iterable, Sequence
from typing import ClassVar

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import OuterRef, Q, StringAgg, Subquery, Value
from django.db.models.functions import Cast, JSONArray
from django.urls import reverse

from catalog.books.codes import EXPORT_PREFIX, STAND_IN_MARK
from catalog.core.prepared import prepared

MAX_TITLE = 600
MAX_NAME = 300
MAX_CODE = 120
MAX_PAGES = 30_000
IDS_A_QUERY = 10_000


class Audience(models.TextChoices):
    CHILDREN = "children", "Children"
    TEENS = "teens", "Teens"
    ADULTS = "adults", "Adults"


class Format(models.TextChoices):
    PRINT = "print", "Print"
    LARGE_PRINT = "large-print", "Large print"
    BRAILLE = "braille", "Braille"
    COMIC = "comic", "Comic"
    EBOOK = "ebook", "E-book"
    AUDIO = "audio", "Audiobook"


class Role(models.TextChoices):
    AUTHOR = "author", "Author"
    EDITOR = "editor", "Editor"
    TRANSLATOR = "translator", "Translator"
    ILLUSTRATOR = "illustrator", "Illustrator"
    NARRATOR = "narrator", "Narrator"
    CONTRIBUTOR = "contributor", "Contributor"


class Author(models.Model):
    name = models.CharField(max_length=MAX_NAME)
    key = models.TextField(unique=True, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("author", args=[self.pk])


class BookQuerySet(models.QuerySet["Book"]):
    def for_lists(self) -> BookQuerySet:
        return self.select_related("author")

    def with_bylines(self) -> BookQuerySet:
        """With their credits and ISBNs in the same query, as texts that bylines.py reads."""
        credit = Cast(JSONArray("position", "author", "author__name", "role"), models.TextField())
        credits = Contribution.objects.filter(book=OuterRef("id")).order_by().values("book")
        editions = Edition.objects.printed().filter(book=OuterRef("id")).values("book")
        return self.for_lists().annotate(
            credit_rows=Subquery(credits.annotate(all=StringAgg(credit, Value(","))).values("all")),
            edition_codes=Subquery(
                editions.annotate(all=StringAgg("code", Value(" "))).values("all")
            ),
        )


class BookManager(models.Manager["Book"]):
    """Leaves out merged books, which remain only to lead to their heirs."""

    def get_queryset(self) -> BookQuerySet:
        return BookQuerySet(self.model, using=self._db).filter(merged_into=None)

    def for_lists(self) -> BookQuerySet:
        return self.get_queryset().for_lists()

    def in_order(self, ids: Sequence[int]) -> list[Book]:
        """These books in this order, less any that no longer exist."""
        found = self.by_id(ids)
        return [found[book_id] for book_id in ids if book_id in found]

    def by_id(self, ids: Iterable[int]) -> dict[int, Book]:
        return {pk: book for pk, book in _by_id(ids).items() if not book.merged_into_id}

    def in_catalog(self) -> BookQuerySet:
        return self.get_queryset().filter(is_added=False)

    def outside_catalog(self) -> BookQuerySet:
        """Those that readers added, and those that the staff removed while members held them."""
        return self.get_queryset().filter(is_added=True)

    def added(self) -> BookQuerySet:
        """Those that may yet join the catalog."""
        return self.outside_catalog().filter(is_removed=False)

    def heirs(self, ids: Sequence[int]) -> dict[int, Book]:
        """The book that each id stands for today, unless it has been deleted."""
        found = _by_id(ids)
        merged = {pk: book.merged_into_id for pk, book in found.items() if book.merged_into_id}
        further = self.heirs(list(merged.values())) if merged else {}
        found |= {pk: further[heir] for pk, heir in merged.items()}
        return {pk: found[pk] for pk in ids if pk in found}

    def heir_ids(self, ids: Sequence[int]) -> dict[int, int]:
        """The same as ids, which is much quicker for many."""
        rows = Book.with_merged.values_list("id", "merged_into")
        found: dict[int, int | None] = {}
        for start in range(0, len(ids), IDS_A_QUERY):
            found.update(rows.filter(id__in=ids[start : start + IDS_A_QUERY]))
        further = self.heir_ids([heir for heir in found.values() if heir]) if found else {}
        return {pk: further.get(found[pk] or 0, pk) for pk in ids if pk in found}


class Book(models.Model):
    """A work, in all of its editions."""

    title = models.TextField(max_length=MAX_TITLE)
    author = models.ForeignKey(Author, models.PROTECT, null=True, blank=True, related_name="books")
    year = models.SmallIntegerField(null=True, blank=True, help_text="Of the earliest edition.")
    series = models.TextField(max_length=MAX_TITLE, blank=True)
    volume = models.PositiveSmallIntegerField(null=True, blank=True)
    subjects = models.TextField(blank=True, help_text="Separated by semicolons.")
    description = models.TextField(blank=True)
    other_titles = models.TextField(
        blank=True, default="", db_default="", help_text="One on each line."
    )
    pages = models.PositiveSmallIntegerField(null=True, blank=True)
    language = models.CharField(
        max_length=3, blank=True, default="", db_default="", help_text="A code, such as en or fr."
    )
    audience = models.CharField(
        max_length=8, choices=Audience, blank=True, default="", db_default=""
    )
    format = models.CharField(max_length=11, choices=Format, blank=True, default="", db_default="")
    call_number = models.CharField(max_length=MAX_NAME, blank=True, default="", db_default="")
    class_numbers = models.TextField(
        blank=True,
        default="",
        db_default="",
        help_text="Dewey, LC, UDC, BISAC or Thema, separated by semicolons.",
    )
    # NULL unless a source tells of its copies or its stock.
    is_available = models.BooleanField("available", null=True, blank=True)
    # No source lists it any longer. It leaves search and lists, and stays on readers' shelves.
    is_withdrawn = models.BooleanField("withdrawn", default=False, db_default=False)
    # Copied from the most-read edition, so that a list of books needs no other table.
    isbn = models.CharField("ISBN", max_length=32, blank=True, editable=False)
    cover_url = models.TextField(blank=True, editable=False)
    # Imports leave alone what the operator has corrected.
    is_edited = models.BooleanField(default=False, db_default=False, editable=False)
    # The names of the fields that the operator has changed, separated by spaces.
    edited_fields = models.TextField(blank=True, default="", db_default="", editable=False)
    revision = models.BigIntegerField(default=0, db_index=True, editable=False)

    # By a reader. It is no part of the catalog, and shows only as far as its readers' ratings do.
    is_added = models.BooleanField(default=False, db_default=False, editable=False)
    # The staff rejected it, or deleted it while members held it. It stays theirs as an added book.
    is_removed = models.BooleanField(default=False, db_default=False, editable=False)
    # The staff upheld a report of it. Those who hold it see it, and can show it to nobody.
    is_hidden = models.BooleanField(default=False, db_default=False, editable=False)
    # It is in the catalog, and began as an added book.
    was_added = models.BooleanField(default=False, db_default=False, editable=False)
    # What finds a book outside the catalog. See keys.py.
    exact_key = models.BigIntegerField(null=True, editable=False)
    title_key = models.BigIntegerField(null=True, editable=False)
    subtitle_key = models.BigIntegerField(null=True, editable=False)
    added_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        editable=False,
        db_index=False,
        related_name="added_books",
    )
    # Its author, if the catalog has no such name. A reader cannot add to those.
    added_author = models.TextField(
        max_length=MAX_NAME, blank=True, db_default="", default="", editable=False
    )
    merged_into = models.ForeignKey(
        "self", models.CASCADE, null=True, editable=False, db_index=False, related_name="+"
    )

    objects: ClassVar[BookManager] = BookManager()
    with_merged: ClassVar[models.Manager[Book]] = models.Manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["merged_into"], condition=Q(merged_into__isnull=False), name="merged_books"
            ),
            models.Index(fields=["isbn"], condition=Q(is_added=True), name="added_books"),
            models.Index(fields=["added_by"], condition=Q(added_by__isnull=False), name="added_by"),
            models.Index(fields=["author"], condition=Q(is_added=False), name="catalog_by_author"),
            models.Index(fields=["id"], condition=Q(is_hidden=True), name="hidden_books"),
            models.Index(fields=["id"], condition=Q(is_withdrawn=True), name="withdrawn_books"),
            *(
                models.Index(
                    fields=[key, "added_by"],
                    condition=Q((f"{key}__isnull", False)),
                    name=f"by_{key}",
                )
                for key in ("exact_key", "title_key", "subtitle_key")
            ),
        ]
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
        return self.author.name if self.author else self.added_author

    @property
    def is_reportable(self) -> bool:
        """Whether its words may be a reader's."""
        return self.is_added or self.was_added

    @property
    def export_code(self) -> str:
        """Its ISBN, or a stand-in that an import accepts in its place."""
        return self.isbn or f"{EXPORT_PREFIX}{self.pk}"

    @property
    def subject_list(self) -> list[str]:
        return [subject.strip() for subject in self.subjects.split(";") if subject.strip()]

    @property
    def class_number_list(self) -> list[str]:
        return [number.strip() for number in self.class_numbers.split(";") if number.strip()]

    @property
    def other_title_list(self) -> list[str]:
        return [title.strip() for title in self.other_titles.splitlines() if title.strip()]


class WaitingBook(Book):
    """An added book, as the staff's queue shows it."""

    class Meta:
        proxy = True
        default_permissions = ()


def is_book_hidden() -> Q:
    """For a table with a `book`. Such books are few, so the database lists them once."""
    return Q(book__in=Book.with_merged.filter(is_added=True, is_hidden=True).values("id"))


@prepared
def _with_authors(ids: list[int]) -> models.QuerySet[Book]:
    return BookQuerySet(Book).filter(id__in=ids).with_bylines()


def _by_id(ids: Iterable[int]) -> dict[int, Book]:
    ids = list(ids)
    batches = (ids[start : start + IDS_A_QUERY] for start in range(0, len(ids), IDS_A_QUERY))
    return {book.id: book for some in batches for book in _with_authors(some)}


class Contribution(models.Model):
    """One of a book's credits. A book with one author and nobody else has none."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="contributions", db_index=False)
    author = models.ForeignKey(Author, models.CASCADE, related_name="contributions")
    role = models.CharField(max_length=11, choices=Role, default=Role.AUTHOR)
    # From 0, which is `Book.author`.
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]
        constraints = [
            models.UniqueConstraint(fields=["book", "author", "role"], name="credited_once")
        ]

    def __str__(self) -> str:
        return f"{self.author} ({self.role})"


class EditionQuerySet(models.QuerySet["Edition"]):
    def printed(self) -> EditionQuerySet:
        return self.exclude(code__contains=STAND_IN_MARK)


class Edition(models.Model):
    """One ISBN or Amazon id, or a stand-in, with the title and author that it came with."""

    code = models.CharField("ISBN or Amazon id", max_length=MAX_CODE, unique=True)
    book = models.ForeignKey(Book, models.CASCADE, related_name="editions")
    title = models.TextField()
    author_name = models.TextField("author", blank=True)
    year = models.SmallIntegerField(null=True, blank=True)
    publisher = models.TextField(blank=True)
    cover_url = models.TextField(blank=True)
    language = models.CharField(max_length=3, blank=True, default="", db_default="")
    format = models.CharField(max_length=11, choices=Format, blank=True, default="", db_default="")
    # The operator has chosen its book.
    is_pinned = models.BooleanField(default=False, db_default=False)

    objects = EditionQuerySet.as_manager()

    def __str__(self) -> str:
        return self.code


class Listing(models.Model):
    """A source's catalog has this edition. A book is withdrawn when it loses its last listing."""

    edition = models.ForeignKey(Edition, models.CASCADE, related_name="listings", db_index=False)
    # A name, since a source of books need have no readers.
    source = models.SlugField(db_index=False)
    is_available = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["edition", "source"], name="listed_once")]

    def __str__(self) -> str:
        return f"{self.edition} in {self.source}"


class Merge(models.Model):
    """One book was made part of another. It holds what is needed to undo that."""

    book = models.OneToOneField(Book, models.CASCADE, related_name="merge")
    heir = models.ForeignKey(
        Book, models.CASCADE, related_name="merges", verbose_name="merged into"
    )
    edition_ids = models.JSONField(default=list)
    # The heir's details, on either side of the merge.
    heir_before = models.JSONField(default=dict)
    heir_after = models.JSONField(default=dict)
    created_at = models.DateTimeField("date", auto_now_add=True)

    def __str__(self) -> str:
        return f"Merge of {self.book}"


class MergedItem(models.Model):
    """What one reader had of a merged book. It is theirs, and goes with their account."""

    merge = models.ForeignKey(Merge, models.CASCADE, related_name="items")
    reader = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # "entry", "dismissal", "item", or "shown" for an item that the merge made private.
    kind = models.CharField(max_length=9)
    details = models.JSONField(encoder=DjangoJSONEncoder)

    def __str__(self) -> str:
        return f"{self.kind} in {self.merge_id}"


class Distinction(models.Model):
    """The operator has said that two books which look alike are not one."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="+")
    other = models.ForeignKey(Book, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["book", "other"], name="distinct_once")]

    def __str__(self) -> str:
        return f"{self.book_id} is not {self.other_id}"
