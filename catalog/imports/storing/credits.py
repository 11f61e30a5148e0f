"""Storing the authors of imported books, and the credits of those that have several."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from catalog.books.contributors import Contributor, parse_contributors
from catalog.books.models import Author, Contribution, Role
from catalog.books.names import Name, best_spelling
from catalog.core import bulk
from catalog.imports.storing.book_plan import PlannedBook
from catalog.site.steps import step

MOST_CREDITS = 200

# An author's id and a role, for each person in order.
Credits = list[tuple[int, str]]


class CreditReader:
    """Reads each distinct cell once."""

    def __init__(self) -> None:
        self._people: dict[str, list[Contributor]] = {}

    def of(self, book: PlannedBook) -> list[Contributor]:
        """All whom its editions name, or nobody if that is only its author."""
        first = book.work.author
        texts = [edition.fields.author_name for edition in book.editions]
        texts += [edition.details.contributors for edition in book.editions]
        # Two spellings of a name share the initial and the surname.
        found: dict[str, Contributor] = {}
        for text in dict.fromkeys(texts):
            if text == first.display:
                found.setdefault(first.family, Contributor(first, Role.AUTHOR.value))
            elif text:
                self._add(found, text)
        people = list(found.values())
        if len(people) < 2 and all(each.role == Role.AUTHOR for each in people):
            return []
        role = found[first.family].role if first.family in found else Role.AUTHOR.value
        # Cells that list people in different orders may have given one person two entries.
        by_name = {each.name.key: each for key, each in found.items() if key != first.family}
        others = [each for key, each in by_name.items() if key != first.key]
        return ([Contributor(first, role)] if first.key else []) + others[:MOST_CREDITS]

    def _add(self, found: dict[str, Contributor], text: str) -> None:
        if text not in self._people:
            self._people[text] = parse_contributors(text)
        families = set()
        # "Ada Fenn" as the author, and "Ada Fenn [editor]; ..." as the contributors.
        is_whole_list = len(found) == 1
        for person in self._people[text]:
            # Within one cell, Ada Fenn and Ana Fenn are two people.
            key = person.name.family
            rival = found.get(key)
            if rival and (key in families or not _may_be_one(rival.name, person.name)):
                key = f"{key} {person.name.key}"
            families.add(key)
            if key not in found or (found[key].role == Role.AUTHOR and is_whole_list):
                found[key] = person


def _may_be_one(name: Name, other: Name) -> bool:
    return name.given.startswith(other.given) or other.given.startswith(name.given)


def is_restated(book: PlannedBook, before: Credits, after: Credits) -> bool:
    """Whether the rows replace the stored credits. A blank cell erases none."""
    if {author for author, _ in after} >= {author for author, _ in before}:
        return True
    return any(each.details.contributors or each.has_new_author for each in book.editions)


def ensure_authors(names: Iterable[Name]) -> dict[str, int]:
    """The id for each name's key."""
    ids = dict(Author.objects.values_list("key", "id"))
    spellings = defaultdict(list)
    for name in names:
        if name.key and name.key not in ids:
            spellings[name.key].append(name.display)
    new = dict(zip(spellings, bulk.reserve_ids(Author, len(spellings)), strict=True))
    rows = [
        (new[key], key, found[0] if len(found) == 1 else best_spelling(found))
        for key, found in spellings.items()
    ]
    for start in range(0, len(rows), bulk.CHUNK_ROWS):
        with step():
            bulk.insert(Author, ["id", "key", "name"], rows[start : start + bulk.CHUNK_ROWS])
    return ids | new


def stored_credits(book_ids: Sequence[int]) -> dict[int, Credits]:
    found = defaultdict(list)
    rows = Contribution.objects.filter(book__in=book_ids).values_list("book", "author", "role")
    for book_id, author_id, role in rows:
        found[book_id].append((author_id, role))
    return dict(found)


def replace_credits(credits: Mapping[int, Credits]) -> None:
    Contribution.objects.filter(book__in=list(credits)).delete()
    rows = [
        (book_id, author_id, role, position)
        for book_id, people in credits.items()
        for position, (author_id, role) in enumerate(people)
    ]
    bulk.insert(Contribution, ["book_id", "author_id", "role", "position"], rows)
