"""What books like this need beside the cosine: factors, and the authors who share readers."""

import re

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Ints, SparseRows, sum_by
from recommender.engine.audiences import infer_audiences
from recommender.engine.authors import number_authors, votes_by_author
from recommender.engine.facts import Facts
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes
from recommender.engine.similar.factors import NEAREST, fit_factors
from recommender.engine.votes import Votes

BOOK_FACTORS, AUTHOR_FACTORS = 32, 48
# So many of a similar author's books are candidates, the most read.
BOOKS_PER_AUTHOR = 12
# The digits that start an ISBN-10 and tell its language area or country.
ISBN_GROUP = re.compile(r"(?=[0-9]{9}[0-9X]$)([0-57]|..)")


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
    described = sum(map(any, zip(facts.subjects, facts.descriptions, strict=True)))
    return {
        "author_numbers": authors,
        "audiences": infer_audiences(facts, authors),
        "language_areas": _language_areas(facts),
        "is_mostly_described": np.array(2 * described > len(authors)),
        "book_factors": fit_factors(cosine, BOOK_FACTORS),
        "author_factors": fit_factors(author_cosine, AUTHOR_FACTORS),
        "author_reads": sum_by(authors, readers, author_cosine.row_count).astype(np.int32),
        **_mutual(author_cosine).named("author_cosine"),
        **most_read.named("most_read_of_author"),
    }


def _mutual(neighbours: SparseRows) -> SparseRows:
    """Halve each link that is not returned: a famous author is near everybody."""
    shape = neighbours.row_count, neighbours.row_count
    links = sp.csr_array((neighbours.data, neighbours.indices, neighbours.indptr), shape, copy=True)
    return SparseRows.of((links + links.minimum(links.T)) / 2)


def _language_areas(facts: Facts) -> Ints:
    """The lowest group among each book's ISBNs, or 0. English has two, which are both 1 here."""
    found = map(ISBN_GROUP.match, facts.editions.codes)
    groups = np.array([max(int(each[1]), 1) if each else 0 for each in found], np.int8)
    order = np.argsort(-groups)[: np.count_nonzero(groups)]
    areas = np.zeros(len(facts.authors), np.int8)
    areas[facts.editions.books[order]] = groups[order]
    return areas
