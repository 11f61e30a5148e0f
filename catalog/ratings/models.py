from datetime import datetime
from typing import Any, NamedTuple

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower

from catalog.books.models import MAX_CODE, Book, is_book_hidden
from catalog.readers.models import Reader, unshown
from catalog.readers.visibility import SharedQuerySet

MAX_SCORE = 10
# The longest review or note.
MAX_TEXT = 20_000
# Ratings that are not public count towards a book only in groups of at least this many.
SMALLEST_GROUP = 3
# What a reader may put in a rating, apart from its score and shelf.
OWN_FIELDS = (
    "started_on",
    "finished_on",
    "review",
    "has_spoilers",
    "note",
    "is_private",
    "is_ignored",
)


class Shelf(models.TextChoices):
    TO_READ = "to-read", "To read"
    READING = "reading", "Reading"
    READ = "read", "Read"
    UNFINISHED = "did-not-finish", "Did not finish"


# For a rating that holds only a note, say. Nobody but its reader sees it.
NO_SHELF = ""

# Each order's label, and what it sorts by.
ORDERS = {
    "recent": ("Recent", F("changed_at").desc(nulls_last=True)),
    "best": ("Highest rated", F("score").desc(nulls_last=True)),
    "title": ("Title", Lower("book__title").asc()),
}


class RatingQuerySet(SharedQuerySet["Rating"]):
    shareable = Q(is_private=False) & ~Q(shelf=NO_SHELF) & ~is_book_hidden()

    def votes(self) -> RatingQuerySet:
        """The one rating that counts for each reader and book."""
        return self.filter(is_vote=True)

    def public(self) -> RatingQuerySet:
        return self.visible_to(None)

    def reads(self) -> RatingQuerySet:
        """Votes for books that were read or scored, rather than only shelved."""
        return self.votes().filter(Q(shelf=Shelf.READ) | Q(score__isnull=False))

    def reviews(self) -> RatingQuerySet:
        return self.votes().filter(reviewed_at__isnull=False, is_review_hidden=False)

    def for_lists(self) -> RatingQuerySet:
        return self.select_related("reader__source", "book__author").defer(*unshown("reader"))

    def made_on_site(self) -> RatingQuerySet:
        return self.filter(batch=None)

    def of(self, reader: Reader) -> RatingQuerySet:
        return self.votes().filter(reader=reader)

    def in_order(self, order: str) -> RatingQuerySet:
        return self.order_by(ORDERS[order][1], "-id")


class RatingSummary(NamedTuple):
    """Where a book stands with a reader. The shelf is empty if it is on none."""

    score: int | None = None
    shelf: str = ""
    is_ignored: bool = False


