from zlib import crc32

from django.db import models
from django.db.models import Q

from catalog.books.models import Book


class Lookup(models.Model):
    """What came of looking for a book in Open Library."""

    book = models.OneToOneField(Book, models.CASCADE, related_name="lookup")
    # Such as OL123W. Empty if the book was not found.
    work_id = models.CharField(max_length=20, blank=True)
    # By field, a checksum of the value that was filled in. It tells ours from the operator's.
    filled = models.JSONField(default=dict)
    # When the background job asked, which counts towards its daily limit.
    asked_at = models.DateTimeField(null=True, db_index=True)
    # NULL once there is nothing more to learn.
    ask_again_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Look-up of book {self.book_id}"

    def supplied(self, book: Book, field: str) -> bool:
        """Whether the book's present value is the one that Open Library gave."""
        return bool(self.filled.get(field) == checksum(getattr(book, field)))


def checksum(value: object) -> int:
    return crc32(str(value).encode())


class Cover(models.Model):
    """The image at one address, which a page has asked for."""

    class Status(models.TextChoices):
        WANTED = "wanted"
        STORED = "stored"
        MISSING = "missing"

    # A digest of the address.
    key = models.CharField(max_length=32, unique=True)
    address = models.TextField()
    status = models.CharField(max_length=7, choices=Status, default=Status.WANTED)
    failures = models.PositiveSmallIntegerField(default=0)
    # It is not fetched, or fetched again, before then.
    not_before = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["not_before"], condition=Q(status="wanted"), name="wanted_covers")
        ]

    def __str__(self) -> str:
        return self.address

    @property
    def path(self) -> str:
        return f"covers/{self.key[:2]}/{self.key}.jpg"


class Pace(models.Model):
    """When a service may next be asked. Every process of the site shares it."""

    service = models.CharField(max_length=300, unique=True)
    next_turn = models.DateTimeField()
    paused_until = models.DateTimeField()
    # In a row. Each doubles the pause.
    failures = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.service
