from typing import Any

from django.db import migrations, models

GOODBOOKS = {
    "title": "goodbooks-10k",
    "url": "https://github.com/zygmuntz/goodbooks-10k",
    "author": "Zygmunt Zając",
    "licence": "CC BY-SA 4.0",
    "licence_url": "https://creativecommons.org/licenses/by-sa/4.0/",
}


def keep_credit(apps: Any, schema_editor: Any) -> None:
    sites = apps.get_model("site", "Site").objects.filter(credits_goodbooks=True)
    sites.update(credits={"goodbooks": GOODBOOKS})


class Migration(migrations.Migration):
    dependencies = [("site", "0005_names")]

    operations = [
        migrations.AddField("site", "credits", models.JSONField(default=dict, editable=False)),
        migrations.RunPython(keep_credit, migrations.RunPython.noop),
        migrations.RemoveField("site", "credits_goodbooks"),
    ]
