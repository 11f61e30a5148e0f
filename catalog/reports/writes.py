from django.db.models import Q, QuerySet

from catalog.collections.models import Collection
from catalog.ratings.models import Rating
from catalog.readers.models import Reader
from catalog.readers.visibility import Viewer
from catalog.reports.models import Report
from catalog.sync import journal
from catalog.sync.models import Kind


def report(viewer: Viewer, subject: Rating | Collection, reason: str) -> None:
    """Reporting the same thing again, for the same reason, adds nothing."""
    if isinstance(subject, Rating):
        found = Report(author=subject.reader, review=subject, text=subject.review)
    else:
        text = f"{subject.title}\n{subject.description}".strip()
        found = Report(author=subject.owner, collection=subject, text=text)
    found.reporter, found.reason = viewer if isinstance(viewer, Reader) else None, reason
    same = {name: getattr(found, name) for name in ("reporter", "review", "collection", "reason")}
    if not Report.objects.filter(status=Report.Status.OPEN, **same).exists():
        found.save()


@journal.turn()
def decide(reports: QuerySet[Report], hide: bool) -> None:
    """Hide or show what was reported, and close every report about it."""
    rows = list(reports.values_list("id", "review", "collection"))
    ids, reviews, collections = ([row[at] for row in rows if row[at]] for at in range(3))
    Rating.objects.filter(id__in=reviews).update(is_review_hidden=hide)
    Collection.objects.filter(id__in=collections).update(is_hidden=hide)
    journal.touch(Kind.ENTRY, Rating.objects.filter(id__in=reviews).values_list("reader", "book"))
    journal.touch(
        Kind.COLLECTION, Collection.objects.filter(id__in=collections).values_list("owner", "id")
    )
    settled = Q(id__in=ids) | Q(review__in=reviews) | Q(collection__in=collections)
    Report.objects.filter(settled).update(
        status=Report.Status.UPHELD if hide else Report.Status.DISMISSED
    )
