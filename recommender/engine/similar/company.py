"""What books like this need beside the cosine: factors, and the authors who share readers."""

import numpy as np

from recommender.engine.arrays import Arrays, Ints, SparseRows
from recommender.engine.audiences import infer_audiences
from recommender.engine.authors import number_authors, votes_by_author
from recommender.engine.facts import Facts
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes
from recommender.engine.similar.factors import NEAREST, fit_factors
from recommender.engine.votes import Votes

BOOK_FACTORS, AUTHOR_FACTORS = 32, 48
# So many of a similar author's books are candidates, the most read.
BOOKS_PER_AUTHOR = 6


def index_company(
    facts: Facts, votes: Votes, cosine: SparseRows, readers: Ints, smallest_group: int
) -> Arrays:
    authors = number_authors(facts.authors)
    author_votes, _, interest = votes_by_author(votes, authors)
    options = CosineOptions(neighbours=NEAREST, min_hidden=smallest_group)
    author_cosine = neighbours_by_votes(author_votes, interest, options)
    read = np.setdiff1d(np.flatnonzero(readers), facts.withdrawn)
    size = author_cosine.row_count, BOOKS_PER_AUTHOR
    most_read = SparseRows.best_of(authors[read], read, readers[read] + 0.0, *size)
    return {
        "author_numbers": authors,
        "audiences": infer_audiences(facts, authors),
        "book_factors": fit_factors(cosine, BOOK_FACTORS),
        "author_factors": fit_factors(author_cosine, AUTHOR_FACTORS),
        **author_cosine.named("author_cosine"),
        **most_read.named("most_read_of_author"),
    }
