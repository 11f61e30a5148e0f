"""Open Library vouches for books that readers added, which then need no approval."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from django.db.models import Q

from catalog.books.matching import citation_of, same_works
from catalog.books.models import Book, Contribution
from catalog.books.names import parse_name
from catalog.books.titles import parse_title
from catalog.books.writes import author_named
from catalog.core.locks import lock_site
from catalog.lookup.facts import Facts
from catalog.site.models import Site, record_change
from catalog.workflows.admitting import admit_if_vouched_for, settle_added_books
from catalog.workflows.vouching import Copies


def lists_holdings() -> bool:
    """Whether the catalog is what a library or a shop has. Only its staff can add to that."""
    is_held = Q(is_available__isnull=False) | ~Q(call_number="")
    return bool(Site.load().library_link) or Book.objects.in_catalog().filter(is_held).exists()


def admit(found: Mapping[int, Facts]) -> None:
    """By book id. The caller has made sure that these books are nobody's secret."""
    if not found or lists_holdings():
        return
    # The catalog may have gained one since it was added.
    settle_added_books(Book.objects.added().filter(id__in=found))
    books = list(Book.objects.added().filter(id__in=found).for_lists())
    admit_if_vouched_for(books, [partial(_known_to_open_library, found)])


def _known_to_open_library(found: Mapping[int, Facts], works: Sequence[Copies]) -> Iterator[Book]:
    """A book joins in Open Library's words, so that no reader adds any of their own."""
    for book in (copy for copies in works for copy in copies if copy.id in found):
        facts = found[book.id]
        if book.is_hidden or len(same_works([citation_of(book), facts.citation])) > 1:
            continue
        title = parse_title(facts.title)
        is_known = book.series and Book.objects.in_catalog().filter(series=book.series).exists()
        if not is_known:
            book.series, book.volume = title.series, title.volume
        book.title, book.isbn, book.year = title.full, facts.isbn, facts.year
        book.author, book.added_author = None, parse_name(facts.author_name).display
        yield book


@lock_site()
def credit_coauthors(found: Mapping[int, Facts]) -> None:
    """Of the books that have joined. Until then, a reader's book adds no name to the catalog."""
    joined = Book.objects.in_catalog().filter(id__in=found, was_added=True, contributions=None)
    for book in joined.filter(is_edited=False, author__isnull=False):
        names = found[book.id].authors
        authors = list(dict.fromkeys(filter(None, map(author_named, names))))
        if len(authors) > 1 and authors[0] == book.author:
            Contribution.objects.bulk_create(
                Contribution(book=book, author=author, position=position)
                for position, author in enumerate(authors)
            )
            Book.objects.filter(id=book.id).update(revision=record_change())
