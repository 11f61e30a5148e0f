"""Which books are alike by what the catalog says of them, from a first stage's arrays."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Floats, Ints, SparseRows, positions, sum_by
from recommender.engine.facts import CONTENT_FIELDS, Form
from recommender.engine.similar.text_vectors import cosines, largest, unit_rows

# A weaker match is not worth showing.
WEAKEST = 0.2
# What sharing an author or a series is worth by itself.
SAME_AUTHOR, SAME_SERIES = 0.3, 0.5
# Books that have nothing to do with each other reach this cosine by chance.
CHANCE = 0.2
# The part of the closeness that the text model gives, where both books have both vectors.
MEANING_SHARE = 2 / 3
# What is left of a match between a novel and nonfiction, say.
OTHER_FORM = 0.3
# From a picture book to a short novel. Beyond these, length says nothing of whom a book is for.
TELLING_PAGES = 32, 160
# What subjects count for between two books whose descriptions say more.
BESIDE_DESCRIPTIONS = 0.25
AUTHOR, SERIES, TITLE, SUBJECTS, DESCRIPTION = range(len(CONTENT_FIELDS))


class Matches(NamedTuple):
    """Other books, as they compare with one book."""

    books: Ints
    # From 0 to 1, on one scale for every book.
    strengths: Floats
    # What each match chiefly rests on, as a position in CONTENT_FIELDS. It is never the title.
    bases: Ints


def neighbours_by_content(arrays: Arrays, book: int, most: int = 200) -> Matches:
    """Those that are worth showing, best first. The same author's books are among them."""
    proposals = [
        _sharing_terms(arrays, "terms_of_book", "books_of_term", book),
        _sharing_terms(arrays, "text.subjects", "text.books_of_subject", book),
    ]
    if (closeness := _closeness(arrays, book, slice(None))) is not None:
        near = np.flatnonzero(closeness > CHANCE)
        proposals.append((near, closeness[near]))
    others = np.unique(np.concatenate([largest(*each, most + 1) for each in proposals]))
    found = match_content(arrays, book, others[others != book])
    order = np.lexsort((-arrays["readers"][found.books], -found.strengths))[:most]
    order = order[found.strengths[order] >= WEAKEST]
    return Matches(found.books[order], found.strengths[order], found.bases[order])


def match_content(arrays: Arrays, book: int, others: Ints) -> Matches:
    """For these books, in this order, however weak the match. Compare with WEAKEST."""
    width = len(CONTENT_FIELDS)
    owners, terms, products = _shared(SparseRows.load(arrays, "terms_of_book"), book, others)
    fields = np.searchsorted(arrays["field_starts"], terms, side="right") - 1
    words = sum_by(owners * width + fields, products, len(others) * width).reshape(-1, width)
    owners, _, products = _shared(SparseRows.load(arrays, "text.subjects"), book, others)
    subjects = sum_by(owners, products, len(others))
    are_described = arrays["text.is_described"][others] & arrays["text.is_described"][book]

    evidence = np.zeros((len(others), width))
    evidence[:, AUTHOR] = SAME_AUTHOR * (words[:, AUTHOR] > 0)
    evidence[:, SERIES] = SAME_SERIES * (words[:, SERIES] > 0)
    evidence[:, SUBJECTS] = subjects * np.where(are_described, BESIDE_DESCRIPTIONS, 1)
    evidence[:, DESCRIPTION] = words[:, DESCRIPTION]
    if (closeness := _closeness(arrays, book, others)) is not None:
        close = np.maximum(closeness - CHANCE, 0) / (1 - CHANCE)
        evidence[:, DESCRIPTION] = _either(evidence[:, DESCRIPTION], close * are_described)
        # Without descriptions, the vectors can only strengthen a subject that is shared.
        bare = ~are_described & (subjects > 0)
        evidence[:, SUBJECTS] = _either(evidence[:, SUBJECTS], close * bare)
    # A word of the title may be chance, so it too only strengthens a match, for want of better.
    unlikeness = (1 - evidence.clip(0, 1)).prod(axis=1) ** (1 + words[:, TITLE] * ~are_described)

    bases = np.where(evidence[:, DESCRIPTION] > evidence[:, SUBJECTS], DESCRIPTION, SUBJECTS)
    for field in (AUTHOR, SERIES):
        bases[evidence[:, field] > 0] = field
    form, pages = arrays["text.forms"][book], arrays["text.pages"][book]
    strengths = (1 - unlikeness) * fitness(arrays, form, pages, others)
    return Matches(others, np.maximum(strengths, evidence[:, [AUTHOR, SERIES]].max(axis=1)), bases)


def fitness(arrays: Arrays, form: int, own_pages: int, others: Ints) -> Floats:
    """Less than 1 for another form, and for a picture book beside a book with chapters."""
    forms = arrays["text.forms"][others]
    is_other_form = (forms != form) & (forms != Form.UNKNOWN) & (form != Form.UNKNOWN)
    pages = arrays["text.pages"][others]
    ratios = pages.clip(*TELLING_PAGES) / np.clip(own_pages, *TELLING_PAGES)
    by_length = np.where((pages > 0) & (own_pages > 0), np.minimum(ratios, 1 / ratios), 1)
    return np.asarray(np.where(is_other_form, OTHER_FORM, 1) * np.sqrt(by_length))


def subjects_length(squares: Floats, book_count: int) -> Floats:
    """As if every book also had a subject of its own, which is half as rare as can be."""
    return np.asarray(np.sqrt(squares + (np.log(book_count + 1) / 2) ** 2))


def _closeness(arrays: Arrays, book: int, others: Ints | slice) -> Floats | None:
    """By topics and meanings, as far as each pair has them. None if this book has neither."""
    topics, meanings = (
        cosines(arrays[name][others], unit_rows(arrays[name][book]))
        if name in arrays and arrays[name][book].any()
        else None
        for name in ("text.topics", "text.meanings")
    )
    if topics is None:
        return meanings
    # Topics are few, so their cosines run high, and alone they are less to be trusted.
    alone: Floats = 0.9 * topics * np.abs(topics)
    if meanings is None:
        return alone
    both = MEANING_SHARE * meanings + (1 - MEANING_SHARE) * topics
    return np.asarray(np.select([meanings == 0, topics == 0], [alone, meanings], both))


def _sharing_terms(arrays: Arrays, by_book: str, by_term: str, book: int) -> tuple[Ints, Floats]:
    terms, weights = SparseRows.load(arrays, by_book).row(book)
    return SparseRows.load(arrays, by_term).weighted_sum(terms, weights)


def _shared(vectors: SparseRows, book: int, others: Ints) -> tuple[Ints, Ints, Floats]:
    """Each term that another book shares: its position in `others`, and the weights' product."""
    own_terms, own_weights = vectors.row(book)
    order = np.argsort(own_terms)
    owners, terms, weights = vectors.gather(others)
    at = positions(own_terms[order], terms)
    shared = at >= 0
    return owners[shared], terms[shared], weights[shared] * own_weights[order[at[shared]]]


def _either(one: Floats, other: Floats) -> Floats:
    """Two signs together, as the chances of two events combine."""
    return one + other - one * other
