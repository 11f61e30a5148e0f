from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.models import Count, F, Max
from django.db.models.functions import TruncDate


def count_past_days(apps: Any, schema_editor: Any) -> None:
    """Until now only the entries' own times were kept. Those since the account joined will do."""
    Activity, Change = (apps.get_model("sync", name) for name in ("Activity", "Change"))
    entries = apps.get_model("ratings", "Rating").objects.filter(
        reader__source=None, changed_at__gte=F("reader__joined_at")
    )
    day = TruncDate("changed_at")
    rows = entries.values_list("reader").annotate(days=Count(day, distinct=True), last=Max(day))
    # Each reader's journal goes on from their own last number.
    counted = dict(Change.objects.values_list("reader").annotate(Max("number")))
    Activity.objects.bulk_create(
        (
            Activity(
                reader_id=reader_id, days=days, last_day=last, last_change=counted.get(reader_id, 0)
            )
            for reader_id, days, last in rows
        ),
        batch_size=1000,
    )


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0006_paging"),
        ("readers", "0006_invited"),
        ("sync", "0001_offline"),
    ]

    operations = [
        migrations.CreateModel(
            name="Activity",
            fields=[
                (
                    "reader",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="activity",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("days", models.PositiveIntegerField(default=0)),
                ("last_day", models.DateField(null=True)),
                ("last_change", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.RunPython(count_past_days, migrations.RunPython.noop),
    ]
