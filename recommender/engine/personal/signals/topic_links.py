"""What else is read by those who read the reader's subjects and authors.

Few pairs of books in a library have three borrowers in common, but many pairs of subjects do.
Subjects and authors are both called labels here.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Bools, Ints, SparseRows, rank_within
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import NO_BOOKS
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows, dot_rows
from recommender.engine.votes import COHORT_COUNT, PUBLIC, Votes

LINKS_PER_LABEL = 100
# Lowers the links that have little evidence.
SHRINKAGE = 5
# These bound the cost: a reader's latest books count, and on a large site a sample of the readers.
MOST_BOOKS, MOST_PAIRS = 50, 20_000_000


class TopicLinks(Signal):
    name = "topic_links"
    scores = ("to_book", "to_book_recent", "to_book_largest", "to_labels", "to_labels_recent")
    features = ("label_reads", "label_reads_per_book")
    main_score = "to_book_recent"

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        vectors = data.topics.only("subjects", "author")
        if not vectors.nnz:
            return {}
        labels = (vectors > 0).astype(np.float32)
        votes = _sample(data.votes, labels)
        books = sp.eye_array(votes.shape[1], dtype=np.float32, format="csr")
        # How much a book's labels are read says something of a book that nobody has read yet.
        reads, sizes = labels.T @ data.shared["readers"], labels.sum(axis=0)
        by_label = np.log(np.column_stack([1 + reads, (1 + reads) / (SHRINKAGE + sizes)]))
        means = vectors @ by_label / np.maximum(vectors.sum(axis=1), 1e-9)[:, None]
        return {
            **SparseRows.of(vectors).named("topic_links.labels"),
            **_links(votes, labels, books, data.smallest_group).named("topic_links.to_books"),
            **_links(votes, labels, labels, data.smallest_group).named("topic_links.to_labels"),
            "topic_links.reads": means.astype(np.float16),
        }

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        self._is_fitted = "topic_links.reads" in model.arrays
        if not self._is_fitted:
            return
        to_books, to_labels = (
            model.matrices[f"topic_links.{name}"] for name in ("to_books", "to_labels")
        )
        weights = {
            "all": seeds.interest[:MOST_BOOKS],
            "recent": seeds.recent_interest[:MOST_BOOKS],
        }
        self._labels, label_count = model.matrices["topic_links.labels"], to_labels.row_count
        own = add_rows(self._labels, seeds.books[:MOST_BOOKS], weights, label_count)
        weights = {name: own.channel(name) for name in weights}
        self._linked_books = add_rows(to_books, own.columns, weights, model.book_count)
        self._linked_labels = add_rows(to_labels, own.columns, weights, label_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._linked_books.best("recent", 60, excluded) if self._is_fitted else NO_BOOKS

    def describe(self, candidates: Candidates) -> Columns:
        if not self._is_fitted:
            return dict.fromkeys((*self.scores, *self.features), 0.0)
        by_book = self._linked_books.at(candidates.books)
        by_labels = dot_rows(self._labels, candidates.books, self._linked_labels)
        reads = self.model.arrays["topic_links.reads"][candidates.books].T
        return {
            "to_book": by_book["all"],
            "to_book_recent": by_book["recent"],
            "to_book_largest": by_book["largest"],
            "to_labels": by_labels["all"],
            "to_labels_recent": by_labels["recent"],
            **dict(zip(self.features, reads, strict=True)),
        }


def _sample(votes: Votes, labels: Any) -> Votes:
    label_counts = np.diff(labels.indptr)
    votes = votes.where(label_counts[votes.books] > 0)
    order = np.argsort(-votes.days, kind="stable")
    is_latest = np.zeros(len(order), bool)
    is_latest[order] = rank_within(votes.readers[order]) < MOST_BOOKS
    votes = votes.where(is_latest)
    pairs = (np.bincount(votes.readers, label_counts[votes.books]) ** 2).sum()
    draws = np.random.default_rng(0).random(votes.shape[0])
    return votes.where((draws * pairs < MOST_PAIRS)[votes.readers])


def _links(votes: Votes, labels: Any, targets: Any, smallest_group: int) -> SparseRows:
    """The cosine of each label with its nearest targets. Both have a row for each book."""
    shared = sp.csr_array((labels.shape[1], targets.shape[1]), dtype=np.float32)
    for cohort in range(COHORT_COUNT):
        own = votes.where(votes.cohorts == cohort)
        (sources, lone_sources), (ends, lone_ends) = _holders(own, labels), _holders(own, targets)
        # A reader links two through different books, or a count would show who has several.
        counts = sources.T @ ends - lone_sources.T @ lone_ends
        if cohort != PUBLIC:
            counts.data[counts.data < smallest_group] = 0
        shared += counts
    shared.eliminate_zeros()
    pairs, readers = shared.tocoo(), np.bincount(votes.books, minlength=votes.shape[1])
    label_sizes, target_sizes = (SHRINKAGE + readers @ each for each in (labels, targets))
    cosines = pairs.data / np.sqrt(label_sizes[pairs.row] * target_sizes[pairs.col])
    return SparseRows.best_of(pairs.row, pairs.col, cosines, shared.shape[0], LINKS_PER_LABEL)


def _holders(votes: Votes, labels: Any) -> tuple[Any, Any]:
    """By reader, the labels that they have. By vote, those that its reader has by no other."""
    count = len(votes.books)
    entries = np.ones(count, np.float32), (votes.readers, np.arange(count))
    of_reader, of_vote = sp.csr_array(entries, (votes.shape[0], count)), labels[votes.books]
    held = of_reader @ of_vote
    return held.sign(), of_vote.multiply((held == 1)[votes.readers])
