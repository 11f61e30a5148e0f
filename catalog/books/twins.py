"""Twins are separate books that are one work: under another title, or a co-author's name.

They are told by a shared work key, which stands for one title and one author's surname.
"""

import re
from collections import defaultdict
from itertools import product
from zlib import crc32

from django.db.models import QuerySet

from catalog.books.models import Book, Contribution, Role
from catalog.books.names import parse_name
from catalog.books.subtitles import is_name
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


def work_keys(books: QuerySet[Book]) -> set[tuple[int, int]]:
    """Pairs of a book's id and one of its keys. A book with no author has none."""
    co_authors = defaultdict(list)
    credits = Contribution.objects.filter(book__in=books, role=Role.AUTHOR).order_by()
    for pk, name in credits.values_list("book", "author__key"):
        co_authors[pk].append(name)
    pairs, subtitled = set(), []
    columns = ("id", "title", "other_titles", "series", "author__key", "added_author", "is_added")
    for pk, title, others, series, author, added_author, is_added in books.values_list(*columns):
        names = [author or parse_name(added_author).key, *co_authors.get(pk, ())]
        # All the volumes of a translated series may give its name as their original title.
        titles = [title, *(each for each in others.splitlines() if each and each != series)]
        for each, name in product(titles, filter(None, names)):
            pairs.add((pk, _key(each, name)))
            if ":" in each or "(" in each:
                subtitled.append((pk, each, name, is_added))
    # Taking a title apart is slow, and is of use only if some book has its beginning as a title.
    whole = {key for _, key in pairs}
    for pk, title, name, is_added in subtitled:
        if is_added or _key(title.partition(":")[0].partition("(")[0], name) in whole:
            pairs.add((pk, _key(_short(title), name)))
    return pairs


def title_keys(title: str, author_key: str) -> list[int]:
    """The work keys of a title, with and then without a subtitle that only describes it."""
    titles = [title, _short(title)] if ":" in title or "(" in title else [title]
    return [_key(each, author_key) for each in titles]


def _key(title: str, author_key: str) -> int:
    """63 bits: the surname's checksum, and then the title's."""
    surname = author_key.rpartition(" ")[2]
    return crc32(surname.encode()) >> 1 << 32 | crc32(title_key(_in_digits(title)).encode())


def _short(title: str) -> str:
    """Without brackets, or a subtitle that only describes it."""
    parts = parse_title(title)
    names_a_volume = parts.subtitle and is_name(parts.subtitle)
    return parts.full if names_a_volume or parts.is_part or parts.is_in_subtitle else parts.main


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
