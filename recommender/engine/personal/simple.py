"""Scoring that needs no training: for young sites, and until the ranker is ready."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import MOST_TITLES, Profile
from recommender.engine.votes import INTEREST

CANDIDATES = 300
CONTENT_WEIGHT = 0.05


def simple_scores(model: FittedModel, profile: Profile, excluded: Bools) -> tuple[Ints, Floats]:
    """Books near the reader's by cosine and by content, with scores on a logarithmic scale."""
    matrices, sources = model.matrices, profile.sources()
    books, interest = profile.books[sources], INTEREST[profile.scores[sources]]
    near, cosines = matrices["cosine"].weighted_sum(books, interest)
    terms_of_book, books_of_term = matrices["terms_of_book"], matrices["books_of_term"]
    terms, weights = terms_of_book.weighted_sum(books[:MOST_TITLES], interest[:MOST_TITLES])
    # The more books an author has, or a word, the less it says for each of them.
    book_counts = books_of_term.indptr[terms + 1] - books_of_term.indptr[terms]
    alike, matches = books_of_term.weighted_sum(terms, weights / book_counts**0.25)
    # Where few readers can be counted, a book's editions are the best sign of its fame.
    fame = model.arrays["popularity"][alike] + model.arrays["edition_counts"][alike].clip(min=1)
    matches *= CONTENT_WEIGHT * np.log(2 + fame) ** 2
    found, at = np.unique(np.concatenate([near, alike]), return_inverse=True)
    scores = np.bincount(at, np.concatenate([cosines, matches]), len(found)) * ~excluded[found]
    best = np.argsort(-scores, kind="stable")[: min(CANDIDATES, np.count_nonzero(scores))]
    return found[best], np.log(scores[best])
