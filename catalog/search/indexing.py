"""Writing the search index."""

from datetime import timedelta
from typing import Any

import tantivy
from django.utils import timezone

from catalog.books.models import Book
from catalog.core import folders
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.counts import reader_counts
from catalog.ratings.models import Rating
from catalog.search.documents import SCHEMA, documents, write_index
from catalog.search.models import FOLDER_KIND, INDEX_FORMAT, SearchIndex
from catalog.site.models import Revision

# Books changed since it was written are indexed by each web process, so they must stay few.
MOST_RECENT_BOOKS = 1000
# How long the reader counts that order the results may lag.
LONGEST_LAG = timedelta(hours=6)


def reindex() -> None:
    revision = Revision.load().number
    with folders.writing(FOLDER_KIND) as folder:
        books = documents(Book.objects.all(), reader_counts(Rating.objects.all()))
        write_index(tantivy.Index(SCHEMA, str(folder)), books)
    SearchIndex.objects.create(folder=folder.name, format=INDEX_FORMAT, revision=revision)
    # The one before stays for requests that are about to open it.
    for old in SearchIndex.objects.order_by("-id")[2:]:
        folders.remove(FOLDER_KIND, old.folder)
        old.delete()


def run_reindex(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Indexing for search")
    reindex()
    return {}


def is_stale() -> bool:
    index = SearchIndex.objects.filter(format=INDEX_FORMAT).last()
    if index is None or not folders.is_stored(FOLDER_KIND, index.folder):
        return Book.objects.exists()
    if index.revision == Revision.load().number:
        return False
    recent = Book.objects.filter(revision__gt=index.revision)[:MOST_RECENT_BOOKS].count()
    return recent > MOST_RECENT_BOOKS // 4 or index.created_at < timezone.now() - LONGEST_LAG
