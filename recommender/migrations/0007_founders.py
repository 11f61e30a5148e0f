from datetime import timedelta
from typing import Any

from django.db import migrations, models
from django.db.models import Count, Q
from django.utils import timezone


def keep_earned_standing(apps: Any, schema_editor: Any) -> None:
    """Those who had standing by their history become founders, unless they were in a burst."""
    bursts = apps.get_model("recommender", "Burst").objects.filter(standing="usual")
    doubted = {pk for burst in bursts for pk in burst.reader_ids}
    books = apps.get_model("books", "Book")._base_manager.filter(is_added=False, merged_into=None)
    most_read = max(books[:10_000].count() // 2, 50)
    readers = apps.get_model("readers", "Reader").objects
    is_read = Q(ratings__is_vote=True, ratings__book__is_added=False) & (
        Q(ratings__shelf="read") | Q(ratings__score__isnull=False)
    )
    regulars = readers.filter(
        source=None,
        standing="usual",
        is_active=True,
        is_invited=False,
        is_staff=False,
        joined_at__lte=timezone.now() - timedelta(days=14),
        activity__days__gte=4,
    ).alias(books_read=Count("ratings", filter=is_read))
    for pk in (
        set(regulars.filter(books_read__lte=most_read).values_list("id", flat=True)) - doubted
    ):
        readers.filter(id=pk).update(standing="founder")


class Migration(migrations.Migration):
    dependencies = [
        ("readers", "0009_founders"),
        ("recommender", "0006_build_format"),
        ("sync", "0002_activity"),
        ("ratings", "0007_shelf_before_rating"),
        ("books", "0005_names"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="burst",
            options={"verbose_name": "held ratings", "verbose_name_plural": "held ratings"},
        ),
        migrations.AlterField(
            model_name="burst",
            name="standing",
            field=models.CharField(
                choices=[
                    ("usual", "Usual"),
                    ("discounted", "Discounted"),
                    ("vouched", "Vouched for"),
                    ("founder", "Founder"),
                ],
                default="usual",
                max_length=10,
            ),
        ),
        migrations.RunPython(keep_earned_standing, migrations.RunPython.noop),
    ]
