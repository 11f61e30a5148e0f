"""What each book is about and who made it, as TF-IDF terms in several fields."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from recommender.engine.arrays import Ints
from recommender.engine.facts import Facts

# "words" are those of the title and the subjects together. A title's "opening" often names a
# series that the catalog does not.
FIELDS = ("subjects", "author", "publisher", "words", "title", "opening")
# Cutting words short joins most of their inflections, whatever the language.
STEM_LENGTH = 6


class Topics(NamedTuple):
    # A SciPy matrix of books by terms. A book's terms in one field have a length of 1 together.
    vectors: Any
    # Each term's position in FIELDS.
    fields: Ints

    def only(self, *names: str) -> Any:
        return self.vectors[:, np.isin(self.fields, [FIELDS.index(name) for name in names])]


def index_topics(facts: Facts) -> Topics:
    """A catalog with few subjects gets no terms, since other signals cover titles and authors."""
    import scipy.sparse as sp
    from sklearn.feature_extraction.text import strip_accents_unicode

    def words(text: str) -> list[str]:
        return re.findall(r"\w+", strip_accents_unicode(text.casefold()))

    def stems(text: str) -> list[str]:
        return [word[:STEM_LENGTH] for word in words(text) if len(word) > 2]

    titles = facts.titles
    if sum(map(bool, facts.subject_terms)) <= len(titles) / 10:
        return Topics(sp.csr_array((len(titles), 0), dtype=np.float32), np.zeros(0, np.int8))
    publishers: list[list[int]] = [[] for _ in titles]
    for book, publisher in zip(facts.editions.books, facts.editions.publishers, strict=True):
        if publisher >= 0:
            publishers[book].append(publisher)
    terms: dict[str, Iterable[Iterable[Any]]] = {
        "subjects": facts.subject_terms,
        "author": ([author] if author >= 0 else [] for author in facts.authors.tolist()),
        "publisher": publishers,
        "words": (stems(" ".join(texts)) for texts in zip(titles, facts.subjects, strict=True)),
        "title": map(stems, titles),
        "opening": ([" ".join(title[:end]) for end in (2, 3, 4)] for title in map(words, titles)),
    }
    blocks = [_tfidf(terms[field]) for field in FIELDS]
    fields = np.repeat(np.arange(len(FIELDS)), [block.shape[1] for block in blocks])
    return Topics(sp.hstack(blocks, format="csr"), fields.astype(np.int8))


def _tfidf(terms_by_book: Iterable[Iterable[Any]]) -> Any:
    """A term that only one book has links none, and is left out."""
    import scipy.sparse as sp
    from sklearn.feature_extraction import DictVectorizer

    rows = (dict.fromkeys(filter(None, map(str, terms)), 1) for terms in terms_by_book)
    matrix = sp.csr_array(DictVectorizer(dtype=np.float32).fit_transform(rows))
    counts = matrix.sum(axis=0)
    matrix = matrix[:, counts > 1].multiply(1 + np.log(matrix.shape[0] / counts[counts > 1]))
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return sp.csr_array(matrix.multiply(1 / np.maximum(lengths, 1e-9)[:, None]), dtype=np.float32)
