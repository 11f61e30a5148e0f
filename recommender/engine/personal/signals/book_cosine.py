"""The cosine between books' readers. It reaches the rarer books, which EASE leaves out."""

from recommender.engine.arrays import Arrays
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.signals.item_based import ItemBased
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes


class BookCosine(ItemBased):
    name = "book_cosine"
    proposal_count = 50

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        options = CosineOptions(min_shared=2, min_hidden=data.smallest_group)
        nearest = neighbours_by_votes(data.votes, data.votes.interest, options)
        return nearest.named("book_cosine.weights")
