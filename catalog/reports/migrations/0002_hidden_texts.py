from typing import Any

from django.db import migrations, models


def keep_hidden_texts(apps: Any, schema_editor: Any) -> None:
    """Also hide again the reviews that were deleted and posted anew after a report was upheld."""
    Rating, HiddenText = (
        apps.get_model("ratings", "Rating"),
        apps.get_model("readers", "HiddenText"),
    )
    upheld = apps.get_model("reports", "Report").objects.filter(status="upheld")
    collections = apps.get_model("collections", "Collection").objects.filter(is_hidden=True)
    Rating.objects.filter(is_review_hidden=True, review="").update(is_review_hidden=False)
    texts = {
        *upheld.values_list("author", "text"),
        *Rating.objects.filter(is_review_hidden=True).values_list("reader", "review"),
        *((each.owner_id, f"{each.title}\n{each.description}".strip()) for each in collections),
    }
    for reader_id, text in sorted(texts):
        HiddenText.objects.create(reader_id=reader_id, text=text)
        Rating.objects.filter(reader=reader_id, review=text).update(is_review_hidden=True)


class Migration(migrations.Migration):
    dependencies = [
        ("readers", "0008_hidden_texts"),
        ("ratings", "0007_shelf_before_rating"),
        ("collections", "0002_speed"),
        ("reports", "0001_initial"),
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
