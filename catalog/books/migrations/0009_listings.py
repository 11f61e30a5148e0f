from typing import Any

from django.apps.registry import Apps
from django.db import migrations

BATCH = 5000


def list_stored_books(apps: Apps, schema_editor: Any) -> None:
    """Say which source lists each book, so that a complete import can withdraw it.

    A record's id names its source. Any other book came with the site's only source, or else under
    the default name. One that a reader added or the staff made came with none.
    """
    edition_model, listing_model = (
        apps.get_model("books", name) for name in ("Edition", "Listing")
    )
    names = list(apps.get_model("readers", "Source").objects.values_list("name", flat=True))
    default = names[0] if len(names) == 1 else "book-crossing"
    editions = edition_model.objects.filter(book__is_added=False)
    with_records, listings = set(), []
    own = editions.filter(code__contains=":").exclude(code__startswith=":")
    for pk, book_id, code in own.values_list("id", "book", "code").iterator(BATCH):
        with_records.add(book_id)
        listings.append((pk, code.partition(":")[0]))
    others = editions.filter(book__was_added=False).values_list("id", "book")
    listings += [(pk, default) for pk, book in others.iterator(BATCH) if book not in with_records]
    for start in range(0, len(listings), BATCH):
        some = listings[start : start + BATCH]
        listing_model.objects.bulk_create(
            [listing_model(edition_id=pk, source=source) for pk, source in some],
            ignore_conflicts=True,
        )


class Migration(migrations.Migration):
    dependencies = [("books", "0008_facts"), ("readers", "0001_initial")]

    operations = [migrations.RunPython(list_stored_books, migrations.RunPython.noop)]
