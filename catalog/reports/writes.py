from django.db.models import Q, QuerySet

from catalog.collections.models import Collection
from catalog.core.locks import lock_site
from catalog.ratings.models import Rating
from catalog.readers.hidden_texts import hidden_texts_of, repeats_any
from catalog.readers.models import HiddenText, Reader
from catalog.readers.visibility import Viewer
from catalog.reports.models import Report
from catalog.sync import journal
from catalog.sync.models import Kind


def report(viewer: Viewer, subject: Rating | Collection, reason: str) -> None:
    """Reporting the same thing again, for the same reason, adds nothing."""
    if isinstance(subject, Rating):
        found = Report(author=subject.reader, review=subject, text=subject.review)
    else:
        found = Report(author=subject.owner, collection=subject, text=subject.text)
    found.reporter, found.reason = viewer if isinstance(viewer, Reader) else None, reason
    same = {name: getattr(found, name) for name in ("reporter", "review", "collection", "reason")}
    if not Report.objects.filter(status=Report.Status.OPEN, **same).exists():
        found.save()


@lock_site()
def decide(reports: QuerySet[Report], hide: bool) -> None:
    """Hide or show what was reported, and close every report about it."""
    status = Report.Status.UPHELD if hide else Report.Status.DISMISSED
    for each in list(reports.select_related("review", "collection")):
        same = Q(text=each.text)
        if each.review_id:
            same |= Q(review=each.review_id)
        if each.collection_id:
            same |= Q(collection=each.collection_id)
        settled = Report.objects.filter(same, author=each.author_id)
        # As it was reported, and as it stands, lest a small edit escape the decision.
        texts = {*settled.values_list("text", flat=True), each.current_text} - {""}
        stored = HiddenText.objects.filter(reader=each.author_id)
        if hide:
            for text in texts:
                stored.get_or_create(reader_id=each.author_id, text=text)
        else:
            lifted = [row.id for row in stored if any(repeats_any(t, [row.text]) for t in texts)]
            stored.filter(id__in=lifted).delete()
        settled.update(status=status)
        _apply_hidden_texts(each.author_id)


def _apply_hidden_texts(reader_id: int) -> None:
    hidden = hidden_texts_of(reader_id)
    for review in Rating.objects.filter(reader=reader_id).exclude(review=""):
        if review.is_review_hidden != repeats_any(review.review, hidden):
            review.is_review_hidden = not review.is_review_hidden
            review.save(update_fields=["is_review_hidden"])
            journal.touch(Kind.RATING, [(reader_id, review.book_id)])
    for collection in Collection.objects.filter(owner=reader_id):
        if collection.is_hidden != repeats_any(collection.text, hidden):
            collection.is_hidden = not collection.is_hidden
            collection.save(update_fields=["is_hidden"])
            journal.touch(Kind.COLLECTION, [(reader_id, collection.id)])
