"""Taking in a reader's upload."""

import io
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction

from catalog.books.added import gather_added_books
from catalog.imports.containers import Part, parts_of
from catalog.imports.layout import decode_lines
from catalog.imports.limits import Allowance, Refusal
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.libraries import archive, services
from catalog.libraries.models import Upload
from catalog.libraries.restoring import restore
from catalog.libraries.shelving import shelve
from catalog.readers.models import Reader

JOB_KIND = "library"
MOST_BYTES, MOST_LINES = 50 * 2**20, 2_000_000
MOST_WAITING = 3
PROBLEMS_KEPT = 500


def start_import(reader: Reader, file: "File[Any]") -> Upload:
    """A file that is plainly wrong is refused at once."""
    name = "".join(filter(str.isprintable, file.name or ""))[:200] or "The file"
    try:
        Allowance(MOST_BYTES).spend(size=file.size)
        content = file.read()
        head = _only_part(name, content).head()
        if not archive.is_archive(head):
            services.layout_of(name, decode_lines(head))
    except Refusal as refusal:
        raise ValidationError({"file": str(refusal)}) from None
    if reader.uploads.filter(job__finished_at=None).count() >= MOST_WAITING:
        raise ValidationError("Your earlier uploads are still waiting. Try again when they end.")
    with transaction.atomic():
        job = queue.enqueue(JOB_KIND, {})
        return Upload.objects.create(reader=reader, job=job, name=name, content=content)


def run_library_import(job: Job, progress: Progress) -> dict[str, Any]:
    upload = Upload.objects.filter(job=job).select_related("reader").first()
    if upload is None or upload.report:
        return {}
    report: dict[str, Any]
    try:
        report = _import(upload, progress)
    except Refusal as refusal:
        # Not on the job, which the staff can see: it names the reader's file.
        report = {"error": str(refusal)}
    except ValidationError as refusal:
        report = {"error": " ".join(refusal.messages)}
    Upload.objects.filter(id=upload.id).update(report=report, content=b"")
    return {}


def _import(upload: Upload, progress: Progress) -> dict[str, Any]:
    progress("Reading a reader’s library")
    part = _only_part(upload.name, bytes(upload.content))
    part.measure(Allowance(MOST_BYTES, MOST_LINES))
    data, saving = part.read(), progress.span(0.1, 1)
    if archive.is_archive(data):
        counts, problems = restore(upload.reader, archive.read_archive(upload.name, data), saving)
    else:
        export = services.read_export(upload.name, decode_lines(data))
        counts, problems = shelve(upload.reader, export.rows, saving)
        counts["rejected"], problems = export.rejected, export.problems + problems
    gather_added_books(upload.reader)
    outcomes = {name: counts[name] for name in ("created", "updated", "unchanged", "rejected")}
    return {
        "rows": sum(outcomes.values()),
        **outcomes,
        "books_added": counts["added"],
        "problem_count": len(problems),
        "problems": [
            {"line": line or None, "title": title, "problem": problem}
            for line, title, problem in problems[:PROBLEMS_KEPT]
        ],
    }


def describe(upload: Upload) -> dict[str, Any]:
    """For pages and API alike."""
    job, report = upload.job, dict(upload.report)
    error = report.pop("error", "")
    if job.status == Job.Status.FAILED:
        error = "The import failed through a fault of ours. Upload the file again to finish it."
    return {
        "id": upload.id,
        "name": upload.name,
        "created_at": job.created_at,
        "status": "failed" if error else "done" if report else job.status,
        "progress": 1.0 if report else round(job.progress, 3),
        "error": error,
        "report": report or None,
    }


def _only_part(name: str, content: bytes) -> Part:
    parts = parts_of(name, io.BytesIO(content))
    needed = [part for part in parts if not part.is_optional]
    if len(needed) > 1 or not parts:
        raise Refusal(f"{name} holds {len(needed)} tables. Upload one at a time.")
    return (needed or parts)[0]
