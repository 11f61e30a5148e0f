"""What the public readers who share the reader's books have also read."""

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import Arrays, Bools, Ints, SparseRows, rank_within
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows, dot_rows
from recommender.engine.votes import Votes

NEAREST_READERS = 100
READERS_PER_BOOK = 1500


class Neighbours(Signal):
    name = "neighbours"
    scores = (
        # Sums over a candidate's readers, by four measures of their closeness to this reader.
        "cosine",
        "squared",
        "rare_walk",
        "walk",
        "largest",
        "count",
        "mean_cosine",
        "mean_rare_walk",
        # The sum over the nearest readers alone.
        "nearest",
    )
    features = ("part_of_author", "author_total")
    main_score = "cosine"

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        votes = data.public_votes()
        spans = votes.reader_spans()
        return {
            **SparseRows.frozen(spans, votes.books, votes.interest).named("neighbours.books"),
            **_readers_by_book(votes).named("neighbours.readers"),
            "neighbours.book_counts": np.diff(spans).astype(np.float32),
            # Keeps bestsellers, which the other signals propose, from taking every place.
            "neighbours.prior": ((data.shared["readers"] + 3) ** -0.15).astype(np.float32),
        }

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        matrices, book_counts = model.matrices, model.arrays["neighbours.book_counts"]
        # Sharing a rare book says more than sharing a bestseller, and a light reader's more still.
        readers = model.arrays["readers"][seeds.books]
        weights: Arrays = {
            "shared": seeds.interest * (readers + 3.0) ** -0.4,
            "rare": seeds.interest / (readers + 1.0),
        }
        overlap = add_rows(matrices["neighbours.readers"], seeds.books, weights, len(book_counts))
        counts = book_counts[overlap.columns]
        cosine = overlap.channel("shared") / np.sqrt(counts + 5)
        self._readers = overlap.with_channels(
            cosine=cosine,
            squared=cosine * cosine,
            rare_walk=overlap.channel("rare") / (counts + 2),
            walk=overlap.channel("shared") / (counts + 2),
        )
        nearest = self._readers.best("cosine", NEAREST_READERS)
        weights = {"cosine": self._readers.at(nearest)["cosine"]}
        self._books = add_rows(matrices["neighbours.books"], nearest, weights, model.book_count)

    def propose(self, excluded: Bools) -> Ints:
        return self._books.best("cosine", 60, excluded, self.model.arrays["neighbours.prior"])

    def describe(self, candidates: Candidates) -> Columns:
        books = candidates.books
        sums = dot_rows(self.model.matrices["neighbours.readers"], books, self._readers)
        readers = self.model.arrays["readers"][books] + 3
        return {
            **sums,
            "mean_cosine": sums["cosine"] / readers,
            "mean_rare_walk": sums["rare_walk"] / readers,
            "nearest": self._books.at(books)["cosine"],
            **candidates.within_author(sums["cosine"]),
        }


def _readers_by_book(votes: Votes) -> SparseRows:
    """A bestseller keeps an even sample of its readers, scaled up to stand for them all."""
    order = np.random.default_rng(0).permutation(len(votes.books))
    kept = np.sort(order[rank_within(votes.books[order]) < READERS_PER_BOOK])
    books, readers = votes.books[kept], votes.readers[kept]
    scale = np.maximum(1, np.bincount(votes.books)[books] / READERS_PER_BOOK)
    values = votes.interest[kept] * scale
    return SparseRows.of(sp.csr_array((values, (books, readers)), votes.shape[::-1]))
