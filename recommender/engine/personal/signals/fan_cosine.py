"""The cosine among one author's books, which tells apart the series and styles that they write."""

from recommender.engine.arrays import Arrays
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.signals.item_based import ItemBased
from recommender.engine.similar.cosine import CosineOptions, neighbours_by_votes


class FanCosine(ItemBased):
    name = "fan_cosine"
    proposal_count = 40

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        # A reader counts as a different person for each of their authors.
        shape = (len(data.author_interest), len(data.authors))
        votes = data.votes._replace(readers=data.author_vote_of, shape=shape)
        options = CosineOptions(
            neighbours=40, shrinkage=1, damping=2, min_shared=1, min_hidden=data.smallest_group
        )
        return neighbours_by_votes(votes, votes.interest, options).named("fan_cosine.weights")
