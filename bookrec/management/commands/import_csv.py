import json
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.core.restore_lock import using_site
from catalog.imports.download import download
from catalog.imports.folders import files_in
from catalog.imports.formats import registry
from catalog.imports.formats.columns import LOANS, TO_READ
from catalog.imports.forms import ImportOptionsForm
from catalog.imports.models import Import, discard_finished_uploads, import_payload
from catalog.imports.reading.files import EVERY_FILE
from catalog.imports.reading.layout import columns_named
from catalog.imports.reading.limits import ImportRefused, SizeLimit
from catalog.jobs import queue
from catalog.jobs.console import see_through
from catalog.jobs.models import Job
from catalog.workflows.setup import migrate
from recommender.building.console import rebuild_and_describe


class Command(BaseCommand):
    help = "Import books, users and ratings from files, folders or zips, and rebuild."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        fields = ImportOptionsForm.base_fields
        helps = {name: str(field.help_text) for name, field in fields.items()}
        parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
        parser.add_argument("--public-readers", action="store_true", help=helps["public_readers"])
        parser.add_argument("--source", metavar="NAME", help=helps["source"])
        parser.add_argument("--scale", metavar="N", help="What the ratings are out of.")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="THEIRS=OURS",
            help="What a column holds, by header or number: 'Card=User-ID', or '3=' for nothing.",
        )
        parser.add_argument(
            "--unrated", choices=[LOANS, TO_READ], help="What a table with no ratings lists."
        )
        parser.add_argument(
            "--download",
            choices=list(registry.downloadable()),
            help="Fetch this open data set, as public data.",
        )
        parser.add_argument(
            "--complete",
            action="store_true",
            help=f"{fields['complete'].label}. {helps['complete']}",
        )
        parser.add_argument("--background", action="store_true", help=helps["background"])
        parser.add_argument(
            "--yes",
            action="store_true",
            help="Go on even if most of a file would be of no use, or most books withdrawn.",
        )
        parser.add_argument("--json", action="store_true", help="Print the report as JSON.")
        parser.add_argument(
            "--no-rebuild", action="store_true", help="Leave the rebuild for later."
        )

    @using_site()
    def handle(self, *args: Any, **options: Any) -> None:
        form = ImportOptionsForm(options)
        if not form.is_valid():
            raise CommandError(" ".join(f"--{name}: {why[0]}" for name, why in form.errors.items()))
        if not options["paths"] and not options["download"]:
            names = " or ".join(registry.downloadable())
            raise CommandError(f"Name the files to import, or use --download {names}.")
        if options["paths"] and options["download"]:
            raise CommandError("--download is public data. Import your own files on their own.")
        choices = form.cleaned_data | {"columns": {EVERY_FILE: _columns(options["column"])}}
        choices["yes"] = options["yes"]
        self.stderr.style_func = str
        migrate()
        try:
            with TemporaryDirectory() as folder:
                if options["download"]:
                    data_set = registry.downloadable()[options["download"]]
                    download(data_set.download_urls(), Path(folder))
                    choices["public_readers"] = True
                payload = _payload(options["paths"] or [Path(folder)], choices)
        except ImportRefused as refusal:
            raise CommandError(str(refusal)) from None
        try:
            report = self._run(Import.objects.create(kind=Import.KIND, payload=payload))
        finally:
            discard_finished_uploads()
        if options["json"]:
            keys = ("files", "left_out_files", "warnings")
            self.stdout.write(json.dumps({key: report[key] for key in keys}))
        else:
            self.stdout.write("\n".join(map(_describe_file, report["files"])))
        for remark in _remarks(report):
            self.stderr.write(remark)
        if not options["no_rebuild"]:
            self.stderr.write(rebuild_and_describe(only_if_changed=True))

    def _run(self, job: Import) -> dict[str, Any]:
        try:
            # Earlier imports end first, since they would otherwise write over this one later.
            earlier = Job.objects.unfinished().filter(kind=Import.KIND, id__lt=job.id)
            see_through(*earlier.order_by("id"), job)
            while job.questions:
                self._ask(job)
                see_through(job)
        except KeyboardInterrupt:
            queue.cancel(job)
            self.stderr.write("Cancelling")
            see_through(job)
        if job.status != Job.Status.DONE:
            is_cancelled = job.status == Job.Status.CANCELLED
            raise CommandError(job.error, returncode=130 if is_cancelled else 1)
        return dict(job.result)

    def _ask(self, job: Import) -> None:
        doubts = "\n".join([*job.result["left_out"], *job.questions.values()])
        refusal = "Nothing was imported. To import the files as they are, add --yes."
        if not sys.stdin.isatty():
            queue.cancel(job)
            raise CommandError(f"{doubts}\n{refusal}")
        self.stderr.write(f"{doubts}\nImport anyway? [y/N] ", ending="")
        self.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            queue.cancel(job)
            raise CommandError(refusal)
        queue.confirm(job, job.payload | {"yes": True})


def _columns(statements: list[str]) -> dict[str, str]:
    stated, headers = {}, registry.headers()
    for statement in statements:
        theirs, _, ours = statement.rpartition("=")
        column = next(iter(columns_named([ours], headers)), "")
        if not theirs or (ours and not column):
            names = ", ".join(each[0] for each in headers.values())
            raise CommandError(f"--column takes THEIRS=OURS, where OURS is one of {names}.")
        stated[theirs] = column
    return stated


def _payload(paths: list[Path], options: dict[str, Any]) -> dict[str, Any]:
    found: list[Path] = []
    optional: list[str] = []
    unopened: list[str] = []
    try:
        for path in paths:
            if path.is_dir():
                inside = files_in(path)
                found += inside.tables
                optional += map(str, inside.optional)
                unopened += inside.unopened
            else:
                found.append(path)
        SizeLimit().spend(files=len(found))
        with ExitStack() as stack:
            files = [File(stack.enter_context(path.open("rb"))) for path in found]
            return import_payload(files, optional=optional, unopened=unopened, **options)
    except OSError as error:
        raise CommandError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _describe_file(file: dict[str, Any]) -> str:
    return (
        "{name}: {rows:,} rows of {kind}. {created:,} created, {updated:,} updated, "
        "{unchanged:,} unchanged, {rejected:,} rejected."
    ).format(**file)


def _remarks(report: dict[str, Any]) -> list[str]:
    remarks = [
        "{name}: {rows:,} rejected, first {where} {first_line}: {cause}.".format(**cause)
        for cause in report["causes"]
    ]
    if path := report["rejected_path"]:
        if isinstance(default_storage, FileSystemStorage):
            path = default_storage.path(path)
        remarks.append(f"The rejected rows are in the admin, and in {path}")
    warnings = [f"Warning: {each}" for each in report["warnings"]]
    return [*remarks, *report["notes"], *report["left_out"], *warnings]
