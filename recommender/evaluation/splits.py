import numpy as np

from recommender.engine.arrays import Bools
from recommender.engine.votes import Votes

MOST_READERS, FEWEST_BOOKS, HIDDEN_SHARE = 5000, 5, 0.2


def hide_books(votes: Votes, seed: int) -> Bools:
    """For each vote, whether it is hidden: a fifth of those of a sample of the readers."""
    rng = np.random.default_rng(seed)
    lengths = np.bincount(votes.readers, minlength=votes.shape[0])
    chosen = rng.permutation(np.flatnonzero(lengths >= FEWEST_BOOKS))[:MOST_READERS]
    return np.isin(votes.readers, chosen) & (rng.random(len(votes.readers)) < HIDDEN_SHARE)
