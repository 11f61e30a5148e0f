"""The evaluation job."""

from typing import Any

from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.jobs.queue import JobError
from catalog.ratings.models import SMALLEST_GROUP
from recommender.evaluation.ranking import evaluate_ranking
from recommender.evaluation.splits import FEWEST_BOOKS
from recommender.snapshot import take_snapshot


def run_evaluation(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Reading the catalog")
    snapshot, seed = take_snapshot(), job.payload.get("seed", 0)
    results = evaluate_ranking(
        snapshot.facts,
        snapshot.votes,
        snapshot.groups,
        SMALLEST_GROUP,
        seed,
        progress.span(0.05, 1),
    )
    if not results:
        raise JobError(f"Too few ratings: this needs readers with at least {FEWEST_BOOKS} books.")
    return {"rows": [result._asdict() for result in results]}
