"""How many readers each book has, for putting books in order."""

from collections import Counter

from django.db.models import Count, F

from catalog.ratings.models import SMALLEST_GROUP, RatingQuerySet
from catalog.ratings.standing import accounts_with_standing, has_standing, is_young_site
from catalog.readers.models import Reader, Standing
from catalog.readers.visibility import Visibility


def reader_counts(ratings: RatingQuerySet) -> dict[int, int]:
    """By book. An order can be watched, so hidden readers count in whole groups of one cohort."""
    reads = ratings.reads()
    public = reads.public().exclude(reader__standing=Standing.DISCOUNTED)
    counts = _by_book(public if is_young_site() else public.filter(has_standing("reader__")))
    imported = Reader.objects.exclude(source=None)
    # Not as a subquery of the public readers, which PostgreSQL would search again for each reader.
    hidden_imported = imported.exclude(visibility=Visibility.PUBLIC, is_active=True)
    of_accounts = reads.filter(reader__in=accounts_with_standing())
    for hidden in (
        _by_book(reads.filter(reader__in=hidden_imported)),
        _by_book(of_accounts) - _by_book(of_accounts.public()),
    ):
        counts += Counter({book: n - n % SMALLEST_GROUP for book, n in hidden.items()})
    return dict(counts)


def _by_book(ratings: RatingQuerySet) -> Counter[int]:
    # The sum keeps SQLite from jumping about the table in the order of an index.
    return Counter(dict(ratings.values_list(F("book") + 0).annotate(n=Count("*"))))
