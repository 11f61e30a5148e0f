"""NDCG@10 of "books from the people you follow" on real follow graphs, with a fifth hidden."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from recommender.engine import social
from recommender.engine.arrays import Floats, Ints
from recommender.engine.similar.cosine import CosineOptions, cosine_neighbours
from recommender.engine.votes import INTEREST, LIKED
from recommender.evaluation.metrics import TOP, ndcg

COLUMNS = ["reader", "item", "score"]


def ciaodvd(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    ratings = pd.read_csv(folder / "movie-ratings.txt", header=None)[[0, 1, 4]].set_axis(
        COLUMNS, axis=1
    )
    ratings = ratings.assign(score=2 * ratings.score).groupby(COLUMNS[:2], as_index=False).max()
    return ratings, pd.read_csv(folder / "trusts.txt", header=None)


def lastfm(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Listening counts are not scores, so each is "read, not scored"."""
    listens = pd.read_csv(folder / "user_artists.dat", sep="\t").set_axis(COLUMNS, axis=1)
    return listens.assign(score=0), pd.read_csv(folder / "user_friends.dat", sep="\t")


def measure(ratings: pd.DataFrame, follows: pd.DataFrame, seed: int) -> dict[str, float]:
    is_hidden = np.random.default_rng(seed).random(len(ratings)) < 0.2
    train, hidden = ratings[~is_hidden], ratings[is_hidden]
    wanted = hidden[(hidden.score >= LIKED) | (hidden.score == 0)].groupby("reader").item.unique()
    rows = {reader: each.to_numpy() for reader, each in train.groupby("reader")}
    readers = np.bincount(train.item, minlength=ratings.item.max() + 1)
    entries = INTEREST[train.score], (train.reader.to_numpy(), train.item.to_numpy())
    matrix = sp.csr_array(entries, (ratings.reader.max() + 1, len(readers)))
    cosine = cosine_neighbours(matrix, CosineOptions())
    followed = follows.groupby(follows.columns[0])[follows.columns[1]].unique()
    results = defaultdict(list)
    for reader in wanted.index.intersection(followed.index):
        others = np.array(
            sorted(each for each in followed[reader] if each in rows and each != reader)
        )
        if reader not in rows or not len(others):
            continue
        own = social.ScoreTable.of(rows[reader])
        theirs = social.ScoreTable.of(np.concatenate([rows[each] for each in others]))
        close = social.closeness(
            own, theirs, others, np.array([len(rows[each]) for each in others])
        )
        items, interest = social.weighted_interest(theirs, others, close)
        near = social.affinity(cosine, own.columns, own.scores, items)
        counts = np.bincount(theirs.columns)[items]
        lists: dict[str, tuple[Ints, Floats]] = {
            "popularity": (np.arange(len(readers)), readers.astype(float)),
            # Ties go to the more popular, which makes the plain count as strong as it can be.
            "count": (items, counts + readers[items] / (readers.max() + 1)),
            "bookrec": (items, social.worth_offering(interest, readers[items], near)),
        }
        for name, (found, scores) in lists.items():
            best = found[np.argsort(-scores, kind="stable")[: TOP + len(own.columns)]]
            results[name].append(ndcg(best[~np.isin(best, own.columns)][:TOP], wanted[reader]))
    return {name: float(np.mean(values)) for name, values in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.following", description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds ciaodvd/ and lastfm/")
    parser.add_argument("seeds", type=int, nargs="+")
    options = parser.parse_args()
    for load in (ciaodvd, lastfm):
        data = load(options.data / load.__name__)
        mean = pd.DataFrame([measure(*data, seed) for seed in options.seeds]).mean()
        figures = ", ".join(f"{name} {value:.4f}" for name, value in mean.items())
        print(f"{load.__name__}: {figures}; {mean['bookrec'] / mean['popularity']:.2f}× popularity")


if __name__ == "__main__":
    main()
