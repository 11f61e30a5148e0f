"""What an edition calls itself, read from its title and author."""

from functools import cache
from typing import NamedTuple

from catalog.books.contributors import parse_contributors
from catalog.books.credits import is_plain_name
from catalog.books.genres import COMICS, genres_of
from catalog.books.names import UNKNOWN, Name, name_of_person
from catalog.books.roles import AUTHOR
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
    if is_plain_name(author):
        return Makers(name_of_person(author), ())
    people = parse_contributors(author)
    if len(people) < 2:
        return Makers(people[0].name if people else UNKNOWN, ())
    first, *others = people
    return Makers(first.name, tuple(each.name for each in others if each.role == first.role))


class PrintingReader:
    """Reads each distinct author only once."""

    def __init__(self) -> None:
        self._makers_in = cache(read_makers)

    def makers(self, title: str, author: str) -> Makers:
        """A statement after the title stands in for a missing author."""
        return self._makers_in(author or split_statement(title)[1])

    def read(self, title: str, author: str, code: str = "") -> Printing:
        name, coauthors = self.makers(title, author)
        return Printing(parse_title(title, author), name, code, coauthors)


def with_facts(printing: Printing, form: str, subjects: str, contributors: str) -> Printing:
    """With what a record's format, subjects and further credits say of it."""
    is_comic = None
    if form or subjects:
        is_comic = form == "comic" or COMICS in genres_of(subjects)
    further = [each.name for each in parse_contributors(contributors) if each.role == AUTHOR]
    return printing._replace(coauthors=(*printing.coauthors, *further), is_comic=is_comic)


def is_generic(printing: Printing) -> bool:
    """For one by nobody in particular: whether unrelated books may have its title too."""
    found = keywords(printing.title.full)
    if _GENERIC_WORDS.issuperset(found):
        return True
    return len(found) <= _LONGEST_GENERIC_TITLE and printing.name.key in _COLLECTIVE
