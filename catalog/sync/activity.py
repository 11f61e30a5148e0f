"""On how many days each account has been in use, by the server's clock.

The time of a change is the client's word. Its number in the journal is ours, so an account was in
use if its latest number has risen since we last looked.
"""

from django.db.models import Max
from django.utils import timezone

from catalog.sync import journal
from catalog.sync.models import Activity, Change, Kind


@journal.turn()
def note_activity() -> None:
    """Count today for those who have changed an entry since the last call."""
    today = timezone.localdate()
    counted = Activity.objects.aggregate(last=Max("last_change"))["last"] or 0
    changes = Change.objects.filter(kind=Kind.ENTRY, number__gt=counted)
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
