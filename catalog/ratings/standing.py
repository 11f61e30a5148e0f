"""Which accounts are likely to be real readers, each of their own."""

from datetime import timedelta

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from catalog.books.models import Book
from catalog.ratings.models import Rating
from catalog.readers.models import Reader, Standing
from catalog.sync.models import Activity

# An ordinary history: this old, with ratings changed on so many days.
YOUNGEST = timedelta(days=14)
FEWEST_ACTIVE_DAYS = 4
# It covers no more than half of the catalog, within these bounds.
ALWAYS_PLAUSIBLE, NEVER_PLAUSIBLE = 50, 5000


def accounts_with_standing() -> QuerySet[Reader]:
    """Those that were invited or vouched for, the staff, and those with an ordinary history."""
    half = Book.objects.in_catalog()[: 2 * NEVER_PLAUSIBLE].count() // 2
    read = Rating.objects.reads().filter(reader=OuterRef("id"), book__is_added=False)
    accounts = Reader.objects.accounts().alias(
        books_read=Subquery(read.values("reader").annotate(n=Count("*")).values("n"))
    )
    is_known = Q(is_invited=True) | Q(standing=Standing.VOUCHED) | Q(is_staff=True)
    is_ordinary = (
        Q(joined_at__lte=timezone.now() - YOUNGEST)
        & Q(id__in=Activity.objects.filter(days__gte=FEWEST_ACTIVE_DAYS).values("reader"))
        & (Q(books_read__lte=max(half, ALWAYS_PLAUSIBLE)) | Q(books_read=None))
    )
    welcome = accounts.filter(is_active=True).exclude(standing=Standing.DISCOUNTED)
    return welcome.filter(is_known | is_ordinary)
