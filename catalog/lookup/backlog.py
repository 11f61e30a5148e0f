"""The job that looks up readers' own books, and then the catalog's, for the facts that they lack.

What it has done is in the `Lookup` table, so it can stop anywhere and go on later.
"""

import time
from datetime import timedelta
from typing import Any

from django.utils import timezone

from catalog.books.codes import long_form
from catalog.books.matching import citation_of, find_books, same_works
from catalog.books.models import Book
from catalog.books.titles import parse_title
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.lookup import open_library
from catalog.lookup.facts import Facts
from catalog.lookup.fetching import Unavailable
from catalog.lookup.filling import agrees, fill_in, lacking_facts, put_off
from catalog.lookup.joining import admit, credit_coauthors
from catalog.lookup.models import Lookup
from catalog.lookup.pacing import Busy
from catalog.ratings.models import Rating
from catalog.site.models import Site
from catalog.workflows.admitting import merge_unless_distinct

BATCH, CANDIDATES = 25, 5
# Open Library's API is not for bulk. Once so many books have been asked about in a day, the job
# leaves the catalog's, and then readers' own, for the next.
MOST_FOR_CATALOG, MOST_FOR_READERS = 2000, 6000
AFTER_MISS, AFTER_FAILURE = timedelta(days=90), timedelta(minutes=15)
OPEN_LIBRARY = open_library.OpenLibrary(patience=5, seconds=30)


def run_lookup(job: Job, progress: Progress) -> dict[str, Any]:
    asked = 0
    while Site.load().use_open_library and (books := next_books()):
        progress("Looking up books in Open Library")
        try:
            _look_up(books)
        except Unavailable as error:
            # The schedule starts another job when the pause is over.
            return {"asked": asked, "interrupted": str(error)}
        asked += len(books)
    return {"asked": asked}


def next_books() -> list[Book]:
    """The newest first, and those that have had a try last."""
    now = timezone.now()
    today = Lookup.objects.filter(asked_at__gt=now - timedelta(days=1)).count()
    for is_added, most in ((True, MOST_FOR_READERS), (False, MOST_FOR_CATALOG)):
        if today >= most:
            break
        books = lacking_facts().filter(is_added=is_added).for_lists().order_by("-id")
        for due in (books.filter(lookup=None), books.filter(lookup__ask_again_at__lte=now)):
            if some := list(due[:BATCH]):
                return some
    return []


def _look_up(books: list[Book]) -> None:
    """Those with an ISBN take one request together, and each of the others takes its own."""
    with_isbn = [book for book in books if long_form(book.isbn)]
    groups = [with_isbn, *([book] for book in books if book not in with_isbn)]
    for group in filter(None, groups):
        ids, now = [book.id for book in group], timezone.now()
        try:
            found = _by_isbn(group) if group is with_isbn else _by_name(group[0])
            # A server that is not up to date leaves descriptions out of search results.
            if not any(facts.description for facts in found.values()):
                found = {pk: _described(facts) for pk, facts in found.items()}
        except Unavailable as error:
            if not isinstance(error, Busy):
                # The failure may be these books' own, and must not hold up the rest.
                put_off(ids, None, now + AFTER_FAILURE)
            raise
        fill_in(found, asked_at=now)
        put_off([pk for pk in ids if pk not in found], now, now + AFTER_MISS)
        _settle(found)


def _by_isbn(books: list[Book]) -> dict[int, Facts]:
    _leave_a_turn_to_readers()
    found = OPEN_LIBRARY.by_isbn(list({book.isbn for book in books}))
    return {
        book.id: found[book.isbn]
        for book in books
        if book.isbn in found and agrees(book, found[book.isbn])
    }


def _by_name(book: Book) -> dict[int, Facts]:
    """By the rule that merges editions, which a title alone does not meet."""
    if not book.author_name:
        return {}
    _leave_a_turn_to_readers()
    title = parse_title(book.title).full.partition(":")[0]
    for facts in OPEN_LIBRARY.search(CANDIDATES, title=title, author=book.author_name):
        if len(same_works([citation_of(book), facts.citation])) == 1:
            return {book.id: facts}
    return {}


def _described(facts: Facts) -> Facts:
    _leave_a_turn_to_readers()
    return OPEN_LIBRARY.with_description(facts)


def _leave_a_turn_to_readers() -> None:
    time.sleep(2 * open_library.service().interval)


def _settle(found: dict[int, Facts]) -> None:
    """Readers' own books become the catalog's, where that gives away nothing."""
    books = list(Book.objects.added().filter(id__in=found))
    # Open Library's wording may find the book that the reader's did not.
    matches = find_books([found[book.id].citation for book in books], None)
    for book, match in zip(books, matches, strict=True):
        if match:
            merge_unless_distinct(book, match.book_id)
    public = Rating.objects.public().filter(book__in=books).values_list("book", flat=True)
    admit({pk: found[pk] for pk in public})
    credit_coauthors(found)
