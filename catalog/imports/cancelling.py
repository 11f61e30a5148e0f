"""What a cancelled import had saved."""

from itertools import batched

from django.db.models import Max
from django.template.defaultfilters import pluralize

from catalog.books.models import Author, Book
from catalog.jobs.lease import held
from catalog.jobs.models import Job
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from catalog.site.steps import step

_AUTHORS_A_STEP = 2_000


def has_begun_writing(job: Job) -> bool:
    return "last_ids" in job.result


def note_first_write(job: Job) -> None:
    """On the job's row, since another process may be the one that ends it."""
    last_ids = {
        "author": Author.objects.aggregate(last=Max("id", default=0))["last"],
        "book": Book.objects.aggregate(last=Max("id", default=0))["last"],
        "reader": Reader.objects.aggregate(last=Max("id", default=0))["last"],
    }
    job.result = {"last_ids": last_ids}
    held(job).update(result=job.result)


def delete_authors_without_books(job: Job) -> None:
    """Authors are saved before their books."""
    new = Author.objects.filter(id__gt=job.result["last_ids"]["author"])
    unused = new.filter(books=None, contributions=None)
    for ids in batched(unused.values_list("id", flat=True), _AUTHORS_A_STEP, strict=False):
        with step():
            unused.filter(id__in=ids).delete()


def describe_saved(job: Job) -> str:
    last_ids = job.result["last_ids"]
    books = Book.objects.in_catalog().filter(id__gt=last_ids["book"]).count()
    readers = Reader.objects.filter(id__gt=last_ids["reader"], source__isnull=False).count()
    ratings = Rating.objects.filter(batch=job.id).count()
    return (
        f"Cancelled. It had saved {books:,} new book{pluralize(books)}, "
        f"{readers:,} new reader{pluralize(readers)} and {ratings:,} rating{pluralize(ratings)} "
        f"or loan{pluralize(ratings)}. They stay, as do its changes to what was here before. "
        "Import the files again to save the rest."
    )
