"""Authors in the place of books."""

import numpy as np

from recommender.engine.arrays import Floats, Ints, sum_by
from recommender.engine.votes import COHORT_COUNT, Votes


def number_authors(authors: Ints) -> Ints:
    """Each book that has no author gets a number of its own."""
    is_unknown = authors < 0
    spare_numbers = authors.max(initial=-1) + np.cumsum(is_unknown)
    return np.where(is_unknown, spare_numbers, authors).astype(np.int64)


def votes_by_author(votes: Votes, authors: Ints) -> tuple[Votes, Ints, Floats]:
    """An author vote stands for all that one reader has read by one author.

    Gives those, which of them each book's vote is part of, and the interest that each shows.
    """
    author_count = int(authors.max(initial=0)) + 1
    voters = votes.readers.astype(np.int64) * COHORT_COUNT + votes.cohorts
    keys, key_of_vote = np.unique(voters * author_count + authors[votes.books], return_inverse=True)
    author_votes = Votes(
        readers=keys // author_count // COHORT_COUNT,
        books=keys % author_count,
        scores=np.zeros(len(keys), np.int8),
        cohorts=keys // author_count % COHORT_COUNT,
        shape=(votes.shape[0], author_count),
    )
    return author_votes, key_of_vote, np.sqrt(sum_by(key_of_vote, votes.interest, 0))
