import csv
import re
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from threadpoolctl import threadpool_limits

from catalog.core.text import inert, words
from catalog.imports.reading.layout import decode_lines
from catalog.readers.sources import chosen_source
from catalog.workflows.setup import migrate
from recommender.serving import personal

HEADER = ["User-ID", "Rank", "ISBN", "Title", "Author", "Score", "Reason"]


class Command(BaseCommand):
    help = "Write, as CSV, the lists that the site would show to some imported readers."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--readers", required=True, type=Path, metavar="FILE", help="Their ids, one a line."
        )
        parser.add_argument("--source", metavar="NAME", help="Needed if the site has several.")
        parser.add_argument("--top", type=int, default=10, metavar="N")

    # The matrices are small, and on a busy machine threads that wait for each other cost dearly.
    @threadpool_limits.wrap(1, "blas")  # type: ignore[untyped-decorator]
    def handle(self, *args: Any, **options: Any) -> None:
        if not 1 <= options["top"] <= personal.LONGEST:
            raise CommandError(f"--top must be from 1 to {personal.LONGEST}.")
        ids = _reader_ids(options["readers"])
        migrate()
        source = chosen_source(options["source"])
        if source is None:
            raise CommandError("This site has no imported readers.")
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(HEADER)
        unknown = []
        for external_id in ids:
            reader = source.reader_set.filter(external_id=external_id).first()
            if reader is None:
                unknown.append(external_id)
                continue
            for rank, recommendation in enumerate(personal.for_reader(reader, options["top"]), 1):
                book = recommendation.book
                texts = map(inert, (book.export_code, book.title, book.author_name))
                writer.writerow(
                    [
                        inert(external_id),
                        rank,
                        *texts,
                        f"{recommendation.score:.6f}",
                        recommendation.reason,
                    ]
                )
        if unknown:
            complaint = (
                f"{source} has no reader for {len(unknown):,} of the ids, such as {unknown[0]}."
            )
            if len(unknown) == len(ids):
                raise CommandError(complaint)
            self.stderr.write(complaint)


def _reader_ids(path: Path) -> list[str]:
    try:
        lines = decode_lines(path.read_bytes())
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
    # As a spreadsheet saves one column: perhaps with quotes, empty cells and a header.
    cells = (re.sub(r"(?<=\d)\.0$", "", line.strip('\ufeff\n\t ,;"')) for line in lines)
    return [cell for cell in dict.fromkeys(cells) if cell and words(cell) != ["user", "id"]]
