from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from catalog.books.models import Book
from catalog.collections.models import Collection
from catalog.core.locks import lock_site
from catalog.ratings.models import Rating
from catalog.readers.hidden_texts import hidden_texts_of, repeats_any
from catalog.readers.models import HiddenText, Reader
from catalog.readers.visibility import Viewer
from catalog.reports.models import Report, text_of
from catalog.sync import journal
from catalog.sync.models import Kind


def report(viewer: Viewer, subject: Rating | Collection | Book, reason: str) -> None:
    """Reporting the same thing again, for the same reason, adds nothing."""
    if isinstance(subject, Rating):
        found = Report(author=subject.reader, review=subject, text=subject.review)
    elif isinstance(subject, Book):
        if not subject.is_reportable:
            raise ValidationError("Only a book that a reader added can be reported.")
        found = Report(author=subject.added_by, book=subject, text=text_of(subject))
    else:
        found = Report(author=subject.owner, collection=subject, text=subject.text)
    found.reporter, found.reason = viewer if isinstance(viewer, Reader) else None, reason
    fields = ("reporter", "review", "collection", "book", "reason")
    same = {name: getattr(found, name) for name in fields}
    if not Report.objects.filter(status=Report.Status.OPEN, **same).exists():
        found.save()


@lock_site()
def decide(reports: QuerySet[Report], hide: bool) -> None:
    """Hide or show the reviews and collections, and close every report about them."""
    status = Report.Status.UPHELD if hide else Report.Status.DISMISSED
    for each in list(reports.filter(book=None).select_related("review", "collection")):
        if each.author_id is None:
            # It was of a book that has gone.
            Report.objects.filter(id=each.id).update(status=status)
            continue
        same = Q(text=each.text)
        if each.review_id:
            same |= Q(review=each.review_id)
        if each.collection_id:
            same |= Q(collection=each.collection_id)
        settled = Report.objects.filter(same, author=each.author_id, book=None)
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
