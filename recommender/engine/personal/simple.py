"""Scoring that needs no training: for young sites, and until the ranker is ready."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import MOST_TITLES, Profile
from recommender.engine.votes import INTEREST

CANDIDATES = 300
CONTENT_WEIGHT = 0.06


def simple_scores(model: FittedModel, profile: Profile, excluded: Bools) -> tuple[Ints, Floats]:
    """Books near the reader's by cosine and by content, with scores on a logarithmic scale."""
    matrices, sources = model.matrices, profile.sources()
    books, interest = profile.books[sources], INTEREST[profile.scores[sources]]
    near, cosines = matrices["cosine"].weighted_sum(books, interest)
    terms = matrices["terms_of_book"].weighted_sum(books[:MOST_TITLES], interest[:MOST_TITLES])
    alike, matches = matrices["books_of_term"].weighted_sum(*terms)
    matches *= CONTENT_WEIGHT * np.log(2 + model.arrays["popularity"][alike]) / np.sqrt(len(books))
    found, at = np.unique(np.concatenate([near, alike]), return_inverse=True)
    scores = np.bincount(at, np.concatenate([cosines, matches]), len(found)) * ~excluded[found]
    best = np.argsort(-scores, kind="stable")[: min(CANDIDATES, np.count_nonzero(scores))]
    return found[best], np.log(scores[best])
