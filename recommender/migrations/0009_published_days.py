import zlib
from collections.abc import Callable
from typing import Any

from django.db import migrations

BEFORE = [("reader", "<i8"), ("book", "<i8"), ("score", "i1"), ("cohort", "i1")]
AFTER = [*BEFORE, ("day", "<i4")]


type Layout = list[tuple[str, str]]


def converter(old_layout: Layout, new_layout: Layout) -> Callable[[Any, Any], None]:
    def convert(apps: Any, schema_editor: Any) -> None:
        # Imported here, since `serve` reads every migration at its start and would keep it.
        import numpy as np

        published = apps.get_model("recommender", "PublishedVotes")
        for row in published.objects.using(schema_editor.connection.alias):
            old = np.frombuffer(zlib.decompress(row.records), old_layout)
            new = np.zeros(len(old), new_layout)
            for name, _ in BEFORE:
                new[name] = old[name]
            row.records = zlib.compress(new.tobytes(), level=1)
            row.save()

    return convert


class Migration(migrations.Migration):
    dependencies = [("recommender", "0008_kinds_of_build")]

    operations = [migrations.RunPython(converter(BEFORE, AFTER), converter(AFTER, BEFORE))]
