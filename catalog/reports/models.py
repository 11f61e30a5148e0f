from django.db import models
from django.db.models import Q

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.ratings.models import Rating
from catalog.readers.models import Reader


def text_of(book: Book) -> str:
    return "\n".join(filter(None, dict.fromkeys([book.title, book.series, book.author_name])))


class Report(models.Model):
    """Somebody has asked the staff to look at a review, a collection or a reader's book."""

    class Status(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        DISMISSED = "dismissed"

    # Empty for a visitor.
    reporter = models.ForeignKey(Reader, models.SET_NULL, null=True, related_name="+")
    # Empty for a book that is no longer any one reader's.
    author = models.ForeignKey(Reader, models.CASCADE, null=True, related_name="+")
    # All three are empty once the author has deleted it, which must not delete the complaint.
    review = models.ForeignKey(Rating, models.SET_NULL, null=True, related_name="reports")
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="reports")
    book = models.ForeignKey(Book, models.SET_NULL, null=True, related_name="reports")
    reason = models.TextField(max_length=1000)
    # As the reporter saw it. Its owner may since have changed it, or made it private.
    text = models.TextField()
    status = models.CharField(max_length=9, choices=Status, default=Status.OPEN)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(review=None) | Q(collection=None), name="one_subject"
            )
        ]

    def __str__(self) -> str:
        return f"Report {self.pk}"

    @property
    def current_book(self) -> Book | None:
        """It may have been merged since."""
        return Book.objects.heirs([self.book_id]).get(self.book_id) if self.book_id else None

    @property
    def current_text(self) -> str:
        if book := self.current_book:
            return text_of(book)
        if self.collection:
            return self.collection.text
        return self.review.review if self.review else ""

    @property
    def state(self) -> str:
        """What has become of what was reported."""
        if not self.current_text:
            return "Deleted"
        if self.collection and self.collection.is_hidden:
            return "Hidden"
        if (book := self.current_book) and book.is_hidden:
            return "Hidden"
        if self.review and self.review.is_review_hidden:
            return "Hidden"
        return "Showing" if self.current_text == self.text else "Rewritten, and showing"
