"""On how many days each account has been in use, by the server's clock.

The time of a change is the client's word. Its number in the journal is ours, so an account was in
use if its latest number has risen since we last looked.
"""

from django.db.models import Max
from django.db.models.functions import Coalesce
from django.utils import timezone

from catalog.core.locks import write_transaction
from catalog.sync.models import Activity, Change, Kind


@write_transaction()
def note_activity() -> None:
    """Count today for those who have changed a rating since the last call."""
    today = timezone.localdate()
    changes = Change.objects.filter(kind=Kind.RATING).exclude(
        number__lte=Coalesce("reader__activity__last_change", 0)
    )
    latest = dict(changes.values_list("reader").annotate(Max("number")))
    known, noted = Activity.objects.in_bulk(latest), []
    for reader_id, number in latest.items():
        activity = known.get(reader_id) or Activity(reader_id=reader_id)
        if activity.last_day != today:
            activity.days += 1
        activity.last_day, activity.last_change = today, number
        noted.append(activity)
    Activity.objects.bulk_create(
        noted,
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["reader"],
        update_fields=["days", "last_day", "last_change"],
    )
