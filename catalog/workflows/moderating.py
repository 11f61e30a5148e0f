"""What waits for the staff: the books that readers added, and reports."""

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Subquery

from catalog.books.models import Book
from catalog.core.locks import lock_site
from catalog.ratings.models import NO_SHELF, Rating
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from catalog.reports import writes
from catalog.reports.models import Report
from catalog.workflows.deleting import delete_books

_SHARING = [Visibility.PUBLIC, Visibility.FOLLOWERS]


def is_waiting() -> Q:
    """Of a book. The staff see it with no reader's name, and not at all if all keep it private."""
    here = Q(book=OuterRef("id"))
    # An import adds its books before it marks any as private.
    importing = Reader.objects.filter(uploads__report={}, id=OuterRef("added_by"))
    is_just_added = (
        Q(added_by__visibility__in=_SHARING, added_by__is_active=True)
        & ~Exists(Rating.objects.filter(here))
        & ~Exists(importing)
    )
    is_undecided = Q(is_added=True, is_removed=False, merged_into=None)
    return is_undecided & (Exists(_shared_ratings().filter(here)) | is_just_added)


def readers_of_copies() -> Subquery:
    """For a waiting book: how many readers have it or another's copy, and not in private."""
    ratings = _shared_ratings().filter(book__exact_key=OuterRef("exact_key"))
    return Subquery(ratings.values(count=Func(F("id"), function="COUNT")))


def _shared_ratings() -> QuerySet[Rating]:
    ratings = Rating.objects.votes().filter(is_private=False).exclude(shelf=NO_SHELF)
    return ratings.filter(reader__visibility__in=_SHARING, reader__is_active=True)


def decide_reports(reports: QuerySet[Report], hide: bool) -> None:
    """Hide or show what was reported, and close every report about it."""
    of_books = list(reports.exclude(book=None))
    writes.decide(reports, hide)
    for report in of_books:
        _decide_on_book(report, hide)


@lock_site()
def _decide_on_book(report: Report, hide: bool) -> None:
    book = report.current_book
    same = Q(id=report.id) | Q(book=report.book_id)
    if book:
        same |= Q(book=book) | Q(book__merged_into=book)
    status = Report.Status.UPHELD if hide else Report.Status.DISMISSED
    Report.objects.filter(same).update(status=status)
    if book and hide and book.was_added and not book.is_added:
        delete_books(Book.objects.filter(id=book.id))
        book = report.current_book
    # One that has been merged into the operator's own book shows no reader's words.
    if book and book.is_added:
        is_removed = book.is_removed or hide
        Book.objects.filter(id=book.id).update(is_hidden=hide, is_removed=is_removed)
