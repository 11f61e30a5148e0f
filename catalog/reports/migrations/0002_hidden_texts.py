from typing import Any

from django.db import migrations, models
from django.db.models import Max


def keep_hidden_texts(apps: Any, schema_editor: Any) -> None:
    """Also hide again the reviews that were deleted and posted anew after a report was upheld."""
    Rating, HiddenText = (
        apps.get_model("ratings", "Rating"),
        apps.get_model("readers", "HiddenText"),
    )
    upheld = apps.get_model("reports", "Report").objects.filter(status="upheld")
    collections = apps.get_model("collections", "Collection").objects.filter(is_hidden=True)
    _set_hidden(apps, Rating.objects.filter(review=""), False)
    texts = {
        *upheld.values_list("author", "text"),
        *Rating.objects.filter(is_review_hidden=True).values_list("reader", "review"),
        *((each.owner_id, f"{each.title}\n{each.description}".strip()) for each in collections),
    }
    for reader_id, text in sorted(texts):
        HiddenText.objects.create(reader_id=reader_id, text=text)
        _set_hidden(apps, Rating.objects.filter(reader=reader_id, review=text), True)


def _set_hidden(apps: Any, ratings: Any, is_hidden: bool) -> None:
    """A new number in the writer's journal has their devices fetch the rating again."""
    changing = ratings.exclude(is_review_hidden=is_hidden)
    for reader_id, book_id in changing.values_list("reader", "book"):
        journal = apps.get_model("sync", "Change").objects.filter(reader=reader_id)
        last = journal.aggregate(last=Max("number", default=0))["last"]
        journal.filter(kind="entry", key=book_id).update(number=last + 1)
    changing.update(is_review_hidden=is_hidden)


class Migration(migrations.Migration):
    dependencies = [
        ("readers", "0008_hidden_texts"),
        ("ratings", "0007_shelf_before_rating"),
        ("collections", "0002_speed"),
        ("reports", "0001_initial"),
        ("sync", "0001_offline"),
    ]

    operations = [
        migrations.AlterField(
            model_name="report",
            name="status",
            field=models.CharField(
                choices=[("open", "Open"), ("upheld", "Upheld"), ("dismissed", "Dismissed")],
                default="open",
                max_length=9,
            ),
        ),
        migrations.RunPython(keep_hidden_texts, migrations.RunPython.noop),
    ]
