"""Books like one that the build lacks: it is newer, or a reader added it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Floats, Ints, SparseRows
from recommender.engine.audiences import ADULTS, UNKNOWN
from recommender.engine.facts import CONTENT_FIELDS, Form
from recommender.engine.similar import text_matches
from recommender.engine.similar.by_readers import ReadAlikes, neighbours_by_readers
from recommender.engine.similar.lists import Alike, combine
from recommender.engine.similar.text_matches import AUTHOR, DESCRIPTION, SERIES, SUBJECTS, Matches
from recommender.engine.similar.text_vectors import largest
from recommender.engine.similar.vocabulary import Vocabulary

CANDIDATES = 200
# So many of its closest matches stand in for the book, and speak for the books that are like them.
STAND_INS = 5


class NewBook(NamedTuple):
    # The build's books by its author, and those among them that are in its series.
    by_author: Ints
    in_series: Ints
    subject_terms: Sequence[str]
    # Of its description.
    words: Sequence[str]
    form: Form
    # 0 if unknown.
    pages: int
    # As the catalog states it.
    audience: int


def books_like_new(arrays: Arrays, new: NewBook) -> Alike:
    read = _by_authors_readers(arrays, new)
    found = {SUBJECTS: _by_subjects(arrays, new), DESCRIPTION: _by_words(arrays, new)}
    proposals = [largest(*each, CANDIDATES) for each in found.values()]
    books = np.unique(np.concatenate([new.by_author, read.books, *proposals]))
    evidence = np.zeros((len(books), len(CONTENT_FIELDS)))
    evidence[:, AUTHOR] = text_matches.SAME_AUTHOR * np.isin(books, new.by_author)
    evidence[:, SERIES] = text_matches.SAME_SERIES * np.isin(books, new.in_series)
    for field, (others, matches) in found.items():
        evidence[np.isin(books, others), field] = matches[np.isin(others, books)].clip(max=1)
    bases = evidence.argmax(axis=1)
    for field in (AUTHOR, SERIES):
        bases[evidence[:, field] > 0] = field

    strengths = 1 - (1 - evidence).prod(axis=1)
    if new.words:
        # Two blurbs share few words, but the build knows which of its own books are alike.
        support = _like_the_best(arrays, books, strengths + evidence[:, DESCRIPTION])
        strengths += (1 - strengths) * support * (evidence[:, DESCRIPTION] > 0)
    strengths *= text_matches.fitness(arrays, new.form, new.pages, books)
    strengths = np.maximum(strengths, evidence[:, [AUTHOR, SERIES]].max(axis=1))
    return combine(arrays, read, Matches(books, strengths, bases), infer_audience(arrays, new))


def infer_audience(arrays: Arrays, new: NewBook) -> int:
    """As `infer_audiences` would find it."""
    if new.audience != UNKNOWN:
        return new.audience
    if len(new.by_author):
        return int(np.bincount(arrays["audiences"][new.by_author]).argmax())
    return ADULTS if new.subject_terms else UNKNOWN


def _by_authors_readers(arrays: Arrays, new: NewBook) -> ReadAlikes:
    """Those of its series' most read book, or else its author's. Nobody has read this one."""
    own = new.in_series if len(new.in_series) else new.by_author
    if not len(own):
        return ReadAlikes(own, np.zeros(0), np.zeros(0, bool))
    read = neighbours_by_readers(arrays, int(own[arrays["readers"][own].argmax()]))
    return read._replace(share_readers=np.zeros(len(read.books), bool))


def _by_subjects(arrays: Arrays, new: NewBook) -> tuple[Ints, Floats]:
    terms, weights = Vocabulary.load(arrays, "subject_vocabulary").find(new.subject_terms)
    length = text_matches.subjects_length(weights @ weights, len(arrays["authors"]))
    return SparseRows.load(arrays, "text.books_of_subject").weighted_sum(terms, weights / length)


def _by_words(arrays: Arrays, new: NewBook) -> tuple[Ints, Floats]:
    terms, weights = Vocabulary.load(arrays, "description_vocabulary").find(new.words)
    terms = terms + arrays["field_starts"][DESCRIPTION]
    unit = weights / np.linalg.norm(weights)
    return SparseRows.load(arrays, "books_of_term").weighted_sum(terms, unit)


def _like_the_best(arrays: Arrays, books: Ints, scores: Floats) -> Floats:
    """For each book, its mean match with the stand-ins. Being one of them counts for nothing."""
    total = np.zeros(len(books))
    for best in largest(books, scores, STAND_INS).tolist():
        total += text_matches.match_content(arrays, best, books).strengths * (books != best)
    return total / STAND_INS
