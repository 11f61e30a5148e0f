from typing import Any

from django.db import migrations, models


def mark_invited(apps: Any, schema_editor: Any) -> None:
    """Where sign-up is not open, the accounts are taken to have been invited."""
    if apps.get_model("site", "Site").objects.exclude(signup="open").exists():
        apps.get_model("readers", "Reader").objects.filter(source=None).update(is_invited=True)


class Migration(migrations.Migration):
    dependencies = [("readers", "0005_operating"), ("site", "0004_operating")]

    operations = [
        migrations.AddField(
            model_name="reader",
            name="is_invited",
            field=models.BooleanField(
                db_default=False, default=False, editable=False, verbose_name="invited"
            ),
        ),
        migrations.RunPython(mark_invited, migrations.RunPython.noop),
    ]
