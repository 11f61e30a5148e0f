"""Whose ratings count for other people.

Anyone can open accounts, and a script can keep them busy for as long as it likes. So standing
comes from the operator, and time earns it only for the founders of a site that has nobody else.
"""

from datetime import timedelta

from django.db.models import (
    BooleanField,
    Count,
    Exists,
    ExpressionWrapper,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
)
from django.utils import timezone

from catalog.books.models import Book
from catalog.core.locks import write_transaction
from catalog.ratings.models import Rating, RatingQuerySet
from catalog.readers.models import Reader, Standing
from catalog.readers.visibility import Viewer
from catalog.sync.models import Activity

# So many readers are enough for lists to rest on.
ENOUGH_READERS = 10
MOST_FOUNDERS = 100
# An ordinary history: this old, with ratings changed on so many days.
YOUNGEST = timedelta(days=14)
FEWEST_ACTIVE_DAYS = 4
# It covers no more than half of the catalog, within these bounds.
ALWAYS_PLAUSIBLE, NEVER_PLAUSIBLE = 50, 5000
# A count or a mean takes one rating without standing for so many with it, and always a few.
WITH_STANDING_FOR_EACH, ALWAYS_ALLOWED = 20, 3
# The places that accounts without standing share in a list of people or of collections.
PLACES_WITHOUT_STANDING = 2


def has_standing(path: str = "") -> Q:
    """Of the reader at the end of this path, such as "reader__". Imported readers have it."""
    is_known = Q((f"{path}source__isnull", False)) | Q((f"{path}is_invited", True))
    is_known |= Q((f"{path}is_staff", True))
    was_given = Q((f"{path}standing__in", [Standing.VOUCHED.value, Standing.FOUNDER.value]))
    return was_given | (is_known & Q((f"{path}standing", Standing.USUAL.value)))


def standing_column(path: str) -> ExpressionWrapper[Q]:
    return ExpressionWrapper(has_standing(path), BooleanField())


def counts_for(viewer: Viewer, path: str) -> Q:
    """Whether that reader has standing, or is the viewer or somebody whom they chose to follow."""
    if not isinstance(viewer, Reader):
        return has_standing(path)
    is_chosen = Q((f"{path}id", viewer.id)) | Q((f"{path}id__in", viewer.followed_ids()))
    return has_standing(path) | is_chosen


def accounts_with_standing() -> QuerySet[Reader]:
    """Those that were invited or vouched for, the staff, and the founders."""
    return Reader.objects.accounts().filter(has_standing(), is_active=True)


def allowance(with_standing: int) -> int:
    """How many ratings without standing a figure takes, beside so many with it."""
    return max(with_standing // WITH_STANDING_FOR_EACH, ALWAYS_ALLOWED)


def is_young_site() -> bool:
    """Whether so few readers have standing that every public rating has to count."""
    return not _are_enough(Reader.objects.all(), Rating.objects.reads())


def with_ordinary_history(accounts: QuerySet[Reader]) -> QuerySet[Reader]:
    half = Book.objects.in_catalog()[: 2 * NEVER_PLAUSIBLE].count() // 2
    read = Rating.objects.reads().filter(reader=OuterRef("id"), book__is_added=False)
    return accounts.alias(
        books_read=Subquery(read.values("reader").annotate(n=Count("*")).values("n"))
    ).filter(
        Q(books_read__lte=max(half, ALWAYS_PLAUSIBLE)) | Q(books_read=None),
        joined_at__lte=timezone.now() - YOUNGEST,
        id__in=Activity.objects.filter(days__gte=FEWEST_ACTIVE_DAYS).values("reader"),
    )


def admit_founders() -> None:
    """Give standing to the first regulars, unless enough other readers have it and give scores."""
    others = Reader.objects.exclude(standing=Standing.FOUNDER)
    if _are_enough(others, Rating.objects.votes().filter(score__isnull=False)):
        return
    accounts = Reader.objects.accounts()
    places = max(MOST_FOUNDERS - accounts.filter(standing=Standing.FOUNDER).count(), 0)
    waiting = accounts.filter(is_active=True, standing=Standing.USUAL).exclude(has_standing())
    regulars = with_ordinary_history(waiting).order_by("id").values_list("id", flat=True)
    if ids := list(regulars[:places]):
        with write_transaction():
            waiting.filter(id__in=ids).update(standing=Standing.FOUNDER)


def _are_enough(readers: QuerySet[Reader], ratings: RatingQuerySet) -> bool:
    """Of those who have standing, and one of these ratings."""
    raters = readers.filter(has_standing(), Exists(ratings.filter(reader=OuterRef("id"))))
    return raters.filter(is_active=True)[:ENOUGH_READERS].count() == ENOUGH_READERS
