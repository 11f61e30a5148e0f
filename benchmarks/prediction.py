"""Predictors against Surprise's, on the same 70/30 splits and in the same run."""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import django
import numpy as np
import pandas as pd
import surprise

from recommender.engine.predict.interface import Ratings
from recommender.evaluation.ratings import Plan, compare

PEERS: dict[str, Callable[[], Any]] = {
    "surprise-svd": lambda: surprise.SVD(random_state=0),
    "surprise-item-knn": lambda: surprise.KNNBasic(
        sim_options={"name": "pearson", "user_based": False}, verbose=False
    ),
}


def measure_peer(name: str, train: Ratings, test: Ratings) -> dict[str, float]:
    """Its time leaves out putting the ratings into its own structures."""
    frame = pd.DataFrame({"user": train.users, "item": train.items, "rating": train.values})
    scale = surprise.Reader(rating_scale=(train.values.min(), train.values.max()))
    trainset = surprise.Dataset.load_from_df(frame, scale).build_full_trainset()
    pairs, started = list(zip(test.users.tolist(), test.items.tolist(), strict=True)), time.time()
    model = PEERS[name]().fit(trainset)
    errors = np.array([model.predict(*pair).est for pair in pairs]) - test.values
    rmse, mae = np.sqrt(np.mean(errors**2)), np.abs(errors).mean()
    return {"rmse": rmse, "mae": mae, "seconds": time.time() - started}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.prediction", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("methods", nargs="+", help=f"Ours, or {', '.join(PEERS)}")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--known-books", action="store_true", help="Only those with a book row")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "bookrec.settings"
    django.setup()
    from recommender.studies.rating_files import read_ratings

    with options.file.open("rb") as file:
        ratings = read_ratings([(options.file.name, file)], {}).ratings
    if options.known_books:
        ratings = ratings.where(np.array(list(map(bool, ratings.facts.titles)))[ratings.items])
    ours = [name for name in options.methods if name not in PEERS]
    rows = []
    for seed in range(options.seeds):
        plan = Plan(ours, seed=seed)
        rows += compare(ratings, plan, lambda activity, share: None)
        [hidden] = plan.splits(len(ratings.values))
        for name in PEERS.keys() & options.methods:
            rows.append(
                {"method": name} | measure_peer(name, *map(ratings.where, (~hidden, hidden)))
            )
    print(pd.DataFrame(rows).groupby("method", sort=False).mean().round(4).to_string())


if __name__ == "__main__":
    main()
