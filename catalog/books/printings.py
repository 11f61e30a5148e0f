"""What an edition calls itself, read from its title and author."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from catalog.books.contributors import parse_contributors
from catalog.books.names import UNKNOWN, Name
from catalog.books.statements import split_statement
from catalog.books.subtitles import keywords
from catalog.books.titles import Title, parse_title

# Keys of names that many unrelated books bear.
_COLLECTIVE = {
    "various",
    "various authors",
    "collectif",
    "divers",
    "varios",
    "varios autores",
    "aa vv",
}
NOBODY_IN_PARTICULAR = _COLLECTIVE | {
    "anonymous",
    "anon",
    "anonyme",
    "anonimo",
    "anonym",
    "unknown",
}
_LONGEST_GENERIC_TITLE = 2
_GENERIC_WORDS = {
    *("poems", "poetry", "stories", "tales", "essays", "plays", "letters", "songs", "works"),
    *("selected", "collected", "short", "anthology", "untitled", "cookbook", "atlas", "dictionary"),
    *("poemes", "poesies", "contes", "nouvelles", "anthologie", "oeuvres", "gedichte", "cuentos"),
}


class Printing(NamedTuple):
    title: Title
    name: Name
    # The edition's code, or "". Without an author, it is all that tells two books apart.
    code: str
    coauthors: tuple[Name, ...] = ()
    # None where the source does not say.
    is_comic: bool | None = None

    @property
    def names(self) -> tuple[Name, ...]:
        return self.name, *self.coauthors


class Makers(NamedTuple):
    first: Name
    # Those with the same role as the first.
    others: tuple[Name, ...]


def read_makers(author: str) -> Makers:
    people = parse_contributors(author)
    if len(people) < 2:
        return Makers(people[0].name if people else UNKNOWN, ())
    first, *others = people
    return Makers(first.name, tuple(each.name for each in others if each.role == first.role))


def printing_reader() -> Callable[[str, str, str, bool | None], Printing]:
    """A function of title, author, code and `is_comic`, which reads each author only once."""
    makers_of = cache(read_makers)

    def read(title: str, author: str, code: str, is_comic: bool | None) -> Printing:
        name, coauthors = makers_of(author or split_statement(title)[1])
        return Printing(parse_title(title, author), name, code, coauthors, is_comic)

    return read


def is_generic(printing: Printing) -> bool:
    """For one by nobody in particular: whether unrelated books may have its title too."""
    found = keywords(printing.title.full)
    if _GENERIC_WORDS.issuperset(found):
        return True
    return len(found) <= _LONGEST_GENERIC_TITLE and printing.name.key in _COLLECTIVE
