"""How large a model to train, and how much memory that takes."""

from typing import NamedTuple

import numpy as np

from recommender.engine.votes import Votes

# Each fold hides another fifth of the training readers' books.
FOLDS = 5
# With dates, the folds stop at so many different days instead.
CUTS = 8


class Size(NamedTuple):
    # How many lists the ranker learns from, at most. With none there is no ranker or predictor.
    lists: int
    # How many of the most-read books take part in these two signals.
    ease_books: int
    svd_books: int
    # Whether several parts are fitted at once, which is faster and gives the same model.
    is_parallel: bool = False


# Largest first. Builds store a position in this list.
SIZES = [
    Size(lists=45_000, ease_books=7000, svd_books=30_000, is_parallel=True),
    Size(lists=45_000, ease_books=7000, svd_books=30_000),
    Size(lists=15_000, ease_books=5000, svd_books=20_000),
    Size(lists=5000, ease_books=3000, svd_books=10_000),
    Size(lists=0, ease_books=0, svd_books=0),
]
FULL = SIZES[0]
# Above this peak, the time that working in parallel saves is not worth its memory.
MOST_IN_PARALLEL_MB = 1800


def largest_within(megabytes: float, votes: Votes) -> int:
    """The position of the first size that should fit, or else of the last one with a ranker.

    The estimate is rough, so only a training that has really run out of memory gives the ranker up.
    """
    for position, size in enumerate(SIZES[:-2]):
        limit = min(megabytes, MOST_IN_PARALLEL_MB) if size.is_parallel else megabytes
        if peak_megabytes(size, votes) <= limit:
            return position
    return len(SIZES) - 2


def peak_megabytes(size: Size, votes: Votes) -> float:
    """Of the whole process. The factors are rough, from profiles of Book-Crossing."""
    book_count = votes.shape[1]
    lengths = np.bincount(votes.readers)
    folds = CUTS if votes.has_dates else FOLDS
    lists = min(size.lists, int(np.minimum(lengths[lengths > 1], folds).sum()))
    libraries = 280
    data = 1.8e-3 * book_count + 2.5e-4 * len(votes.books)
    ease = 5e-6 * min(size.ease_books, book_count) ** 2
    overlap = 0.8 * data if size.is_parallel else 0
    return libraries + data + ease + 0.0105 * lists + overlap
