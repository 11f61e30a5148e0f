"""EASE between the most-read books."""

import numpy as np

from recommender.engine.arrays import Arrays
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.signals.item_based import ItemBased

RIDGE = 120


class BookEase(ItemBased):
    name = "book_ease"
    proposal_count = 80

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        from recommender.engine.personal.ease import fit_ease

        values = data.votes.interest / np.sqrt(1 + data.book_counts[data.votes.readers] / 200)
        weights = fit_ease(data.votes, values, data.size.ease_books, RIDGE, data.smallest_group)
        return weights.named("book_ease.weights")
