"""Adding what the site's background says to simple scoring."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints, sum_by
from recommender.engine.borrowed import Borrowed
from recommender.engine.personal.profile import Profile
from recommender.engine.votes import INTEREST

# Beside the site's own evidence for its best book. A neighbouring volume is as good as that.
ALIKE_WEIGHT, SERIES_WEIGHT = 0.3, 1.0
# In log odds: for a book that is just the reader's kind, and for each step in renown.
TASTE_WEIGHT, RENOWN_WEIGHT = 1.5, 0.25


def with_background(
    borrowed: Borrowed, profile: Profile, excluded: Bools, books: Ints, scores: Floats
) -> tuple[Ints, Floats]:
    """These books and those that the background adds, with scores on a logarithmic scale."""
    sources = profile.sources()
    own, interest = profile.books[sources], INTEREST[profile.scores[sources]]
    alike, likeness = borrowed.alike(own, interest)
    volumes, nearness = borrowed.series.weighted_sum(own, interest)
    lent = np.concatenate([ALIKE_WEIGHT * likeness, SERIES_WEIGHT * nearness])
    evidence = np.concatenate([np.exp(scores - scores.max(initial=-np.inf)), lent])
    found, at = np.unique(np.concatenate([books, alike, volumes]), return_inverse=True)
    totals = sum_by(at, evidence, len(found))
    found, totals = found[~excluded[found]], totals[~excluded[found]]
    taste = borrowed.taste(own, interest, found)
    return found, np.log(totals) + TASTE_WEIGHT * taste + RENOWN_WEIGHT * borrowed.renown[found]
