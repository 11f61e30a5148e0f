"""What a comparison, or a look at the data, has to show."""

from collections.abc import Callable
from typing import Any

import numpy as np

from recommender.engine.predict.interface import Ratings
from recommender.evaluation import charts
from recommender.evaluation.ratings import Plan, compare


def comparison_report(
    ratings: Ratings, plan: Plan, progress: Callable[[str, float], None], with_charts: bool
) -> dict[str, Any]:
    rows = compare(ratings, plan, progress)
    split = f"{plan.folds} folds" if plan.folds else f"{plan.test_share:.0%} hidden"
    return {
        "summary": f"{len(ratings.values):,} ratings, {split}, seed {plan.seed}.",
        "scale": _scale(ratings),
        "rows": rows,
        "charts": charts.comparison_charts(rows) if with_charts else [],
    }


def data_report(ratings: Ratings) -> dict[str, Any]:
    by_user, by_item = (np.unique(x, return_counts=True)[1] for x in (ratings.users, ratings.items))
    count, head = len(ratings.values), np.sort(by_item)[-max(1, len(by_item) // 100) :]
    figures = {
        "Ratings": f"{count:,}",
        "Read, not scored": f"{len(ratings.unscored[0]):,}",
        "Readers with a rating": f"{len(by_user):,}",
        "Books with a rating": f"{len(by_item):,}",
        "Mean rating": f"{ratings.mean:.2f}, on a scale of {_scale(ratings)}",
        "Sparsity (possible ratings not given)": f"{1 - count / len(by_user) / len(by_item):.4%}",
        "Books with just one rating": f"{np.mean(by_item == 1):.0%}",
        "Readers with just one rating": f"{np.mean(by_user == 1):.0%}",
        "Ratings that go to the most-rated 1% of books": f"{head.sum() / count:.0%}",
    }
    return {"figures": list(figures.items()), "charts": charts.data_charts(ratings)}


def _scale(ratings: Ratings) -> str:
    return f"{ratings.values.min():g} to {ratings.values.max():g}"
