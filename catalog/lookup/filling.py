"""Putting Open Library's facts into books, where the operator has given none."""

from collections.abc import Mapping
from datetime import datetime

from django.db.models import Q

from catalog.books.models import Book, BookQuerySet
from catalog.books.names import parse_name
from catalog.books.titles import parse_title
from catalog.core.locks import lock_site
from catalog.core.text import words
from catalog.lookup.facts import Facts
from catalog.lookup.models import Lookup, checksum
from catalog.site.models import record_change

# The fields that are filled in, and what a book's page calls them.
FIELDS = {
    "description": "description",
    "cover_url": "cover",
    "subjects": "subjects",
    "pages": "length",
    "language": "language",
    "year": "year",
    "other_titles": "other title",
    "class_numbers": "class number",
}
# Shorter words, such as "the" and "of", are in too many titles to show anything.
SHORTEST_TELLING_WORD = 4


def lacking_facts() -> BookQuerySet:
    """The books that are worth looking up."""
    lacking = Q(description="") | Q(subjects="") | Q(cover_url="") | Q(pages=None) | Q(language="")
    return Book.objects.get_queryset().filter(lacking, is_withdrawn=False, is_hidden=False)


def agrees(book: Book, facts: Facts) -> bool:
    """Whether facts that were found by ISBN can be this book's. ISBNs get mistyped and reused."""
    surnames = {parse_name(name).family for name in facts.authors}
    if book.author_name and parse_name(book.author_name).family in surnames:
        return True
    if parse_title(book.title).key == parse_title(facts.title).key:
        return True
    ours, theirs = (
        {word for word in words(title) if len(word) >= SHORTEST_TELLING_WORD}
        for title in (book.title, facts.title)
    )
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


@lock_site()
def fill_in(
    found: Mapping[int, Facts],
    asked_at: datetime | None = None,
    ask_again_at: datetime | None = None,
) -> set[int]:
    """By book id. Returns the ids of the books that gained something."""
    lookups = {each.book_id: each for each in Lookup.objects.filter(book__in=found)}
    changed = set()
    for book in Book.objects.filter(id__in=found):
        lookup, facts = lookups.get(book.id) or Lookup(book=book), found[book.id]
        if lookup.work_id not in ("", facts.work_id):
            # The page links to one record, so all facts come from that one.
            facts = Facts(lookup.work_id)
        values = {name: getattr(facts, name) for name in FIELDS if _takes(book, lookup, name)}
        values = {name: value for name, value in values.items() if value}
        if values.get("subjects") == book.subjects:
            del values["subjects"]
        lookup.filled |= {name: checksum(value) for name, value in values.items()}
        lookup.work_id, lookup.ask_again_at = facts.work_id, ask_again_at
        lookup.asked_at = asked_at or lookup.asked_at
        lookup.save()
        if values:
            Book.objects.filter(id=book.id).update(**values)
            changed.add(book.id)
    if changed:
        Book.objects.filter(id__in=changed).update(revision=record_change())
    return changed


def _takes(book: Book, lookup: Lookup, field: str) -> bool:
    if field in book.edited_fields.split():
        return False
    if field in lookup.filled:
        # A work's subjects follow the few that its edition had. What was erased stays erased.
        return field == "subjects" and lookup.supplied(book, field)
    return not getattr(book, field)


@lock_site()
def put_off(book_ids: list[int], asked_at: datetime | None, until: datetime) -> None:
    """For books that were not found, or could not be asked about."""
    Lookup.objects.bulk_create(
        [
            Lookup(book_id=book_id, asked_at=asked_at, ask_again_at=until)
            for book_id in Book.objects.filter(id__in=book_ids).values_list("id", flat=True)
        ],
        update_conflicts=True,
        unique_fields=["book"],
        update_fields=["asked_at", "ask_again_at"],
    )
