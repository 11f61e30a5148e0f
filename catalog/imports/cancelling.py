"""Telling what a cancelled import had saved."""

from django.db.models import Max

from catalog.books.models import Book
from catalog.jobs.lease import held
from catalog.jobs.models import Job
from catalog.ratings.models import Rating
from catalog.readers.models import Reader


def has_begun_writing(job: Job) -> bool:
    return "last_ids" in job.result


def note_first_write(job: Job) -> None:
    """On the job's row, since another process may be the one that ends it."""
    last_ids = {
        "book": Book.objects.aggregate(last=Max("id", default=0))["last"],
        "reader": Reader.objects.aggregate(last=Max("id", default=0))["last"],
    }
    job.result = {"last_ids": last_ids}
    held(job).update(result=job.result)


def describe_saved(job: Job) -> str:
    last_ids = job.result["last_ids"]
    books = Book.objects.in_catalog().filter(id__gt=last_ids["book"]).count()
    readers = Reader.objects.filter(id__gt=last_ids["reader"], source__isnull=False).count()
    ratings = Rating.objects.filter(batch=job.id).count()
    return (
        f"Cancelled. What it had saved stays: new books {books:,}, new readers {readers:,}, "
        f"ratings and loans {ratings:,}, and any changes to those already here. "
        "Import the files again to save the rest."
    )
