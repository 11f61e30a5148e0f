from django.db import migrations, models

import catalog.site.models


class Migration(migrations.Migration):
    dependencies = [
        ("site", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="era",
            field=models.CharField(default=catalog.site.models.new_era, max_length=8),
        ),
        migrations.AddField(
            model_name="revision",
            name="journal",
            field=models.BigIntegerField(default=0),
        ),
    ]
