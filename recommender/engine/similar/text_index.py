"""The arrays by which `text_matches.py` compares books: subjects, topics and meanings.

A book's topics come from the words of this catalog's descriptions, by latent semantic analysis.
Its meaning comes from the text model, if the site has one.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, SparseRows
from recommender.engine.facts import Facts, Form
from recommender.engine.similar.content import WORD_OPTIONS, best_books_by_term, tfidf
from recommender.engine.similar.text_matches import subjects_length
from recommender.engine.similar.text_vectors import quantised, unit_rows
from recommender.engine.similar.vocabulary import Vocabulary

# Few dimensions keep what kind of book it is, and lose names and turns of phrase.
TOPICS, MEANINGS = 24, 48
# Fewer descriptions than this have too few words in common to show any topics.
FEWEST_DESCRIBED = 300
# The dimensions are chosen on at most so many rows, and applied to so many at a time.
SAMPLE = 10_000
# These bound the cost of the topics. Later sentences are mostly praise.
BLURB_LENGTH, MOST_WORDS = 1000, 50_000
# One blurb tells the plot. All of an author's blurbs tell what it is like to read them.
AUTHOR_WEIGHT = 3
SUBJECT_WEIGHT = 0.25
# As if there were so many more books at the origin, lest a tiny catalog's mean be all they share.
CENTRE_SHRINKAGE = 10


def index_text(facts: Facts, readers: Ints) -> Arrays:
    count = len(facts.authors)
    subjects, is_shared, vocabulary = _subjects(facts)
    is_described = np.array([bool(text) for text in facts.descriptions], bool)
    forms = _forms(facts)
    # An author's essays say little of their novels.
    voices = np.where(
        facts.authors >= 0,
        facts.authors.astype(np.int64) * len(Form) + forms,
        -1 - np.arange(count),
    )
    arrays = {
        "text.forms": forms,
        "text.pages": facts.pages if len(facts.pages) else np.zeros(count, np.int16),
        "text.is_described": is_described,
        **SparseRows.of(subjects).named("text.subjects"),
        **best_books_by_term(subjects, readers).named("text.books_of_subject"),
        **vocabulary.named("subject_vocabulary"),
    }
    books = np.flatnonzero(is_described)
    if len(books) >= FEWEST_DESCRIBED:
        words = sp.hstack(
            [_words(facts, books), SUBJECT_WEIGHT * subjects[books][:, is_shared]], "csr"
        )
        arrays["text.topics"] = _finished(_topics(words, voices[books]), books, voices)
    read = facts.text_vectors
    if len(read.books):
        arrays["text.meanings"] = _finished(_meanings(read.table, read.rows), read.books, voices)
    return arrays


def _forms(facts: Facts) -> Ints:
    """A book whose subjects do not tell takes the form of most of its author's books."""
    if not facts.forms.any():
        return np.zeros(len(facts.authors), np.int8)
    # The last row is for books without an author, and stays empty.
    counts = np.zeros((facts.authors.max() + 2, len(Form)), np.int32)
    is_known = (facts.authors >= 0) & (facts.forms != Form.UNKNOWN)
    np.add.at(counts, (facts.authors[is_known], facts.forms[is_known]), 1)
    usual = counts.argmax(axis=1)[facts.authors]
    return np.where(facts.forms == Form.UNKNOWN, usual, facts.forms).astype(np.int8)


def _subjects(facts: Facts) -> tuple[Any, Bools, Vocabulary]:
    """Each term weighs by its rarity, and a row of common ones stays far short of length 1.

    Also tells which terms two books share. The others can only match a book that comes later.
    """
    count = len(facts.authors)
    if not any(facts.subject_terms):
        return sp.csr_array((count, 0), dtype=np.float32), np.zeros(0, bool), Vocabulary()
    counter = CountVectorizer(analyzer=tuple, dtype=np.float32)
    terms = sp.csr_array(counter.fit_transform(facts.subject_terms))
    holders = terms.sum(axis=0)
    rarities = np.log((count + 1) / holders)
    terms.data *= rarities[terms.indices]
    lengths = subjects_length(terms.power(2) @ (holders > 1), count)
    terms.data /= np.repeat(lengths, np.diff(terms.indptr))
    vocabulary = Vocabulary.of(counter.get_feature_names_out(), rarities)
    return terms.sorted_indices(), holders > 1, vocabulary


def _words(facts: Facts, books: Ints) -> Any:
    """Of these books' titles and descriptions, without those that only one of them has."""
    texts = [f"{facts.titles[at]} {facts.descriptions[at][:BLURB_LENGTH]}" for at in books.tolist()]
    return tfidf(texts, WORD_OPTIONS | {"min_df": 2, "max_features": MOST_WORDS})


def _topics(words: Any, voices: Ints) -> Floats:
    """Taken between authors, or each long series would be a topic."""
    if not words.nnz:
        return np.zeros((len(voices), 1), np.float32)
    wrote = _membership(voices)
    weights = sp.diags_array(wrote.sum(axis=1) ** 0.25)
    authors = _sample(weights @ normalize(wrote @ words))
    axes = randomized_svd(authors, TOPICS, n_iter=4, random_state=0)[2]
    return unit_rows(words @ axes.T)


def _meanings(table: Ints, rows: Ints) -> Floats:
    """The text model's vectors, along the axes in which this catalog varies most."""
    sample = unit_rows(table[_sample(rows)])
    centred = sample - _centre(sample)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, -MEANINGS:]
    parts = (rows[start : start + SAMPLE] for start in range(0, len(rows), SAMPLE))
    return np.concatenate([unit_rows(table[part]) @ axes for part in parts])


def _finished(vectors: Floats, books: Ints, voices: Ints) -> Ints:
    """A row for every book: centred and drawn towards its author's, or zeros if it has none."""
    vectors = unit_rows(vectors - _centre(vectors)) * vectors.any(axis=1, keepdims=True)
    wrote = _membership(voices[books])
    means = (wrote @ vectors) / wrote.sum(axis=1)[:, None]
    vectors += AUTHOR_WEIGHT * (wrote.T @ means)
    rows = np.zeros((len(voices), vectors.shape[1]), np.int8)
    rows[books] = quantised(vectors)
    return rows


def _centre(vectors: Floats) -> Floats:
    return np.asarray(vectors.sum(axis=0) / (len(vectors) + CENTRE_SHRINKAGE))


def _membership(groups: Ints) -> Any:
    """Shape (distinct groups, members)."""
    rows = np.unique(groups, return_inverse=True)[1]
    return sp.csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))))


def _sample(rows: Any) -> Any:
    return rows[:: -(-rows.shape[0] // SAMPLE)]
