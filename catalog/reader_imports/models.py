from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.urls import reverse

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.jobs.models import Job
from catalog.readers.models import Reader


class Upload(models.Model):
    """A reader's export from another site, or from this one."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="uploads")
    job = models.OneToOneField(Job, models.CASCADE, related_name="upload")
    name = models.CharField(max_length=200)
    # Until it has been imported. Here, it goes with the account whatever becomes of the job.
    content = models.BinaryField()
    report = models.JSONField(default=dict)
    # The account that a bookrec export came from, once it has been imported.
    origin = models.CharField(max_length=32, default="", db_default="")

    def __str__(self) -> str:
        return f"Upload {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("reader_import", args=[self.pk])


class RowMatch(models.Model):
    """A row of a reader's exports, and the book that it is taken to mean."""

    class How(models.TextChoices):
        ISBN = "isbn", "By ISBN"
        TITLE = "title", "By title"
        ADDED = "added", "Added"
        CHOSEN = "chosen", "Chosen by you"

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="matches", db_index=False)
    key = models.CharField(max_length=32)
    title = models.TextField()
    author = models.TextField()
    isbn = models.CharField(max_length=32)
    book = models.ForeignKey(Book, models.CASCADE, related_name="+")
    how = models.CharField(max_length=6, choices=How)
    # What the row last said, so that only what a later export says differently is applied.
    values = models.JSONField(encoder=DjangoJSONEncoder, default=dict)
    # The site whose export gave its texts. Empty if that is not known.
    service = models.CharField(max_length=12, default="", db_default="")
    shelves = models.JSONField(default=list)
    dated = models.DateTimeField(null=True)
    exported = models.DateTimeField(null=True)
    # The rating that it wrote over, for if the match is corrected.
    displaced = models.JSONField(encoder=DjangoJSONEncoder, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "key"], name="one_match")]

    def __str__(self) -> str:
        return f"Match {self.pk}"


class ImportedShelf(models.Model):
    """Which collection a shelf of an export became. Empty once the reader has deleted it."""

    reader = models.ForeignKey(
        Reader, models.CASCADE, related_name="imported_shelves", db_index=False
    )
    key = models.CharField(max_length=200)
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "key"], name="one_imported_shelf")]

    def __str__(self) -> str:
        return f"Imported shelf {self.pk}"