class Rating(models.Model):
    """A reader has shelved a book, and may have scored and reviewed it.

    An imported rating belongs to an edition's code. All are kept, so that a merge can be undone.
    """

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="ratings", db_index=False)
    # Empty until a book with this code arrives.
    book = models.ForeignKey(Book, models.CASCADE, null=True, related_name="ratings")
    # NULL rather than "" on the site's own ratings, so that they never clash in the unique index.
    code = models.CharField(max_length=MAX_CODE, null=True)  # noqa: DJ001
    # Empty for "read, not scored".
    score = models.PositiveSmallIntegerField(null=True)
    # The import that last stated it; empty for a rating made on the site.
    batch = models.BigIntegerField(null=True)
    is_vote = models.BooleanField()
    changed_at = models.DateTimeField(null=True)
    # The reader does not want their recommendations to draw on it.
    is_ignored = models.BooleanField(default=False, db_default=False)

    shelf = models.CharField(
        max_length=14, choices=Shelf, default=Shelf.READ, db_default=Shelf.READ
    )
    # Where removing the rating puts the book back. NULL if the rating did not move it.
    shelf_before_rating = models.CharField(max_length=14, null=True)  # noqa: DJ001
    started_on = models.DateField(null=True, blank=True)
    finished_on = models.DateField(null=True, blank=True)
    review = models.TextField(max_length=MAX_TEXT, blank=True, db_default="", default="")
    reviewed_at = models.DateTimeField(null=True)
    has_spoilers = models.BooleanField(default=False, db_default=False)
    is_review_hidden = models.BooleanField("hidden by staff", default=False, db_default=False)
    # For the reader's eyes only, whatever else is shown.
    note = models.TextField(max_length=MAX_TEXT, blank=True, db_default="", default="")
    is_private = models.BooleanField(default=False, db_default=False)

    objects = RatingQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["reader", "score"], condition=Q(score__isnull=False), name="by_score"
            ),
            models.Index(
                fields=["reader", "changed_at"],
                condition=Q(changed_at__isnull=False),
                name="by_date",
            ),
            # Or each page of a library would sort all of it.
            models.Index(fields=["reader", "id"], condition=Q(is_vote=True), name="by_addition"),
            models.Index(fields=["book", "batch"], condition=Q(batch=None), name="site_ratings"),
            models.Index(
                fields=["book", "reviewed_at"],
                condition=Q(reviewed_at__isnull=False),
                name="reviews",
            ),
            models.Index(
                fields=["reader"], condition=Q(is_review_hidden=True), name="hidden_reviews"
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["reader", "code"], name="one_rating_per_edition"),
            models.UniqueConstraint(
                fields=["reader", "book"], condition=Q(is_vote=True), name="one_vote_per_book"
            ),
            models.CheckConstraint(
                condition=Q(score__range=(1, MAX_SCORE)), name="score_from_1_to_10"
            ),
            models.CheckConstraint(
                condition=Q(is_vote=False) | Q(book__isnull=False), name="a_vote_has_a_book"
            ),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"

    def revise(self, changes: dict[str, Any], moment: datetime) -> None:
        shown = (self.score, self.shelf, self.review)
        if self.pk is None:
            # A score of None means "read, not scored".
            self.shelf = Shelf.READ if "score" in changes else NO_SHELF
        for name, value in changes.items():
            setattr(self, name, value)
        self.shelf = self.shelf or self.implied_shelf
        if changes.keys() & {"shelf", "review", "finished_on"}:
            self.shelf_before_rating = None
        # Followers see this time, so it must not tell them of a change to a note.
        is_news = self.pk is None or shown != (self.score, self.shelf, self.review)
        if is_news and "changed_at" not in changes:
            self.changed_at = max(moment, self.changed_at or moment)
        self.reviewed_at = (self.reviewed_at or moment) if self.review else None
        self.batch = None

    @property
    def as_counted(self) -> tuple[int | None, bool, bool] | None:
        """All of it that other readers' figures and lists rest on. None if it is only shelved."""
        is_read = self.shelf == Shelf.READ or self.score is not None
        return (self.score, self.is_private, self.batch is None) if self.pk and is_read else None

    @property
    def implied_shelf(self) -> str:
        """For a rating whose reader has chosen none."""
        if self.score or self.review or self.finished_on:
            return Shelf.READ
        return Shelf.READING if self.started_on else NO_SHELF

    @property
    def has_details(self) -> bool:
        """Whether it holds anything but a shelf and a score."""
        return any(getattr(self, name) for name in OWN_FIELDS)

    @property
    def has_crossed_dates(self) -> bool:
        return bool(self.started_on and self.finished_on and self.finished_on < self.started_on)

    @property
    def shown_review(self) -> str:
        return "" if self.is_review_hidden else self.review


class Dismissal(models.Model):
    """A reader is not interested in a book. Nobody else learns of it."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="dismissals", db_index=False)
    book = models.ForeignKey(Book, models.CASCADE, related_name="dismissals")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "book"], name="one_dismissal")]

    def __str__(self) -> str:
        return f"Not interested in {self.book_id}"
