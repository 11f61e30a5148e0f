"""Finding the books that readers name: by ISBN, and then by title and author together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, product
from typing import NamedTuple

from catalog.books.candidates import Candidate, authors_like, books_by, titles_of
from catalog.books.keys import keys_of
from catalog.books.likeness import may_be_one_title, wordings
from catalog.books.models import Book, BookQuerySet, Edition
from catalog.books.printings import Printing, PrintingReader
from catalog.books.titles import Title, numbered_title
from catalog.books.works import partition

AT_A_TIME = 2500
# Of added books that share only a part of a title, a look-up compares so many, and a few more
# for each citation. That shows whether they are a series, however long it is.
NAMESAKES, NAMESAKES_A_CITATION = 50, 4


class Citation(NamedTuple):
    title: str
    author: str
    codes: tuple[str, ...] = ()
    year: int | None = None


class Found(NamedTuple):
    book_id: int
    by_isbn: bool


def find_books(
    citations: Sequence[Citation], added: BookQuerySet | None, reader_id: int | None = None
) -> list[Found | None]:
    """Among the catalog and, after it, these added books, of which some may be this reader's."""
    found: list[Found | None] = []
    for start in range(0, len(citations), AT_A_TIME):
        some = citations[start : start + AT_A_TIME]
        codes = {code for each in some for code in each.codes}
        owners = dict(Edition.objects.filter(code__in=codes).values_list("code", "book"))
        by_isbn = [next(filter(None, map(owners.get, each.codes)), None) for each in some]
        rest = [each for each, book_id in zip(some, by_isbn, strict=True) if not book_id]
        alike = [] if added is None else added_like(rest, added, reader_id)
        by_name = iter(_by_name(rest, alike))
        for book_id in by_isbn:
            named = book_id or next(by_name)
            found.append(Found(named, bool(book_id)) if named else None)
    return found


def same_works(citations: Sequence[Citation]) -> list[list[int]]:
    """Their positions, grouped."""
    return [work.members for work in partition(_printings(citations))]


def citation_of(book: Book) -> Citation:
    title = numbered_title(book.title, book.series, book.volume)
    return Citation(title, book.author_name, (book.isbn,) if book.isbn else (), book.year)


def set_keys(book: Book) -> None:
    """Before saving a book that is outside the catalog, or has just joined it."""
    keys = keys_of(*citation_of(book)[:2]) if book.is_added else (None, None, None)
    book.exact_key, book.title_key, book.subtitle_key = keys


def added_like(
    citations: Sequence[Citation], added: BookQuerySet, reader_id: int | None = None
) -> list[Book]:
    """Those of these added books that may be one of the cited, oldest first."""
    keys = [keys_of(each.title, each.author) for each in citations]
    partial = {key for each in keys for key in (each.title_key, each.subtitle_key) if key}
    most = NAMESAKES + NAMESAKES_A_CITATION * len(citations)
    everyones = Book.with_merged.values_list("id", flat=True)
    ids = set(everyones.filter(exact_key__in={each.exact_key for each in keys}))
    for books in (
        everyones.filter(title_key__in=partial),
        everyones.filter(subtitle_key__in=partial),
    ):
        ids.update(books[:most])
        if reader_id:
            # Others' books must not crowd out the reader's own.
            ids.update(books.filter(added_by=reader_id)[:most])
    return [
        book
        for some in batched(sorted(ids), AT_A_TIME, strict=False)
        for book in added.filter(id__in=some).for_lists().order_by("id")
    ]


def _printings(citations: Iterable[Citation | Candidate]) -> list[Printing]:
    read = PrintingReader().read
    return [read(each.title, each.author) for each in citations]


def _by_name(citations: Sequence[Citation], added: list[Book]) -> list[int | None]:
    """By the rule that merges editions, or else where one book alone is nearly the same.

    A title alone finds only a reader's own book.
    """
    if not citations:
        return []
    wanted = _printings(citations)
    meanings = authors_like({name.key for each in wanted for name in each.names})
    credited = books_by(list(meanings))
    titles = titles_of(list(credited))
    own = [Candidate(book.id, *citation_of(book)[:2]) for book in added]
    sought = {wording for each in wanted for wording in wordings(each.title)}
    known = _worded_as(sought, titles.own + own)

    found: list[int | None] = [None] * len(wanted)
    works = []
    for work in partition(wanted + [printing for _, printing in known]):
        rivals = Counter(known[at - len(wanted)][0] for at in work.members if at >= len(wanted))
        ranks = {pk: (pk in credited, pk not in titles.comics, n, -pk) for pk, n in rivals.items()}
        cited = [at for at in work.members if at < len(wanted)]
        best = max(ranks, key=ranks.__getitem__, default=None)
        for at in cited:
            found[at] = best
        if cited and best not in credited:
            works.append(cited)

    shelf = defaultdict(list)
    for book_id, printing in known + _worded_as(sought, titles.others):
        keys = {key for author in credited.get(book_id, ()) for key in meanings[author]}
        for place in product(keys, wordings(printing.title)):
            shelf[place].append((book_id, printing.title))
    taken = set(found)
    for cited, book_id in _nearly_the_same(works, wanted, shelf):
        if book_id not in taken:
            for at in cited:
                found[at] = book_id
    return found


def _worded_as(sought: set[str], candidates: list[Candidate]) -> list[tuple[int, Printing]]:
    return [
        (candidate.book_id, printing)
        for candidate, printing in zip(candidates, _printings(candidates), strict=True)
        if not sought.isdisjoint(wordings(printing.title))
    ]


def _nearly_the_same(
    works: list[list[int]],
    wanted: list[Printing],
    shelf: dict[tuple[str, str], list[tuple[int, Title]]],
) -> Iterator[tuple[list[int], int]]:
    """Each cited work that fits one book, which no other fits.

    The shelf holds books' titles by author and wording.
    """
    claims = defaultdict(list)
    for cited in works:
        printing = wanted[cited[0]]
        places = product([name.key for name in printing.names], wordings(printing.title))
        near = {each for place in places for each in shelf.get(place, ())}
        if len(near) <= NAMESAKES:
            fitting = {pk for pk, title in near if may_be_one_title(printing.title, title)}
            if len(fitting) == 1:
                claims[fitting.pop()].append(cited)
    return ((claimants[0], pk) for pk, claimants in claims.items() if len(claimants) == 1)
