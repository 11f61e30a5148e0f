from django.core.cache import cache
from django.utils import timezone

from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.lookup import backlog, covers, open_library
from catalog.site.models import Revision, Site

RECHECK_SECONDS = 600


def fetch_covers_if_wanted() -> None:
    if covers.due().exists() and not Job.objects.unfinished().filter(kind="covers").exists():
        queue.enqueue_once("covers")


def look_up_if_lacking() -> None:
    if not Site.load().use_open_library:
        return
    paused_until = open_library.service().paused_until()
    # An import under way may yet bring the facts, and a reader's may yet say what is private.
    busy = Job.objects.unfinished().filter(kind__in=["lookup", "import", "library"])
    if busy.exists() or (paused_until and paused_until > timezone.now()):
        return
    # The search for work may read the whole catalog, so it is not repeated while nothing changes.
    state = f"looked-for-work:{Revision.load().number}:{paused_until and paused_until.timestamp()}"
    if cache.add(state, True, RECHECK_SECONDS) and backlog.next_books():
        queue.enqueue_once("lookup")
