from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("books", "0003_libraries"),
    ]

    operations = [
        migrations.AddField(
            model_name="book",
            name="is_removed",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="merge",
            name="heir_after",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="merge",
            name="heir_before",
            field=models.JSONField(default=dict),
        ),
    ]
