"""The score that a reader would probably give a book."""

import numpy as np

from catalog.books.models import Book
from catalog.readers.models import Reader
from recommender.engine.predict.hybrid import predict_ratings
from recommender.engine.predict.taste import UserRatings
from recommender.serving.personal_build import PersonalBuild

FEWEST_OWN_SCORES, FEWEST_BOOK_SCORES = 5, 5
# Bounds the cost of a request. The latest are used, and all by the book's author.
MOST_SCORES = 500


def predicted_score(reader: Reader, book: Book) -> float | None:
    """From 1 to 10. None for a book that they have scored, and where the evidence is thin."""
    build = PersonalBuild.serving()
    if build is None or "predictor.items" not in build.arrays:
        return None
    wanted, profile = build.known([book.id]), build.profile_of(reader)
    is_scored, authors = profile.scores > 0, build.arrays["authors"]
    if not len(wanted) or is_scored.sum() < FEWEST_OWN_SCORES or wanted in profile.books[is_scored]:
        return None
    by_author = (authors[profile.books] == authors[wanted]) & (authors[wanted] >= 0)
    has_scores = build.arrays["predictor.counts"][wanted[0]] >= FEWEST_BOOK_SCORES
    if not has_scores and not (by_author & is_scored).any():
        return None
    kept = by_author | (np.cumsum(is_scored) <= MOST_SCORES)
    scored, unscored = kept & is_scored, profile.books[kept & ~is_scored]
    one = np.zeros(len(kept) + 1, np.int64)
    known = UserRatings(
        one[: scored.sum()],
        profile.books[scored],
        profile.scores[scored].astype(np.float64),
        (one[: len(unscored)], unscored),
        user_count=1,
    )
    return float(predict_ratings(build.predictor, known, (one[:1], wanted))[0])
