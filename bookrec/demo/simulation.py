"""Readers with coherent tastes, drawn from a seed."""

import numpy as np
import pandas as pd

READERS = 900
SEED = 1


def simulate_ratings(books: pd.DataFrame, seed: int = SEED) -> pd.DataFrame:
    """Columns `reader` and `book` (positions), and `score`, which is 0 for read, not scored.

    A reader favours a few subjects that go together, a period and a handful of authors, reads
    popular books more often, and takes a series in order.
    """
    rng = np.random.default_rng(seed)
    subjects = books.Subjects.str.get_dummies("; ")
    is_main = (
        books.Subjects.str.split("; ").str[0].to_numpy()[:, None] == subjects.columns.to_numpy()
    )
    about = (subjects.to_numpy() + is_main) / 2
    related = about.T @ about + 0.3
    related /= related.sum(axis=1, keepdims=True)
    authors = pd.factorize(books.Author)[0]
    popularity = books.Popularity.to_numpy(float)
    age = books.Year.rank(pct=True).to_numpy() - 0.5
    quality = rng.normal(0, 0.2, authors.max() + 1)[authors] + 0.25 * (popularity - 3) - 0.6 * age
    series = [group.sort_values("Volume").index for _, group in books.groupby("Series")]

    ratings = []
    for reader in range(READERS):
        first = rng.choice(len(related), p=about.sum(axis=0) / about.sum())
        taste = np.zeros(len(related))
        taste[rng.choice(len(related), 2, replace=False, p=related[first])] = 0.55
        taste[first] = 1
        fit = np.minimum(about @ taste, 1.2) + rng.normal(0, 0.5) * age
        fit += rng.normal(0, 0.22, authors.max() + 1)[authors]
        wanted = np.clip(rng.lognormal(3.1, 0.6), 5, 120)
        appeal = 3.6 * fit + 0.55 * popularity + rng.gumbel(size=len(books))
        is_read = appeal >= np.sort(appeal)[-int(wanted)]
        for volumes in series:
            is_read[volumes] = np.arange(len(volumes)) < is_read[volumes].sum()
        scores = 6.3 + rng.normal(0, 0.5) + 2 * fit + quality + rng.normal(0, 1, len(books))
        scores = np.clip(scores.round(), 1, 10) * (rng.random(len(books)) > 0.12)
        ratings += [(reader, book, int(scores[book])) for book in np.flatnonzero(is_read)]
    return pd.DataFrame(ratings, columns=["reader", "book", "score"])
