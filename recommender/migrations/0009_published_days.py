import zlib

from django.db import migrations

BEFORE = [("reader", "<i8"), ("book", "<i8"), ("score", "i1"), ("cohort", "i1")]
AFTER = [*BEFORE, ("day", "<i4")]


def converter(old_layout, new_layout):
    def convert(apps, schema_editor):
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
