"""Finding books that are probably one, though the rules for merging editions keep them apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, pairwise
from typing import Any, NamedTuple

from catalog.books.models import Author, Book, Distinction
from catalog.books.titles import title_key
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.counts import reader_counts
from catalog.ratings.models import Rating

JOB_KIND = "duplicates"
MOST_PAIRS = 2000
LARGEST_GROUP = 60
SAME_TITLE, SAME_AUTHOR = "Same title, similar author", "Same author, similar title"


class Candidate(NamedTuple):
    id: int
    title: str
    author: str
    volume: int | None


class Pair(NamedTuple):
    # The more read, which the other would be merged into.
    book: Book
    other: Book
    why: str


def run_search(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Looking for duplicates")
    authors = dict(Author.objects.values_list("id", "key"))
    rows = (
        Book.objects.in_catalog()
        .filter(author__isnull=False)
        .values_list("id", "title", "author", "volume")
    )
    books = [
        Candidate(pk, title_key(title), authors.get(author, ""), volume)
        for pk, title, author, volume in rows
    ]
    readers = reader_counts(Rating.objects.all())
    pairs: list[list[Any]] = [
        [*sorted([one.id, other.id], key=lambda pk: (-readers.get(pk, 0), pk)), why]
        for one, other, why in _alike(books)
    ]
    pairs.sort(key=lambda pair: (-readers.get(pair[1], 0), -readers.get(pair[0], 0)))
    return {"pairs": pairs[:MOST_PAIRS]}


def open_pairs(job: Job, count: int) -> list[Pair]:
    """The first that have been neither merged nor told apart."""
    decided = set(map(frozenset, Distinction.objects.values_list("book", "other")))
    pairs = [pair for pair in job.result.get("pairs", ()) if frozenset(pair[:2]) not in decided]
    live = set(
        Book.objects.filter(id__in=[pk for pair in pairs for pk in pair[:2]]).values_list(
            "id", flat=True
        )
    )
    pairs = [pair for pair in pairs if live.issuperset(pair[:2])][:count]
    books = Book.objects.heirs([pk for pair in pairs for pk in pair[:2]])
    return [Pair(books[first], books[second], why) for first, second, why in pairs]


def _alike(books: Sequence[Candidate]) -> Iterator[tuple[Candidate, Candidate, str]]:
    by_title, by_author = defaultdict(list), defaultdict(list)
    for book in books:
        by_title[book.title].append(book)
        by_author[book.author].append(book)
    for group in by_title.values():
        for one, other in combinations(group[:LARGEST_GROUP], 2):
            if _may_be_one_volume(one, other) and _is_one_person(one.author, other.author):
                yield one, other, SAME_TITLE
    for group in by_author.values():
        # A slip near the start of a title leaves it beside its twin in the backward order.
        near = {
            frozenset(pair)
            for step in (1, -1)
            for pair in pairwise(sorted(group, key=lambda book: book.title[::step]))
        }
        for one, other in map(sorted, near):
            if (
                one.title != other.title
                and _may_be_one_volume(one, other)
                and _is_near(one.title, other.title, 0.93)
            ):
                yield one, other, SAME_AUTHOR


def _may_be_one_volume(one: Candidate, other: Candidate) -> bool:
    numbers = (re.findall(r"\d+|[ivx]+$", each.title) for each in (one, other))
    return next(numbers) == next(numbers) and len({one.volume, other.volume} - {None}) < 2


def _is_one_person(name: str, other: str) -> bool:
    return (
        sorted(name.split()) == sorted(other.split())
        or _is_near(name, other, 0.8)
        or (name.split()[-1:] == other.split()[-1:] and name[:1] == other[:1])
    )


def _is_near(text: str, other: str, least: float) -> bool:
    if 2 * min(len(text), len(other)) < least * (len(text) + len(other)):
        return False
    matcher = SequenceMatcher(None, text, other, autojunk=False)
    return matcher.quick_ratio() >= least and matcher.ratio() >= least
