import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("profile", "Profile"),
                            ("entry", "Entry"),
                            ("dismissal", "Dismissal"),
                            ("merged-book", "Merged Book"),
                            ("collection", "Collection"),
                            ("collection-rating", "Collection Rating"),
                            ("saved-collection", "Saved Collection"),
                            ("follow", "Follow"),
                            ("follower", "Follower"),
                            ("block", "Block"),
                        ],
                        max_length=17,
                    ),
                ),
                ("key", models.BigIntegerField()),
                ("number", models.BigIntegerField()),
                ("stamps", models.JSONField(default=dict)),
                (
                    "reader",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["reader", "number"], name="changes_in_order"),
                    models.Index(fields=["kind", "key"], name="changes_by_thing"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("reader", "kind", "key"), name="one_change")
                ],
            },
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("fingerprint", models.CharField(max_length=64)),
                ("status", models.PositiveSmallIntegerField()),
                ("body", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "reader",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="receipts",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("reader", "key"), name="one_receipt")
                ],
            },
        ),
    ]
