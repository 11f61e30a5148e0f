from typing import Any

from django.db import migrations

# Opening an account approved its requests within this many seconds.
AT_ONCE = 2


def keep_real_approvals(apps: Any, schema_editor: Any) -> None:
    """Follows of open accounts were all marked approved. The journal tells which really were."""
    Follow, Change = apps.get_model("readers", "Follow"), apps.get_model("sync", "Change")

    def stamp(reader_id: int, kind: str, key: int, part: str = "whole") -> float:
        change = Change.objects.filter(reader=reader_id, kind=kind, key=key).first()
        return change.stamps.get(part, 0) if change else 0

    of_open = Follow.objects.filter(followed__visibility="public")
    of_open.filter(followed__source__isnull=False).update(is_approved=False)
    for pk, follower, followed in of_open.filter(is_approved=True).values_list(
        "id", "follower", "followed"
    ):
        asked = stamp(follower, "follow", followed)
        approved = stamp(followed, "follower", follower)
        opened = stamp(followed, "profile", followed, "visibility")
        if approved <= asked or 0 <= approved - opened < AT_ONCE:
            Follow.objects.filter(id=pk).update(is_approved=False)


class Migration(migrations.Migration):
    dependencies = [("readers", "0006_invited"), ("sync", "0001_offline")]

    operations = [migrations.RunPython(keep_real_approvals, migrations.RunPython.noop)]
