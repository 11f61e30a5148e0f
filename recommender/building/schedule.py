"""Noticing that the catalog has changed."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from catalog.jobs.models import Job
from catalog.site.models import Revision, record_change
from recommender.models import Build, Tuning

JOB_KIND = "rebuild"
TRAINING_INTERVAL = timedelta(days=1)
# After a rebuild that was killed at every size.
REST_AFTER_KILLS = timedelta(hours=6)


@transaction.atomic
def retune(tuning: Tuning) -> None:
    """Save it, and have it take effect at once."""
    tuning.save()
    record_change(bulk=True)


def is_up_to_date() -> bool:
    revision = Revision.load().number
    is_current = all(build and build.revision == revision for build in _serving())
    return is_current and not is_training_due()


def is_training_due() -> bool:
    """Once a day, if anything has changed since the last training."""
    last = Build.objects.compatible().published(Build.Stage.PERSONAL).first()
    if last is None or last.trained_at is None:
        return True
    is_old = last.trained_at < timezone.now() - TRAINING_INTERVAL
    return is_old and last.trained_revision != Revision.load().number


def is_due() -> bool:
    """At once after an import, an upgrade or a loss; otherwise once the interval has passed."""
    revision = Revision.load()
    is_new_site = not revision.number and not Build.objects.exists()
    if is_new_site or is_up_to_date():
        return False
    if Job.objects.unfinished().filter(kind__in=[JOB_KIND, "import"]).exists():
        return False
    if _was_just_given_up():
        return False
    attempt = Build.objects.compatible().last()
    return (
        attempt is None
        or attempt.revision < revision.last_bulk_change
        or attempt.started_at < timezone.now() - settings.REBUILD_INTERVAL
        or (attempt.status != Build.Status.FAILED and not all(_serving()))
    )


def _was_just_given_up() -> bool:
    job = Job.objects.filter(kind=JOB_KIND).last()
    if job is None or job.status != Job.Status.FAILED or not job.kills or not job.finished_at:
        return False
    return job.finished_at > timezone.now() - REST_AFTER_KILLS


def _serving() -> list[Build | None]:
    latest = (Build.objects.compatible().published(stage).first() for stage in Build.Stage)
    return [build if build and build.is_stored else None for build in latest]
