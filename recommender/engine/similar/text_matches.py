"""Which books are alike by what the catalog says of them, from a first stage's arrays."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Floats, Ints, SparseRows, positions, sum_by
from recommender.engine.facts import CONTENT_FIELDS

# A weaker match is not worth showing.
WEAKEST = 0.08


class Matches(NamedTuple):
    """Other books, as they compare with one book."""

    books: Ints
    # From 0 to 1, on one scale for every book.
    strengths: Floats
    # What each match chiefly rests on, as a position in CONTENT_FIELDS.
    bases: Ints


def neighbours_by_content(arrays: Arrays, book: int, most: int = 200) -> Matches:
    """Those that are worth showing, best first. The same author's books are among them."""
    terms, weights = SparseRows.load(arrays, "terms_of_book").row(book)
    others, sums = SparseRows.load(arrays, "books_of_term").weighted_sum(terms, weights)
    others = others[np.argsort(-sums, kind="stable")[: most + 1]]
    found = match_content(arrays, book, others[others != book])
    order = np.argsort(-found.strengths, kind="stable")[:most]
    order = order[found.strengths[order] >= WEAKEST]
    return Matches(*(column[order] for column in found))


def match_content(arrays: Arrays, book: int, others: Ints) -> Matches:
    """For these books, in this order, however weak the match. Compare with WEAKEST."""
    vectors, width = SparseRows.load(arrays, "terms_of_book"), len(CONTENT_FIELDS)
    own_terms, own_weights = vectors.row(book)
    order = np.argsort(own_terms)
    owners, terms, weights = vectors.gather(others)
    at = positions(own_terms[order], terms)
    shared = at >= 0
    fields = np.searchsorted(arrays["field_starts"], terms[shared], side="right") - 1
    products = weights[shared] * own_weights[order[at[shared]]]
    shares = sum_by(owners[shared] * width + fields, products, len(others) * width)
    shares = shares.reshape(-1, width)
    bases = shares.argmax(axis=1)
    for field in map(CONTENT_FIELDS.index, ("author", "series")):
        bases[shares[:, field] > 0] = field
    return Matches(others, shares.sum(axis=1), bases)
