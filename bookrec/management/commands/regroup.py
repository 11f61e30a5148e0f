from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.core import bulk
from catalog.core.restore_lock import using_site
from catalog.workflows.regrouping import apply_join, apply_split, find_mistakes
from catalog.workflows.setup import migrate


class Command(BaseCommand):
    help = "List the books whose editions would be grouped otherwise today, and put them right."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "books", nargs="*", type=int, metavar="BOOK_ID", help="Only these of the listed books."
        )
        parser.add_argument("--apply", action="store_true", help="Split and merge them.")

    @using_site()
    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        splits, joins = find_mistakes()
        if chosen := set(options["books"]):
            splits = [split for split in splits if split.book_id in chosen]
            joins = [join for join in joins if chosen.intersection(join.book_ids)]
            chosen -= {split.book_id for split in splits}
            chosen -= {book_id for join in joins for book_id in join.book_ids}
            if chosen:
                raise CommandError(f"Book {min(chosen)} is not among those to split or merge.")
        for split in splits:
            titles = " | ".join(part.work.title for part in split.parts)
            self.stdout.write(f"Split {split.book_id}: {titles}")
        for join in joins:
            self.stdout.write(f"Merge {', '.join(map(str, join.book_ids))}: {join.work.title}")
        counts = f"{len(splits):,} to split and {len(joins):,} to merge."
        if not options["apply"]:
            self.stdout.write(f"{counts} Nothing has changed. Add --apply to change them.")
            return
        for split in splits:
            with bulk.pause():
                apply_split(split)
        for join in joins:
            with bulk.pause():
                apply_join(join)
        self.stdout.write(f"{counts} Done.")
