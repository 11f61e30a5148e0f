from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.search import indexing


def reindex_if_stale() -> None:
    # An import ends by writing an index itself.
    busy = Job.objects.unfinished().filter(kind__in=["import", "reindex"]).exists()
    if not busy and indexing.is_stale():
        queue.enqueue_once("reindex")
