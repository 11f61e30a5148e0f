"""How well each method predicts the ratings that were hidden from it."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from recommender.engine.arrays import Bools
from recommender.engine.facts import Facts
from recommender.engine.predict.interface import Options, Ratings
from recommender.engine.predict.methods import METHODS

FEWEST_RATINGS = 20
SWEPT = ("user-knn-pearson", "item-knn-pearson")
SWEEPS = {
    "min_shared": (5, 10, 15, 25, 50, 100, 150),
    "neighbours": (1, 2, 3, 4, 5, 10, 15, 20),
}


@dataclass(frozen=True)
class Plan:
    methods: Sequence[str] = tuple(METHODS)
    test_share: float = 0.3
    # In place of one hold-out.
    folds: int | None = None
    seed: int = 0
    neighbours: int = Options.neighbours
    min_shared: int = Options.min_shared
    sweeps: bool = False

    def splits(self, count: int) -> Iterator[Bools]:
        """For each rating, whether it is hidden. Neither part is empty."""
        places = np.random.default_rng(self.seed).permutation(count)
        if self.folds:
            folds = min(self.folds, count)
            yield from (places % folds == fold for fold in range(folds))
        else:
            yield places < np.clip(round(self.test_share * count), 1, count - 1)


class PredictionResult(NamedTuple):
    rmse: float
    mae: float
    # The share that was predicted without a fallback. The errors are over all.
    coverage: float
    seconds: float


def compare(
    ratings: Ratings, plan: Plan, progress: Callable[[str, float], None]
) -> list[dict[str, Any]]:
    """A row for each method, and then for each point of a sweep, as means over the splits."""
    runs: list[tuple[str, dict[str, Any]]] = [(method, {}) for method in plan.methods]
    if plan.sweeps:
        runs += [(m, {name: value}) for name in SWEEPS for m in SWEPT for value in SWEEPS[name]]
    options, rows = Options(plan.neighbours, plan.min_shared, plan.seed), []
    three = np.arange(3)
    sample = Ratings(three, three, three + 1.0, (3, 3), (three[:0], three[:0]), Facts.blank(3))
    for at, (method, swept) in enumerate(runs):
        progress(f"Trying {method}", at / len(runs))
        # Compiling is no part of a method's time.
        measure(method, options, sample, sample)
        results = [
            measure(
                method, replace(options, **swept), ratings.where(~hidden), ratings.where(hidden)
            )
            for hidden in plan.splits(len(ratings.values))
        ]
        rows.append(
            {"method": method, **PredictionResult(*np.mean(results, 0).tolist())._asdict(), **swept}
        )
    return rows


def measure(method: str, options: Options, train: Ratings, test: Ratings) -> PredictionResult:
    started = time.perf_counter()
    predicted, is_own = METHODS[method](train, options)(test.users, test.items)
    seconds = time.perf_counter() - started
    errors = np.clip(predicted, train.values.min(), train.values.max()) - test.values
    rmse, mae = np.sqrt(np.mean(errors**2)), np.abs(errors).mean()
    return PredictionResult(float(rmse), float(mae), float(is_own.mean()), seconds)
