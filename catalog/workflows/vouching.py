"""What lets a book that readers added join the catalog without waiting for the staff.

To add a way, write a `Voucher` and list it in `VOUCHERS`. None runs inside a lock.
Open Library vouches too, through one that `catalog.lookup.joining` passes in with its facts.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import batched

from catalog.books.matching import citation_of
from catalog.books.models import IDS_A_QUERY, Book
from catalog.ratings.models import SMALLEST_GROUP, Rating
from catalog.ratings.standing import accounts_with_standing
from catalog.readers.models import Reader, is_known_to_staff
from catalog.readers.visibility import Visibility

# Anyone can give a few accounts an ordinary history, so it takes more of those.
FEWEST_WITH_STANDING = 10

# The added books that are one work.
type Copies = list[Book]
# Of each work that it vouches for, it gives the copy that is to join, as that should be saved.
type Voucher = Callable[[Sequence[Copies]], Iterator[Book]]


def adds_to_catalog(reader: Reader) -> bool:
    """Whether what they add by hand joins at once. What they import is their own library."""
    is_private = reader.visibility == Visibility.PRIVATE
    return reader.is_staff and not is_private and reader.has_perm("books.change_book")


def held_by_enough_readers(works: Sequence[Copies]) -> Iterator[Book]:
    """Only accounts with standing count, or new ones could ask whether anyone else has a title."""
    holders = _holders([copy for copies in works for copy in copies])
    for copies in works:
        everyone = set().union(*(holders[copy.id] for copy in copies))
        if len(everyone) < SMALLEST_GROUP:
            continue
        accounts = accounts_with_standing().filter(id__in=everyone)
        trusted = set(accounts.values_list("id", flat=True))
        known = accounts.filter(is_known_to_staff())
        if len(trusted) >= FEWEST_WITH_STANDING or known.count() >= SMALLEST_GROUP:
            yield _agreed_copy({copy: holders[copy.id] & trusted for copy in copies})


VOUCHERS: list[Voucher] = [held_by_enough_readers]


def _holders(books: list[Book]) -> dict[int, set[int]]:
    holders = defaultdict(set, {book.id: {book.added_by_id} for book in books if book.added_by_id})
    for some in batched(books, IDS_A_QUERY, strict=False):
        for book_id, reader_id in Rating.objects.filter(book__in=some).values_list(
            "book", "reader"
        ):
            holders[book_id or 0].add(reader_id)
    return holders


def _agreed_copy(holders: dict[Book, set[int]]) -> Book:
    """The commonest wording, or else the shortest, so that nobody adds words of their own."""
    wordings = {
        copy: f"{citation_of(copy).title} {copy.series} {copy.author_name}".casefold()
        for copy, readers in holders.items()
        if readers
    }
    votes = Counter(wording for copy, wording in wordings.items() for _ in holders[copy])
    best = min(wordings, key=lambda copy: (-votes[wordings[copy]], len(wordings[copy]), copy.id))
    if sum(copy.isbn == best.isbn for copy in wordings) < SMALLEST_GROUP:
        # Nobody's word alone may claim an ISBN for a title.
        best.isbn = ""
    return best
