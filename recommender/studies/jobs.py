"""The jobs that study a site's own ratings. None of them changes the site."""

from typing import Any

import numpy as np

from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.jobs.queue import JobError
from catalog.ratings.models import SMALLEST_GROUP
from recommender.building import sizing
from recommender.building.snapshot import take_snapshot
from recommender.engine import tallies
from recommender.engine.arrays import positions
from recommender.engine.personal.sizes import SIZES
from recommender.engine.predict.interface import Ratings
from recommender.engine.similar.by_measure import neighbours_by_measure
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes
from recommender.engine.similar.similarity import MEASURES
from recommender.evaluation.ranking import evaluate_ranking
from recommender.evaluation.ratings import FEWEST_RATINGS, Plan
from recommender.evaluation.reports import comparison_report, data_report

TRIAL_BOOKS, TRIAL_LENGTH = 4, 10


def run_evaluation(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Reading the catalog")
    snapshot, seed = take_snapshot(), job.payload.get("seed", 0)
    report = evaluate_ranking(
        snapshot.facts,
        snapshot.training_votes,
        snapshot.demographics,
        snapshot.twins,
        SMALLEST_GROUP,
        SIZES[sizing.choose_size(snapshot.votes, job.kills)],
        seed,
        progress.span(0.05, 1),
    )
    return report._asdict() | {"rows": [row._asdict() for row in report.rows]}


def run_comparison(job: Job, progress: Progress) -> dict[str, Any]:
    plan = Plan(**job.payload.get("plan", {"sweeps": True}))
    with_charts = job.payload.get("with_charts", True)
    return comparison_report(_site_ratings(progress), plan, progress.span(0.05, 1), with_charts)


def run_survey(job: Job, progress: Progress) -> dict[str, Any]:
    return data_report(_site_ratings(progress))


def run_trial(job: Job, progress: Progress) -> dict[str, Any]:
    """Some books' neighbours by every measure: those asked for, or else the most read."""
    progress("Reading the catalog")
    snapshot, options = take_snapshot(), CosineOptions(min_hidden=SMALLEST_GROUP)
    votes = tallies.showable(snapshot.votes, SMALLEST_GROUP)
    books = positions(snapshot.book_ids, np.array(job.payload.get("books", []), np.int64))
    if not len(books := books[books >= 0]):
        books = np.argsort(-np.bincount(votes.books), kind="stable")[:TRIAL_BOOKS]
    if not len(votes.books):
        raise JobError("Too few ratings: no book has readers to compare yet.")
    lists: dict[str, list[list[int]]] = {}
    for at, measure in enumerate(MEASURES):
        progress(f"Trying {measure}", 0.5 + 0.5 * at / len(MEASURES))
        rows = (
            neighbours_by_votes(votes, votes.interest, options)
            if measure == "cosine"
            else neighbours_by_measure(votes, measure, options, books)
        )
        best = (others[np.lexsort((others, -scores))] for others, scores in map(rows.row, books))
        lists[measure] = [snapshot.book_ids[each[:TRIAL_LENGTH]].tolist() for each in best]
    return {"books": snapshot.book_ids[books].tolist(), "lists": lists}


def _site_ratings(progress: Progress) -> Ratings:
    progress("Reading the catalog")
    snapshot = take_snapshot()
    ratings = Ratings.of(snapshot.training_votes, snapshot.facts)
    if len(ratings.values) < FEWEST_RATINGS:
        raise JobError(f"Too few ratings: this needs at least {FEWEST_RATINGS} with a score.")
    return ratings
