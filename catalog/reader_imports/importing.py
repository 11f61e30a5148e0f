"""Taking in a reader's upload."""

import gzip
import io
import shutil
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File

from catalog.core.locks import write_transaction
from catalog.imports.reading.containers import FilePart, parts_of
from catalog.imports.reading.layout import decode_lines
from catalog.imports.reading.limits import ImportRefused, SizeLimit
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.reader_imports import csv_reading, json_export
from catalog.reader_imports.models import Upload
from catalog.reader_imports.report import UploadReport
from catalog.reader_imports.restoring import AccountRestore
from catalog.reader_imports.storing import store_rows
from catalog.readers.models import Reader
from catalog.workflows.admitting import gather_added_books

JOB_KIND = "library"
MOST_BYTES, MOST_LINES = 50 * 2**20, 2_000_000
# A bookrec export holds every text and collection, and cannot be split by hand.
MOST_JSON_BYTES = 150 * 2**20
MOST_WAITING = 3
PROBLEMS_A_PAGE = 500


def start_import(reader: Reader, file: File[Any]) -> Upload:
    """A file that is plainly wrong is refused at once."""
    name = "".join(filter(str.isprintable, file.name or ""))[:200] or "The file"
    try:
        content = _content(name, file)
    except ImportRefused as refusal:
        raise ValidationError({"file": str(refusal)}) from None
    if reader.uploads.filter(job__finished_at=None).count() >= MOST_WAITING:
        raise ValidationError("Your earlier uploads are still waiting. Try again when they end.")
    with write_transaction():
        job = queue.enqueue(JOB_KIND, {})
        return Upload.objects.create(reader=reader, job=job, name=name, content=content)


def _content(name: str, file: File[Any]) -> bytes:
    """What to keep of the file until its turn comes."""
    is_json_export = json_export.is_json_export(file.read(100))
    file.seek(0)
    if is_json_export:
        _check_json_size(file.size)
        # Packed, so that a large one does not hold up the database.
        packed = io.BytesIO()
        with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1) as packer:
            shutil.copyfileobj(file, packer)
        if packed.tell() > MOST_BYTES:
            raise ImportRefused(
                f"A bookrec export can hold at most {MOST_BYTES // 2**20} MB once it is compressed."
            )
        return packed.getvalue()
    SizeLimit(MOST_BYTES).spend(size=file.size)
    content: bytes = file.read()
    part = _only_part(name, content)
    if not json_export.is_json_export(_start(part, 100)):
        csv_reading.layout_of(name, decode_lines(part.head()))
    return content


def _check_json_size(size: int) -> None:
    if size > MOST_JSON_BYTES:
        raise ImportRefused(f"A bookrec export can hold at most {MOST_JSON_BYTES // 2**20} MB.")


def run_reader_import(job: Job, progress: Progress) -> dict[str, Any]:
    upload = Upload.objects.filter(job=job).select_related("reader").first()
    if upload is None or upload.report:
        return {}
    report: dict[str, Any]
    try:
        report = _import(upload, progress).as_json()
    except ImportRefused as refusal:
        # Not on the job, which the staff can see: it names the reader's file.
        report = {"error": str(refusal)}
    except ValidationError as refusal:
        report = {"error": " ".join(refusal.messages)}
    with write_transaction():
        Upload.objects.filter(id=upload.id).update(report=report, origin=upload.origin, content=b"")
    return {}


def _import(upload: Upload, progress: Progress) -> UploadReport:
    progress("Reading a reader’s export")
    part = _only_part(upload.name, bytes(upload.content))
    report, saving = UploadReport(), progress.span(0.1, 1)
    if json_export.is_json_export(_start(part, 100)):
        saved = _read_json_export(part)
        AccountRestore(upload.reader, saved, report).run(saving)
        upload.origin = saved.origin
    else:
        part.measure(SizeLimit(MOST_BYTES, MOST_LINES))
        rows = csv_reading.read_export(upload.name, decode_lines(part.read()), report)
        store_rows(upload.reader, rows, saving, report)
    gather_added_books(upload.reader)
    return report


def _read_json_export(part: FilePart) -> json_export.JsonExport:
    data = _start(part, MOST_JSON_BYTES + 1)
    _check_json_size(len(data))
    return json_export.read_json_export(part.name, data)


def describe_upload(upload: Upload, page: int = 1) -> dict[str, Any]:
    """For pages and API alike, with one page of its problems."""
    job, report = upload.job, dict(upload.report)
    error = report.pop("error", "")
    if report:
        start = (page - 1) * PROBLEMS_A_PAGE
        report["problems"] = report["problems"][start : start + PROBLEMS_A_PAGE]
    if job.status == Job.Status.FAILED:
        error = "The import failed through a fault of ours. Upload the file again to finish it."
    status = job.status
    if error or report:
        status = "failed" if error else "done"
    return {
        "id": upload.id,
        "name": upload.name,
        "created_at": job.created_at,
        "status": status,
        "progress": 1.0 if report else round(job.progress, 3),
        "error": error,
        "report": report or None,
    }


def _start(part: FilePart, size: int) -> bytes:
    """`FilePart.head` ends at a line's end, and JSON may have none."""
    return replace(part, open=lambda: io.BytesIO(part.open().read(size))).read()


def _only_part(name: str, content: bytes) -> FilePart:
    parts = parts_of(name, io.BytesIO(content), most_held=MOST_BYTES)
    needed = [part for part in parts if not part.is_optional]
    if len(needed) > 1 or not parts:
        raise ImportRefused(f"{name} holds {len(needed)} tables. Upload one at a time.")
    part = (needed or parts)[0]
    if part.converted_by:
        raise ImportRefused(f"{name} is a catalog, and not the CSV export of a reading site.")
    return part
