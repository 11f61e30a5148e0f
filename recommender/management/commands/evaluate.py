import json
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.jobs.console import run_and_wait
from catalog.site.setup import migrate
from recommender.models import Evaluation

HEADER = "Readers  Method       Number  NDCG@10  Recall@10  Coverage  Popularity bias"
ROW = (
    "{group:8} {method:11} {readers:7,} {ndcg:8.4f} {recall:10.4f} {coverage:9.3f} "
    "{popularity_bias:16.3f}"
)


class Command(BaseCommand):
    help = "Measure the recommendations on this site's own ratings."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("what", choices=["ranking"])
        parser.add_argument("--seed", type=int, default=0, metavar="N")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["seed"] < 0:
            raise CommandError("--seed cannot be negative.")
        migrate()
        rows = run_and_wait(Evaluation.KIND, {"seed": options["seed"]}).result["rows"]
        table = "\n".join([HEADER, *(ROW.format(**row) for row in rows)])
        self.stdout.write(json.dumps(rows) if options["json"] else table)
