"""How the site is doing, for monitors and for the admin."""

import shutil
from typing import Any

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from catalog.core import folders
from catalog.imports.schedules.timing import describe_problems
from catalog.jobs import queue, retries
from catalog.search.models import FOLDER_KIND, SearchIndex
from catalog.site.models import Revision
from recommender.building.builds import open_arrays
from recommender.models import Build
from recommender.serving.current import latest_folders

LEAST_FREE_BYTES = 200 * 2**20
# Beyond the interval between rebuilds, for one to run.
GRACE_SECONDS = 6 * 3600


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 while the site can serve. With `?strict`, only while nothing is wrong."""
    try:
        report = examine()
    except DatabaseError:
        report = {"status": "down", "database": False, "problems": ["The database cannot be read."]}
    is_well = report["status"] == "ok" or (report["database"] and "strict" not in request.GET)
    return JsonResponse(report, status=200 if is_well else 503)


def examine() -> dict[str, Any]:
    build, revision = (
        Build.objects.compatible().published(Build.Stage.SIMILAR).first(),
        Revision.load(),
    )
    age = round((timezone.now() - build.started_at).total_seconds()) if build else None
    is_behind = bool(build and build.revision != revision.number)
    attempt, index = Build.objects.last(), SearchIndex.objects.last()
    has_worker = queue.worker_is_alive()
    checks = {
        "No worker is running, so jobs wait. Start `bookrec serve`, and any Redis.": not has_worker,
        "The disk is nearly full.": shutil.disk_usage(settings.DATA_DIR).free < LEAST_FREE_BYTES,
        "The last rebuild failed.": attempt and attempt.status == Build.Status.FAILED,
        "The build is missing or damaged. A worker will make it again.": (
            build and open_arrays(build.folder) is None
        ),
        "The build was made by another version of bookrec. A worker will make it again.": any(
            _awaits_upgrade(stage) for stage in Build.Stage
        ),
        "The search index is missing or damaged. A worker will make it again.": (
            index and folders.fetch(FOLDER_KIND, index.folder) is None
        ),
        "The recommendations are out of date.": (
            is_behind and (age or 0) > settings.REBUILD_INTERVAL.total_seconds() + GRACE_SECONDS
        ),
    }
    problems = [problem for problem, holds in checks.items() if holds] + retries.describe_kills()
    problems += describe_problems()
    personal = Build.objects.published(Build.Stage.PERSONAL).first()
    return {
        "status": "degraded" if problems else "ok",
        "database": True,
        "worker": has_worker,
        "build_age_seconds": age,
        "problems": problems,
        "warnings": [personal.warning] if personal and personal.warning else [],
    }


def _awaits_upgrade(stage: Build.Stage) -> bool:
    return not latest_folders(stage) and Build.objects.published(stage).exists()
