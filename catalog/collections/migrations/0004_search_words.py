from typing import Any

from django.db import migrations

from catalog.core.scripts import search_text


def fold_again(apps: Any, schema_editor: Any) -> None:
    """Searches now ignore vowel marks, among other things."""
    collections = apps.get_model("collections", "Collection").objects
    for pk, words in list(collections.filter(is_favourites=False).values_list("id", "words")):
        folded = search_text(words)
        if folded != words:
            collections.filter(id=pk).update(words=folded)


class Migration(migrations.Migration):
    dependencies = [("collections", "0003_names")]

    operations = [migrations.RunPython(fold_again, migrations.RunPython.noop)]
