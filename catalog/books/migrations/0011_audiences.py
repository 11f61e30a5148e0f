from collections import defaultdict
from itertools import batched
from typing import Any

from django.db import migrations

from catalog.books.genres import audience_of


def infer_audiences(apps: Any, schema_editor: Any) -> None:
    """As an import now does."""
    books = apps.get_model("books", "Book")._base_manager
    ids = defaultdict(list)
    for pk, subjects in (
        books.filter(audience="").exclude(subjects="").values_list("id", "subjects")
    ):
        if audience := audience_of(subjects):
            ids[audience].append(pk)
    for audience, found in ids.items():
        for some in batched(found, 10_000, strict=False):
            books.filter(id__in=some).update(audience=audience)


class Migration(migrations.Migration):
    dependencies = [("books", "0010_author_keys")]

    operations = [migrations.RunPython(infer_audiences, migrations.RunPython.noop)]
