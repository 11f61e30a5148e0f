from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("libraries", "0001_libraries"),
    ]

    operations = [
        migrations.AddField(
            model_name="match",
            name="service",
            field=models.CharField(db_default="", default="", max_length=12),
        ),
        migrations.AddField(
            model_name="upload",
            name="origin",
            field=models.CharField(db_default="", default="", max_length=32),
        ),
    ]
