"""Names are now read without dates, callings and co-authors, so some authors have new keys."""

from collections import defaultdict
from functools import cache
from importlib import import_module
from itertools import batched
from statistics import mode
from typing import Any

from django.db import migrations
from django.db.models import F

from catalog.books.names import Name, parse_name
from catalog.core.text import words

BOOKS_A_QUERY = 2000


def rekey_authors(apps: Any, schema_editor: Any) -> None:
    Author, Revision = apps.get_model("books", "Author"), apps.get_model("site", "Revision")
    books = apps.get_model("books", "Book")._base_manager
    ids = dict(Author.objects.values_list("key", "id"))
    printed = _printed_names(apps)
    changed = []
    for author in list(Author.objects.order_by("id")):
        names = printed.get(author.id, {})
        if any(name.key == author.key for found in names.values() for name in found):
            continue
        # A name that no longer spells its key is the operator's correction.
        spelled = "".join(words(author.name))
        is_corrected = not all(part in spelled for part in author.key.split())
        meant = {pk: mode(found) for pk, found in names.items()}
        usual = mode(meant.values()) if meant else parse_name(author.name)
        if usual.key == author.key or (is_corrected and not meant) or not usual.key:
            continue
        own = list(books.filter(author=author).values_list("id", flat=True))
        changed += own
        if usual.key not in ids:
            # The row stays, so that the author's page keeps its address.
            del ids[author.key]
            author.key, ids[usual.key] = usual.key, author.id
            author.name = author.name if is_corrected else usual.display
            author.save()
        for book_id in own:
            name = meant.get(book_id, usual)
            if name.key not in ids:
                ids[name.key] = Author.objects.create(key=name.key, name=name.display).id
            if ids[name.key] != author.id:
                books.filter(id=book_id).update(author=ids[name.key])
        if ids[usual.key] != author.id and not books.filter(author=author).exists():
            del ids[author.key]
            author.delete()
    if changed:
        Revision.objects.update(number=F("number") + 1, last_bulk_change=F("number") + 1)
        revision = Revision.objects.values_list("number", flat=True).first() or 0
        for some in batched(changed, BOOKS_A_QUERY, strict=False):
            books.filter(id__in=some).update(revision=revision)


def _printed_names(apps: Any) -> dict[int, dict[int, list[Name]]]:
    """By author and book, the names on the editions that no operator has had a hand in."""
    name_of = cache(parse_name)
    editions = apps.get_model("books", "Edition").objects.filter(
        is_pinned=False, book__is_edited=False
    )
    printed: dict[int, dict[int, list[Name]]] = defaultdict(lambda: defaultdict(list))
    rows = editions.order_by("id").values_list("book__author", "book", "author_name")
    for author_id, book_id, text in rows:
        if (name := name_of(text)).key:
            printed[author_id][book_id].append(name)
    return printed


def rekey_added_books(apps: Any, schema_editor: Any) -> None:
    import_module("catalog.books.migrations.0007_added_book_keys").set_keys(apps, schema_editor)


class Migration(migrations.Migration):
    dependencies = [("books", "0009_listings"), ("site", "0006_credits")]

    operations = [
        migrations.RunPython(rekey_authors, migrations.RunPython.noop),
        migrations.RunPython(rekey_added_books, migrations.RunPython.noop),
    ]
