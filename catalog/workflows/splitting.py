"""Making one edition a book of its own."""

from django.core.exceptions import ValidationError

from catalog.books.codes import STAND_IN_MARK, is_stand_in
from catalog.books.models import Book, Distinction, Edition
from catalog.books.titles import parse_title
from catalog.books.writes import author_named
from catalog.core.locks import lock_site
from catalog.workflows.merging import settle_books


@lock_site()
def split_edition(edition: Edition) -> Book:
    """Make it a book of its own, with its imported ratings. A merge joins them again."""
    old = edition.book
    # A library's own id for the same copy came from the same row.
    same = {name: getattr(edition, name) for name in ("title", "author_name", "year", "publisher")}
    alike = old.editions.filter(**same)
    twins = alike.filter(code__contains=STAND_IN_MARK)
    moving = [edition.id, *twins.values_list("id", flat=True)]
    if is_stand_in(edition.code):
        moving = [edition.id, *alike.printed().values_list("id", flat=True)]
    staying = old.editions.exclude(id__in=moving)
    if not staying.exists():
        raise ValidationError("That is the book's only edition.")
    title = parse_title(edition.title)
    codes = list(Edition.objects.printed().filter(id__in=moving).values_list("code", flat=True))
    book = Book.objects.create(
        title=title.full,
        series=title.series,
        volume=title.volume,
        author=author_named(edition.author_name),
        year=edition.year,
        isbn="".join(codes[:1]),
        subjects=old.subjects,
        cover_url=edition.cover_url,
    )
    Edition.objects.filter(id__in=moving).update(book=book, is_pinned=True)
    if old.isbn in codes:
        lead = staying.printed().order_by("id").values_list("code", "cover_url").first() or ("", "")
        Book.objects.filter(id=old.id).update(isbn=lead[0], cover_url=lead[1])
    Distinction.objects.create(book=old, other=book)
    settle_books(old, book)
    return book
