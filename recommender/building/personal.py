"""The second stage of a rebuild: training the ranker, or keeping it and refreshing its signals."""

from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np

from catalog.jobs.progress import Progress
from catalog.ratings.models import SMALLEST_GROUP
from recommender.building import builds
from recommender.building.snapshot import Snapshot
from recommender.engine import tallies
from recommender.engine.arrays import Arrays
from recommender.engine.personal.sizes import Size
from recommender.engine.personal.training import Trainer, fit_personal_stage
from recommender.engine.predict import hybrid
from recommender.engine.predict.interface import Ratings
from recommender.models import Build, Tuning

FEWEST_TO_PREDICT = 200
# The data has changed a great deal once one of its counts has moved by this share, and so many.
GREAT_SHARE, GREAT_COUNT = 0.25, 100


def describe_data(snapshot: Snapshot, tuning: Tuning) -> dict[str, Any]:
    """What a training records, for later rebuilds to compare."""
    votes = snapshot.votes
    counts = {
        "books": len(snapshot.book_ids),
        "text vectors": len(snapshot.facts.text_vectors.books),
        "votes": len(votes.books),
        "public votes": int(np.count_nonzero(votes.is_public)),
        "scores": int(np.count_nonzero(votes.scores)),
    }
    return {
        "counts": counts,
        "tuning": [tuning.similarity, tuning.popular_threshold],
        "has_dates": snapshot.training_votes.has_dates,
        "background": int(snapshot.facts.background.get("background.id", 0)),
    }


def has_changed_greatly(then: dict[str, Any], now: dict[str, Any]) -> bool:
    if then["tuning"] != now["tuning"] or then.get("background", 0) != now["background"]:
        return True
    # With dates, the ranker learns another lesson from other features.
    if then.get("has_dates", False) != now["has_dates"]:
        return True
    return any(
        abs(now["counts"][name] - count) > max(GREAT_SHARE * count, GREAT_COUNT)
        for name, count in then["counts"].items()
    )


def build_to_keep(model_size: int) -> Build | None:
    """The one that serves, if it has a ranker and its signals still fit in memory."""
    last = Build.objects.compatible().published(Build.Stage.PERSONAL).first()
    if last is None or last.trained_at is None or last.model_size < model_size:
        return None
    return last if "ranker.centre" in (builds.open_arrays(last.folder) or {}) else None


def fit_personal(
    snapshot: Snapshot, first_stage: Arrays, size: Size, kept: Build | None, progress: Progress
) -> Arrays:
    """With a build to keep, its networks stay, and all that belongs to a book is fitted again."""
    if not size.lists:
        return {}
    old = (builds.open_arrays(kept.folder) if kept else None) or {}
    data = snapshot.facts, snapshot.training_votes, snapshot.demographics

    def ranker() -> Arrays:
        if not old:
            return fit_personal_stage(*data, first_stage, SMALLEST_GROUP, progress, size)
        progress("Refreshing the signals")
        trainer = Trainer(*data, first_stage, SMALLEST_GROUP, size)
        networks = {name: array for name, array in old.items() if name.startswith("ranker.")}
        return trainer.fit_signals(snapshot.training_votes) | networks

    if not size.is_parallel:
        # In this thread, since the memory that another frees is not used again by this one.
        progress("Fitting the predictor of ratings")
        return {**_predictor(snapshot, old), **ranker()}
    with ThreadPool(1) as pool:
        # The ranker's threads often wait for the interpreter, and this fills the gaps.
        predictor = pool.apply_async(_predictor, [snapshot, old])
        return {**ranker(), **predictor.get()}


def _predictor(snapshot: Snapshot, old: Arrays) -> Arrays:
    ratings = Ratings.of(tallies.showable(snapshot.votes, SMALLEST_GROUP), snapshot.facts)
    if len(ratings.values) < FEWEST_TO_PREDICT:
        return {}
    if old:
        names = (name for name in hybrid.CORRECTOR if f"predictor.{name}" in old)
        model = hybrid.refresh(ratings, {name: old[f"predictor.{name}"] for name in names})
    else:
        model = hybrid.learn(ratings)
    return {f"predictor.{name}": array for name, array in model.items()}
