from itertools import batched
from typing import Any

from django.db import migrations

from catalog.books.keys import keys_of
from catalog.books.titles import parse_title


def fill_in(apps: Any, schema_editor: Any) -> None:
    Book = apps.get_model("books", "Book")
    books = Book._base_manager
    heirs = books.filter(is_added=True, is_removed=False, merged_into__isnull=False)
    books.filter(is_added=False, id__in=heirs.values("merged_into")).update(was_added=True)
    set_keys(apps, schema_editor)


def set_keys(apps: Any, schema_editor: Any) -> None:
    books = apps.get_model("books", "Book")._base_manager
    statement = (
        "UPDATE books_book SET exact_key = %s, title_key = %s, subtitle_key = %s WHERE id = %s"
    )
    ids = books.filter(is_added=True).values_list("id", flat=True)
    with schema_editor.connection.cursor() as cursor:
        for some in batched(ids, 2000, strict=False):
            rows = []
            for book in books.filter(id__in=some).select_related("author"):
                title, author = book.title, book.author.name if book.author else book.added_author
                if book.volume and not parse_title(title).number:
                    title = f"{title} ({book.series}, #{book.volume})"
                rows.append((*keys_of(title, author), book.id))
            cursor.executemany(statement, rows)
        if schema_editor.connection.vendor == "postgresql" and books.exists():
            # Or the planner would take half of the books to be hidden.
            cursor.execute("ANALYZE books_book")


class Migration(migrations.Migration):
    dependencies = [("books", "0006_waiting_books")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
