from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("site", "0004_operating"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="revision",
            name="journal",
        ),
    ]
