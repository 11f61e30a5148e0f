"""Finding books that are probably one, though the rules for merging editions keep them apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from rapidfuzz.fuzz import ratio

from catalog.books.models import Author, Book, Distinction, Format
from catalog.books.titles import parse_title, title_key
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.counts import reader_counts
from catalog.ratings.models import Rating

JOB_KIND = "duplicates"
MOST_PAIRS = 2000
LARGEST_GROUP = 60
# The least similarity, out of 100.
SIMILAR_TITLES, SIMILAR_NAMES = 93, 80
SAME_TITLE, SAME_AUTHOR = "Same title, similar author", "Same author, similar title"
SUBTITLE, NO_AUTHOR = "Same author and title, other subtitle", "Same title, author missing"
# More books than this under one title are a series, or the title is a common one.
MOST_NAMESAKES = 3
_NUMBER = re.compile(r"\d+|[ivx]+$")


class ComparedBook(NamedTuple):
    id: int
    title: str
    author: str
    volume: int | None
    # The key of the title without its subtitle.
    main: str
    is_comic: bool


class LikelyDuplicate(NamedTuple):
    # The more read, which the other would be merged into.
    book: Book
    other: Book
    why: str


class _StoredPair(NamedTuple):
    book: int
    other: int
    why: str


def run_search(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Looking for duplicates")
    authors = dict(Author.objects.values_list("id", "key"))
    rows = Book.objects.in_catalog().values_list("id", "title", "author", "volume", "format")
    books = [
        ComparedBook(
            pk,
            title_key(title),
            authors.get(author, ""),
            volume,
            parse_title(title).key,
            form == Format.COMIC,
        )
        for pk, title, author, volume, form in rows
    ]
    readers = reader_counts(Rating.objects.all())
    pairs = []
    for one, other, why in _alike(books):
        kept, merged = sorted([one.id, other.id], key=lambda pk: (-readers.get(pk, 0), pk))
        pairs.append(_StoredPair(kept, merged, why))
    pairs.sort(key=lambda pair: (-readers.get(pair.other, 0), -readers.get(pair.book, 0)))
    return {"pairs": pairs[:MOST_PAIRS]}


def open_pairs(job: Job, count: int) -> list[LikelyDuplicate]:
    """The first that have been neither merged nor told apart."""
    decided = set(map(frozenset, Distinction.objects.values_list("book", "other")))
    pairs = [_StoredPair(*pair) for pair in job.result.get("pairs", ())]
    pairs = [pair for pair in pairs if frozenset([pair.book, pair.other]) not in decided]
    ids = [pk for pair in pairs for pk in (pair.book, pair.other)]
    live = set(Book.objects.filter(id__in=ids).values_list("id", flat=True))
    pairs = [pair for pair in pairs if pair.book in live and pair.other in live][:count]
    books = Book.objects.heirs([pk for pair in pairs for pk in (pair.book, pair.other)])
    return [LikelyDuplicate(books[first], books[second], why) for first, second, why in pairs]


def _alike(books: Sequence[ComparedBook]) -> Iterator[tuple[ComparedBook, ComparedBook, str]]:
    by_title, by_author, by_main_title = defaultdict(list), defaultdict(list), defaultdict(list)
    for book in books:
        by_title[book.title].append(book)
        if book.author:
            by_author[book.author].append(book)
            by_main_title[book.author, book.main].append(book)
    for group in by_title.values():
        for one, other in combinations(group[:LARGEST_GROUP], 2):
            if not _may_be_one_volume(one, other):
                continue
            if not one.author or not other.author:
                if len(group) <= MOST_NAMESAKES:
                    yield one, other, NO_AUTHOR
            elif _is_one_person(one.author, other.author):
                yield one, other, SAME_TITLE
    for group in by_main_title.values():
        if len(group) <= MOST_NAMESAKES:
            for one, other in combinations(group, 2):
                if one.title != other.title and _may_be_one_volume(one, other):
                    yield one, other, SUBTITLE
    for group in by_author.values():
        # A slip near the start of a title leaves it beside its twin in the backward order.
        near = {
            frozenset(pair)
            for step in (1, -1)
            for pair in pairwise(sorted(group, key=lambda book: book.title[::step]))
        }
        for one, other in map(sorted, near):
            if (
                one.main != other.main
                and one.title != other.title
                and _may_be_one_volume(one, other)
                and ratio(one.title, other.title) >= SIMILAR_TITLES
            ):
                yield one, other, SAME_AUTHOR


def _may_be_one_volume(one: ComparedBook, other: ComparedBook) -> bool:
    if one.is_comic != other.is_comic or _NUMBER.findall(one.title) != _NUMBER.findall(other.title):
        return False
    return one.volume is None or other.volume is None or one.volume == other.volume


def _is_one_person(name: str, other: str) -> bool:
    return (
        sorted(name.split()) == sorted(other.split())
        or ratio(name, other) >= SIMILAR_NAMES
        or (name.split()[-1:] == other.split()[-1:] and name[:1] == other[:1])
    )
