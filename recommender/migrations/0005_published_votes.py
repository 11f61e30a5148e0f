from typing import Any

from django.db import migrations, models
from django.db.models import F


def rebuild_at_once(apps: Any, schema_editor: Any) -> None:
    """The build that serves counts votes which may no longer be counted."""
    revisions = apps.get_model("site", "Revision").objects.filter(number__gt=0)
    revisions.update(number=F("number") + 1, last_bulk_change=F("number") + 1)


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0004_operating"),
        ("site", "0004_operating"),
    ]

    operations = [
        migrations.CreateModel(
            name="PublishedVotes",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("records", models.BinaryField()),
            ],
            options={
                "verbose_name_plural": "published votes",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("id", 1)), name="one_published_votes"
                    )
                ],
            },
        ),
        migrations.RunPython(rebuild_at_once, migrations.RunPython.noop),
    ]
