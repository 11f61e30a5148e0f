import json
from contextlib import ExitStack
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.template.loader import render_to_string

from catalog.imports.folders import may_hold_table
from catalog.imports.reading.limits import ImportRefused
from catalog.jobs.console import progress_bar, run_and_wait
from catalog.workflows.setup import migrate
from recommender.engine.predict.methods import METHODS
from recommender.evaluation.ratings import FEWEST_RATINGS, SWEEPS, Plan
from recommender.evaluation.reports import comparison_report
from recommender.evaluation.splits import FEWEST_BOOKS
from recommender.models import Comparison, Evaluation
from recommender.studies.quality import describe_split
from recommender.studies.rating_files import STATED, read_ratings

RANKING_HEADER = "Readers  Method       Number  NDCG@10  Recall@10  Coverage  Popularity bias"
RANKING_ROW = (
    "{group:8} {method:11} {readers:7,} {ndcg:8.4f} {recall:10.4f} {coverage:9.3f} "
    "{popularity_bias:16.3f}"
)
RATINGS_HEADER = "Method                       RMSE      MAE  Predicted  Seconds"
RATINGS_ROW = "{method:24} {rmse:8.4f} {mae:8.4f} {coverage:10.1%} {seconds:8.2f}"
RANGES = {
    "seed": (0, 2**31),
    "test_share": (0.001, 0.999),
    "folds": (2, 100),
    "neighbours": (1, 10**6),
    "min_shared": (1, 10**6),
}


class Command(BaseCommand):
    help = "Measure the lists on this site's ratings, or compare predictors of ratings."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        kinds = parser.add_subparsers(dest="what", required=True)
        ranking = kinds.add_parser("ranking", help="How well the lists find hidden books.")
        ratings = kinds.add_parser("ratings", help="How well each method predicts ratings.")
        for each in (ranking, ratings):
            each.add_argument("--seed", type=int, default=0, metavar="N")
            each.add_argument("--json", action="store_true")
        add = ratings.add_argument
        add("files", nargs="*", type=Path, metavar="FILE", help="By default, this site's scores.")
        add("--methods", metavar="A,B", help=f"By default, all: {', '.join(METHODS)}.")
        split = ratings.add_mutually_exclusive_group()
        split.add_argument("--test-share", type=float, default=Plan.test_share, metavar="F")
        split.add_argument("--folds", type=int, metavar="K", help="In place of one hold-out.")
        add("--neighbours", type=int, default=Plan.neighbours, metavar="K")
        add("--min-shared", type=int, default=Plan.min_shared, metavar="N")
        add("--sweeps", action="store_true", help="Also vary those two, for Pearson kNN.")
        add("--column", action="append", default=[], metavar="THEIRS=user|item|rating")
        add("--report", type=Path, metavar="FILE", help="Write an HTML report with charts.")

    def handle(self, *args: Any, **options: Any) -> None:
        for name, (lowest, highest) in RANGES.items():
            if options.get(name) is not None and not lowest <= options[name] <= highest:
                flag = name.replace("_", "-")
                raise CommandError(f"--{flag} must be from {lowest} to {highest:,}.")
        if options["what"] == "ranking":
            rows = self._measure_lists(options["seed"])
            lines = [RANKING_HEADER, *(RANKING_ROW.format(**row) for row in rows)]
        else:
            rows = self._compare(options)
            lines = [RATINGS_HEADER, *map(_ratings_line, rows)]
        self.stdout.write(json.dumps(rows) if options["json"] else "\n".join(lines))

    def _measure_lists(self, seed: int) -> list[dict[str, Any]]:
        migrate()
        report = run_and_wait(Evaluation.KIND, {"seed": seed}).result
        if not report["rows"]:
            raise CommandError(
                f"Too few ratings: this needs readers with at least {FEWEST_BOOKS} books."
            )
        self.stderr.write(describe_split(report), str)
        return list(report["rows"])

    def _compare(self, options: dict[str, Any]) -> list[dict[str, Any]]:
        options["methods"] = _methods(options["methods"])
        plan, path = Plan(**{f.name: options[f.name] for f in fields(Plan)}), options["report"]
        try:
            with ExitStack() as stack:
                # Opened first, so that a bad path does not waste the wait.
                output = path and stack.enter_context(path.open("a", encoding="utf-8"))
                if options["files"]:
                    report = self._on_files(options, plan, stack)
                else:
                    migrate()
                    payload = {"plan": asdict(plan), "with_charts": bool(path)}
                    report = run_and_wait(Comparison.KIND, payload).result
                if output:
                    output.truncate(0)
                    output.write(render_to_string("comparison.html", {"report": report}))
        except OSError as error:
            raise CommandError(f"Cannot open {error.filename}: {error.strerror}.") from None
        except ImportRefused as refusal:
            raise CommandError(str(refusal)) from None
        return list(report["rows"])

    def _on_files(self, options: dict[str, Any], plan: Plan, stack: ExitStack) -> dict[str, Any]:
        paths = [
            each
            for path in options["files"]
            for each in (
                filter(may_hold_table, sorted(path.iterdir())) if path.is_dir() else [path]
            )
        ]
        files = [(path.name, stack.enter_context(path.open("rb"))) for path in paths]
        ratings, remarks = read_ratings(files, _columns(options["column"]))
        for remark in remarks:
            self.stderr.write(remark, str)
        if len(ratings.values) < FEWEST_RATINGS:
            raise CommandError(f"Too few ratings: this needs at least {FEWEST_RATINGS}.")
        with progress_bar() as show:
            return comparison_report(ratings, plan, show, bool(options["report"]))


def _methods(text: str | None) -> list[str]:
    names = list(dict.fromkeys((text or "").lower().replace(",", " ").split())) or list(METHODS)
    if unknown := [name for name in names if name not in METHODS]:
        raise CommandError(f"There is no method {unknown[0]}. Choose from {', '.join(METHODS)}.")
    return names


def _columns(statements: list[str]) -> dict[str, str]:
    pairs = [statement.rpartition("=")[::2] for statement in statements]
    if any(not theirs or ours.lower() not in STATED for theirs, ours in pairs):
        raise CommandError("--column takes a header or a number, then =user, =item or =rating.")
    return {theirs: STATED[ours.lower()] for theirs, ours in pairs}


def _ratings_line(row: dict[str, Any]) -> str:
    swept = "".join(f"  --{name.replace('_', '-')} {row[name]}" for name in SWEEPS if name in row)
    return RATINGS_ROW.format(**row) + swept
