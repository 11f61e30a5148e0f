"""Making one edition a book of its own."""

from django.core.exceptions import ValidationError

from catalog.books.codes import STAND_IN_MARK, is_stand_in
from catalog.books.contributors import parse_contributors
from catalog.books.models import Author, Book, Distinction, Edition
from catalog.books.titles import parse_title
from catalog.books.writes import StoredCredit, author_with, set_credits, stored_credits
from catalog.core.locks import lock_site
from catalog.core.text import words
from catalog.workflows.merging import recount_copies, settle_books


@lock_site()
def split_edition(edition: Edition) -> Book:
    """Make it a book of its own, with its imported ratings. A merge joins them again."""
    old = edition.book
    moving = _editions_with(edition)
    staying = old.editions.exclude(id__in=moving)
    if not staying.exists():
        raise ValidationError("That is the book's only edition.")
    title = parse_title(edition.title, edition.author_name)
    codes = list(Edition.objects.printed().filter(id__in=moving).values_list("code", flat=True))
    book = Book.objects.create(
        title=title.shown,
        series=title.series,
        volume=title.volume,
        year=edition.year,
        isbn="".join(codes[:1]),
        subjects=old.subjects,
        cover_url=edition.cover_url,
        class_numbers=old.class_numbers,
        audience=old.audience,
        language=edition.language,
        format=edition.format,
        is_withdrawn=old.is_withdrawn,
    )
    people = parse_contributors(edition.author_name)
    set_credits(book, [StoredCredit(author_with(each.name).id, each.role) for each in people])
    book.save(update_fields=["author"])
    Edition.objects.filter(id__in=moving).update(book=book, is_pinned=True)
    if old.isbn in codes:
        lead = staying.printed().order_by("id").values_list("code", "cover_url").first() or ("", "")
        Book.objects.filter(id=old.id).update(isbn=lead[0], cover_url=lead[1])
    _part_with(old, book, edition)
    recount_copies(old, book)
    Distinction.objects.create(book=old, other=book)
    settle_books(old, book)
    return book


def _editions_with(edition: Edition) -> list[int]:
    """A record's ISBNs, its id and its copies' barcodes came from one row, and stay together."""
    editions = edition.book.editions.all()
    same = {name: getattr(edition, name) for name in ("title", "author_name", "year", "publisher")}
    alike = editions.filter(**same, language=edition.language, format=edition.format)
    is_record = alike.filter(code__contains=STAND_IN_MARK).exists()
    if is_record and alike.count() < editions.count():
        return list(alike.values_list("id", flat=True))
    if is_stand_in(edition.code) or alike.printed().count() == 1:
        # Nothing tells it from the rest of the book.
        return list(alike.values_list("id", flat=True))
    return [edition.id]


def _part_with(old: Book, book: Book, edition: Edition) -> None:
    """The old book loses the title and the people that only the edition had given it."""
    old.other_titles = "\n".join(
        title for title in old.other_title_list if words(title) != words(book.title)
    )
    staying = set(old.editions.values_list("author_name", flat=True))
    leaving = {each.name.key for each in parse_contributors(edition.author_name)}
    leaving -= {each.name.key for text in staying for each in parse_contributors(text)}
    gone = set(Author.objects.filter(key__in=leaving).values_list("id", flat=True))
    if "contributors" not in old.edited_fields.split():
        gone.discard(old.author_id or 0)
        set_credits(old, [each for each in stored_credits(old) if each.author_id not in gone])
    old.save(update_fields=["other_titles"])
