"""The job that gets a schedule's files, and queues their import if they have changed."""

import hashlib
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from catalog.imports import uploads
from catalog.imports.download import fetch
from catalog.imports.folders import FolderFiles, files_in
from catalog.imports.models import Import, Schedule, import_payload
from catalog.imports.reading.limits import ImportRefused, SizeLimit
from catalog.imports.schedules.places import MASK, check_path, check_place, is_address
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress

# A file that changed more lately than this may still be being written.
QUIET_SECONDS = 60
UNCHANGED = "Nothing had changed."


class _StillWritten(Exception):
    pass


def run_fetch(job: Job, progress: Progress) -> dict[str, Any]:
    row = Schedule.objects.filter(id=job.payload["schedule"])
    if (schedule := row.first()) is None:
        return {}
    progress(f"Looking at {schedule}")
    now, problem = timezone.now(), ""
    try:
        remark = _look(schedule)
    except _StillWritten:
        remark = "A file was still being written, so it will be tried again shortly."
        soon = now + timedelta(seconds=2 * QUIET_SECONDS)
        row.update(retry_at=soon)
    except ImportRefused as refusal:
        remark, problem = "", str(refusal)
    row.update(last_run_at=now, remark=remark, problem=problem)
    return {}


def _look(schedule: Schedule) -> str:
    """Returns a remark, if no import was queued."""
    last = schedule.last_import
    if last and not last.is_finished and last.status != Job.Status.DRAFT:
        return "The import before had not ended."
    if last and last.status == Job.Status.DONE:
        schedule.learn_from(last)
    if last is None or last.status in (Job.Status.FAILED, Job.Status.CANCELLED):
        schedule.seen = {}
    if is_address(schedule.location):
        return _look_at_address(schedule)
    try:
        return _look_in_folder(schedule, Path(schedule.location))
    except OSError as error:
        raise ImportRefused(f"Cannot read {schedule}: {error.strerror or error}.") from None


def _look_at_address(schedule: Schedule) -> str:
    address = schedule.secret_address or schedule.location
    if MASK in schedule.location and not schedule.secret_address:
        raise ImportRefused("Backups leave out an address’s password. Enter the address again.")
    with TemporaryDirectory() as folder:
        known = schedule.seen.get("version", {})
        fetched = fetch(address, Path(folder), SizeLimit(), shown_as=str(schedule), unless=known)
        if fetched is None:
            return UNCHANGED
        return _import_if_changed(schedule, FolderFiles([fetched.path], [], []), fetched.version)


def _look_in_folder(schedule: Schedule, folder: Path) -> str:
    check_place(str(folder))
    found = files_in(folder)
    for path in found.tables:
        check_path(path)
    version = _version_of(found.tables)
    if version == schedule.seen.get("version"):
        return UNCHANGED
    if any(abs(time.time() - path.stat().st_mtime) < QUIET_SECONDS for path in found.tables):
        raise _StillWritten
    return _import_if_changed(schedule, found, version)


def _version_of(paths: list[Path]) -> dict[str, str]:
    stats = {path.name: path.stat() for path in paths}
    return {name: f"{each.st_size} {each.st_mtime_ns}" for name, each in stats.items()}


def _import_if_changed(schedule: Schedule, found: FolderFiles, version: dict[str, str]) -> str:
    before = _version_of(found.tables)
    with ExitStack() as stack:
        SizeLimit().spend(files=len(found.tables))
        opened = [stack.enter_context(path.open("rb")) for path in found.tables]
        files = [File(each) for each in opened]
        SizeLimit().spend(size=sum(file.size for file in files))
        digests = sorted(hashlib.file_digest(each, "sha256").hexdigest() for each in opened)
        seen = {"version": version, "digests": digests}
        row = Schedule.objects.filter(id=schedule.id)
        if digests == schedule.seen.get("digests"):
            row.update(seen=seen)
            return UNCHANGED
        optional = [str(path) for path in found.optional]
        payload = import_payload(
            files, optional=optional, unopened=found.unopened, **schedule.options
        )
    if _version_of(found.tables) != before:
        uploads.discard(payload["files"])
        raise _StillWritten
    payload |= {"is_scheduled": True, "layouts": schedule.layouts, "answered": schedule.answered}
    with transaction.atomic():
        if (last := schedule.last_import) and last.status == Job.Status.DRAFT:
            # Its question was about files that have been replaced since.
            queue.cancel(last)
        row.update(
            last_import=queue.enqueue(Import.KIND, payload).id,
            seen=seen,
            layouts=schedule.layouts,
            answered=schedule.answered,
        )
    return ""
