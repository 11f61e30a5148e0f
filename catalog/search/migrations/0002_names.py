from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("search", "0001_initial"),
    ]

    operations = [
        migrations.RenameModel(
            old_name="Snapshot",
            new_name="SearchIndex",
        ),
    ]
