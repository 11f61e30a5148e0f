"""TF-IDF vectors of what the catalog says about each book."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from recommender.engine.arrays import Ints, SparseRows, rank_within
from recommender.engine.facts import Facts
from recommender.engine.similar.vocabulary import Vocabulary

# A common word lists only its best books, which bounds the cost of a look-up.
BOOKS_PER_TERM = 400
WORD_OPTIONS = {"stop_words": "english", "strip_accents": "unicode", "sublinear_tf": True}


class ContentIndex(NamedTuple):
    terms_of_book: SparseRows
    books_of_term: SparseRows
    # The first term of each field, in the order of CONTENT_FIELDS.
    field_starts: Ints
    description_vocabulary: Vocabulary


def content_vectors(facts: Facts) -> tuple[Any, Ints, Vocabulary]:
    """A sparse row of length 1 for each book, each field's first term, and the descriptions'."""
    descriptions, vocabulary = _tfidf_and_terms(facts.descriptions, WORD_OPTIONS)
    labels = {"tokenizer": _labels, "token_pattern": None}
    fields = [
        0.8 * _one_hot(facts.authors),
        0.7 * _one_hot(facts.series),
        0.8 * tfidf(facts.titles, WORD_OPTIONS),
        0.8 * tfidf(facts.subjects, labels),
        0.6 * descriptions,
    ]
    vectors = sp.hstack(fields, format="csr", dtype=np.float32)
    if all(vectors.shape):
        vectors = normalize(vectors, copy=False)
    return vectors, np.cumsum([0, *(field.shape[1] for field in fields[:-1])]), vocabulary


def index_content(facts: Facts, readers: Ints) -> ContentIndex:
    vectors, starts, vocabulary = content_vectors(facts)
    postings = best_books_by_term(vectors, readers)
    return ContentIndex(SparseRows.of(vectors), postings, starts, vocabulary)


def best_books_by_term(vectors: Any, readers: Ints) -> SparseRows:
    entries = vectors.tocoo()
    order = np.argsort(-entries.data * np.log(2 + readers[entries.row]), kind="stable")
    best = order[rank_within(entries.col[order]) < BOOKS_PER_TERM]
    postings = sp.csr_array(
        (entries.data[best], (entries.col[best], entries.row[best])), vectors.shape[::-1]
    )
    return SparseRows.of(postings)


def _labels(text: str) -> list[str]:
    return [label.strip() for label in text.split(";") if label.strip()]


def _one_hot(groups: Ints) -> Any:
    books = np.flatnonzero(groups >= 0)
    shape = (len(groups), int(groups.max(initial=-1)) + 1)
    return sp.csr_array((np.ones(len(books), np.float32), (books, groups[books])), shape)


def tfidf(texts: Sequence[str], options: dict[str, Any]) -> Any:
    return _tfidf_and_terms(texts, options)[0]


def _tfidf_and_terms(texts: Sequence[str], options: dict[str, Any]) -> tuple[Any, Vocabulary]:
    present = np.flatnonzero([bool(text) for text in texts])
    vectorizer = TfidfVectorizer(dtype=np.float32, **options)
    try:
        vectors = vectorizer.fit_transform(texts[at] for at in present.tolist()).tocoo()
    except ValueError:
        # Not one usable word.
        return sp.csr_array((len(texts), 0), dtype=np.float32), Vocabulary()
    shape = (len(texts), vectors.shape[1])
    matrix = sp.csr_array((vectors.data, (present[vectors.row], vectors.col)), shape)
    return matrix, Vocabulary.of(vectorizer.get_feature_names_out(), vectorizer.idf_)
