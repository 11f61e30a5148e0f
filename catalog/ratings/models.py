from collections.abc import Collection

from django.db import models
from django.db.models import Count, Q

from catalog.books.models import Book
from catalog.readers.models import Reader, Visibility

MAX_SCORE = 10
# Ratings that are not public count towards a book only in groups of at least this many.
SMALLEST_GROUP = 3


class RatingQuerySet(models.QuerySet["Rating"]):
    def votes(self) -> "RatingQuerySet":
        """The one rating that counts for each reader and book."""
        return self.filter(is_vote=True)

    def public(self) -> "RatingQuerySet":
        return self.filter(reader__visibility=Visibility.PUBLIC)

    def made_on_site(self) -> "RatingQuerySet":
        return self.filter(batch=None)

    def of(self, reader: Reader) -> "RatingQuerySet":
        return self.votes().filter(reader=reader)

    def reader_counts(self) -> dict[int, int]:
        """By book, for ordering. Counts that could point at one reader are left out."""
        counts = self.filter(book__isnull=False).values_list("book").annotate(n=Count("*"))
        return dict(counts.filter(n__gte=SMALLEST_GROUP))

    def states_of(
        self, reader: Reader, book_ids: Collection[int]
    ) -> dict[int, tuple[int | None, bool]]:
        """The score of each that they have read, and whether it is ignored."""
        rows = self.of(reader).filter(book__in=book_ids).values_list("book", "score", "is_ignored")
        return {book_id: (score, is_ignored) for book_id, score, is_ignored in rows}


class Rating(models.Model):
    """A reader has read a book, and may have scored it.

    An imported rating belongs to an edition's code. All are kept, so that a merge can be undone.
    """

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="ratings", db_index=False)
    # Empty until a book with this code arrives.
    book = models.ForeignKey(Book, models.CASCADE, null=True, related_name="ratings")
    # NULL rather than "" on the site's own ratings, so that they never clash in the unique index.
    code = models.CharField(max_length=32, null=True)  # noqa: DJ001
    # Empty for "read, not scored".
    score = models.PositiveSmallIntegerField(null=True)
    # The import that last stated it; empty for a rating made on the site.
    batch = models.BigIntegerField(null=True)
    is_vote = models.BooleanField()
    changed_at = models.DateTimeField(null=True)
    # The reader does not want their recommendations to draw on it.
    is_ignored = models.BooleanField(default=False, db_default=False)

    objects = RatingQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["book", "batch"], condition=Q(batch=None), name="site_ratings"),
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
        return f"{self.score or 'Read'} for {self.code or self.book_id}"


class Dismissal(models.Model):
    """A reader is not interested in a book. Nobody else learns of it."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="dismissals", db_index=False)
    book = models.ForeignKey(Book, models.CASCADE, related_name="dismissals")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "book"], name="one_dismissal")]

    def __str__(self) -> str:
        return f"Not interested in {self.book_id}"
