"""What books have in common apart from readers: words, publishers, printings and languages."""

from itertools import pairwise
from typing import Any

import numba
import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Floats, Ints, SparseRows
from recommender.engine.facts import CONTENT_FIELDS, Editions
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.signals.interface import Candidates, Columns, Signal
from recommender.engine.personal.sums import add_rows, dot_fields

TEXT_FIELDS = ("series", "title", "subjects", "description")
# Longer starts of an ISBN mean a publisher, then an imprint, then one season's list.
ISBN_FIELDS = {"isbn_4": 4, "isbn_6": 6, "isbn_7": 7}
FIELDS = (*TEXT_FIELDS, "language", *ISBN_FIELDS, "publisher", "year", "publisher_and_year")


class SharedTags(Signal):
    name = "tags"
    # In each field: the match with all the reader's books, the same relative to the best
    # candidate's, and the best match with one of their books by the same author.
    features = tuple(
        f"{kind}.{field}" for kind in ("match", "relative", "same_author") for field in FIELDS
    )
    uses_votes = False

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        """A sparse row for each book, and each column's position in FIELDS."""
        book_count, editions = len(data.authors), data.facts.editions
        terms = SparseRows.load(data.first_stage, "terms_of_book")
        term_count = SparseRows.load(data.first_stage, "books_of_term").row_count
        texts = sp.csr_array((terms.data, terms.indices, terms.indptr), (book_count, term_count))
        spans = pairwise([*data.first_stage["field_starts"], term_count])
        by_field = {
            field: texts[:, start:end]
            for field, (start, end) in zip(CONTENT_FIELDS, spans, strict=True)
        }
        for field, labels in _edition_labels(editions).items():
            by_field[field] = _of_editions(editions.books, labels, book_count)
        blocks = [by_field[field] for field in FIELDS]
        fields = np.repeat(np.arange(len(FIELDS)), [block.shape[1] for block in blocks])
        tags = SparseRows.of(sp.hstack(blocks, format="csr").sorted_indices())
        return {**tags.named("tags.of_book"), "tags.fields": fields.astype(np.int8)}

    def describe(self, candidates: Candidates) -> Columns:
        tags, fields = self.model.matrices["tags.of_book"], self.model.arrays["tags.fields"]
        weights = {"share": self.seeds.interest / self.seeds.interest.sum()}
        taste = add_rows(tags, self.seeds.books, weights, len(fields))
        matches = dot_fields(tags, candidates.books, taste, fields, len(FIELDS)).T
        relative = matches / (matches.max(axis=1, keepdims=True) + 1e-9)
        spans = candidates.own_starts, candidates.own_ends
        same_author = _best_matches(candidates.books, spans, candidates.own_books, *tags, fields)
        columns = [*np.sqrt(matches), *relative, *np.sqrt(same_author)]
        return dict(zip(self.features, columns, strict=True))


def _edition_labels(editions: Editions) -> dict[str, Ints]:
    """By field, a number for each edition, or -1."""
    codes = np.array([code[3:] if len(code) == 13 else code for code in editions.codes], "U7")
    # An ISBN starts with its language or country. English has both 0 and 1, and Amazon's B.
    first = codes.astype("U1")
    languages = np.where(np.isin(first, ["8", "9"]), codes.astype("U2"), first)
    languages[np.isin(first, ["1", "B"])] = "0"
    texts = {field: codes.astype(f"U{length}") for field, length in ISBN_FIELDS.items()}
    texts["language"] = languages
    publishers, years = editions.publishers, np.where(editions.years > 0, editions.years, -1)
    has_both = (publishers >= 0) & (years > 0)
    return {
        **{field: np.unique(text, return_inverse=True)[1] for field, text in texts.items()},
        "publisher": publishers,
        "year": years,
        "publisher_and_year": np.where(has_both, publishers * 2000 + years // 2, -1),
    }


def _of_editions(books: Ints, labels: Ints, book_count: int) -> Any:
    """The share of each book's editions that have a label, with rarer labels weighing more."""
    books = books[labels >= 0]
    distinct, columns = np.unique(labels[labels >= 0], return_inverse=True)
    rarity = np.sqrt(np.log1p(book_count / (1 + np.bincount(columns))))
    values = rarity[columns] / np.bincount(books)[books]
    return sp.csr_array((values.astype(np.float32), (books, columns)), (book_count, len(distinct)))


@numba.njit(cache=True, nogil=True)
def _best_matches(
    books: Ints,
    spans: tuple[Ints, Ints],
    own_books: Ints,
    indptr: Ints,
    indices: Ints,
    data: Floats,
    fields: Ints,
) -> Floats:
    """Shape (fields, books)."""
    starts, ends = spans
    best = np.zeros((len(FIELDS), len(books)), np.float32)
    matches = np.zeros(len(FIELDS), np.float32)
    for k, book in enumerate(books):
        for own in own_books[starts[k] : ends[k]]:
            # Both rows of tags ascend, so one pass finds those that they share.
            matches[:] = 0
            ours, theirs = indptr[book], indptr[own]
            while ours < indptr[book + 1] and theirs < indptr[own + 1]:
                tag, other_tag = indices[ours], indices[theirs]
                if tag == other_tag:
                    matches[fields[tag]] += data[ours] * data[theirs]
                ours += tag <= other_tag
                theirs += other_tag <= tag
            for field, match in enumerate(matches):
                best[field, k] = max(best[field, k], match)
    return best
