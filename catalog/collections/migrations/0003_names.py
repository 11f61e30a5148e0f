from typing import Any

from django.conf import settings
from django.db import migrations, models


def reader(related_name: str) -> models.ForeignKey[Any]:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name, db_index=False)


def collection(related_name: str) -> models.ForeignKey[Any]:
    return models.ForeignKey("collections.collection", models.CASCADE, related_name)


class Migration(migrations.Migration):
    dependencies = [("collections", "0002_speed")]

    operations = [
        migrations.RenameModel("Verdict", "CollectionRating"),
        migrations.RenameModel("Bookmark", "SavedCollection"),
        migrations.AlterField("collectionrating", "reader", reader("collection_ratings")),
        migrations.AlterField("collectionrating", "collection", collection("ratings")),
        migrations.AlterField("savedcollection", "reader", reader("saved_collections")),
        migrations.AlterField("savedcollection", "collection", collection("saves")),
    ]
