"""Twins are separate books that are one work: under another title, or a co-author's name.

They are told by a shared work key, which stands for one title and one author's surname.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from zlib import crc32

from django.db.models import F, QuerySet

from catalog.books.models import Book, Contribution, Edition, Role
from catalog.books.names import parse_name
from catalog.books.titles import parse_title, title_key

_NUMBERS = {
    name: value
    for names, values in (
        ("one two three four five six seven eight nine ten eleven twelve", range(1, 13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety", range(20, 100, 10)),
        ("hundred thousand", (100, 1000)),
    )
    for name, value in zip(names.split(), values, strict=True)
}
_NUMBER = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_SPELT_NUMBER = re.compile(rf"(?i)\b(?:{_NUMBER})(?:[- ](?:{_NUMBER}))*\b")


def work_keys(books: QuerySet[Book]) -> Iterator[tuple[int, int, bool]]:
    """A book's id, one of its keys, and whether that is of a whole title. It needs an author."""
    credits = Contribution.objects.filter(book__in=books, role=Role.AUTHOR).order_by()
    co_authors = _by_book(credits.values_list("book", "author__key"))
    editions = Edition.objects.filter(book__in=books).exclude(title=F("book__title"))
    printed_titles = _by_book(editions.values_list("book", "title"))
    rows = books.values_list("id", "title", "other_titles", "series", "author__key", "added_author")
    for pk, title, other_titles, series, author, added_author in rows.iterator():
        names = {author or parse_name(added_author).key, *co_authors.get(pk, ())}
        surnames = {name.rpartition(" ")[2] for name in names if name}
        titles = [title, *printed_titles.get(pk, ())]
        # All the volumes of a translated series may give its name as their original title.
        titles += [each for each in other_titles.splitlines() if each and each != series]
        keys = {_key(_short(each)): False for each in titles if ":" in each or "(" in each}
        keys |= {_key(each): True for each in titles}
        for key, is_whole in keys.items():
            for surname in surnames:
                yield pk, crc32(surname.encode()) >> 1 << 32 | key, is_whole


def _by_book(rows: Iterable[tuple[int, str]]) -> dict[int, list[str]]:
    texts = defaultdict(list)
    for book_id, text in rows:
        texts[book_id].append(text)
    return texts


def _key(title: str) -> int:
    return crc32(title_key(_in_digits(title)).encode())


def _short(title: str) -> str:
    """Without brackets, or a subtitle that only describes it."""
    parts = parse_title(title)
    return parts.full if parts.subtitle or parts.is_part or parts.is_in_subtitle else parts.main


def _in_digits(title: str) -> str:
    if _NUMBERS.keys().isdisjoint(title.lower().replace("-", " ").split()):
        return title
    return _SPELT_NUMBER.sub(lambda found: _digits(re.findall(r"\w+", found[0].lower())), title)


def _digits(names: list[str]) -> str:
    """Both "twenty thousand" and "nineteen eighty-four", which is two numbers side by side."""
    numbers: list[int] = []
    for value in (_NUMBERS.get(name, 0) for name in names):
        if numbers and value >= 100:
            numbers[-1] *= value
        elif numbers and numbers[-1] > 10 and numbers[-1] % (10 if value < 10 else 100) == 0:
            numbers[-1] += value
        else:
            numbers.append(value)
    return "".join(map(str, numbers))
