"""What readers of the same age band, or in the same country, read more than others do."""

from typing import Any, NamedTuple

import numpy as np

from recommender.engine import tallies
from recommender.engine.arrays import Arrays, Bools, Floats, Ints, sum_by
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal

# An age band or a country is used only if it has this many readers.
FEWEST_MEMBERS = 50
MOST_GROUPS = 24
FAVOURITES_PER_GROUP = 200


class GroupTaste(NamedTuple):
    # For each book, the logarithm of how much more the group reads it than others do.
    lifts: Floats
    # The best first.
    favourites: Ints


def group_tastes(model: FittedModel, profile: Profile) -> dict[str, GroupTaste]:
    """Of the reader's "country" and "age" band, where those are known and large enough."""
    tastes = {}
    for kind, group in {"country": profile.country, "age": profile.age_band}.items():
        rows = model.arrays.get(f"demographics.{kind}.rows", ())
        if group < len(rows) and (row := rows[group]):
            tastes[kind] = GroupTaste(
                model.arrays[f"demographics.{kind}.lifts"][row],
                model.arrays[f"demographics.{kind}.favourites"][row],
            )
    return tastes


class DemographicLift(Signal):
    name = "demographics"
    features = ("country", "age", "has_country", "has_age")

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        kinds = {"country": data.demographics.countries, "age": data.demographics.age_bands}
        return {
            f"demographics.{kind}.{part}": array
            for kind, groups in kinds.items()
            for part, array in _fit_groups(data, groups).items()
        }

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        self._tastes = group_tastes(model, seeds.profile)
        self._everyones_favourites = model.arrays["demographics.country.favourites"][0]

    def propose(self, excluded: Bools) -> Ints:
        country = self._tastes.get("country")
        favourites = country.favourites if country else self._everyones_favourites
        return favourites[~excluded[favourites]][:15]

    def describe(self, candidates: Candidates) -> Columns:
        columns: dict[str, Any] = dict.fromkeys(self.features, 0)
        for kind, taste in self._tastes.items():
            columns[kind], columns[f"has_{kind}"] = taste.lifts[candidates.books], 1
        return columns


def _fit_groups(data: FitData, groups: Ints) -> Arrays:
    """`rows` gives each group's row of `lifts` and `favourites`. Row 0 is for everyone else."""
    votes = data.votes
    sizes = np.bincount(groups[data.book_counts > 0], minlength=groups.max(initial=0) + 1)
    sizes[0] = 0
    large_count = min(MOST_GROUPS, int(np.count_nonzero(sizes >= FEWEST_MEMBERS)))
    large_rows = range(1, large_count + 1)
    rows = np.zeros(len(sizes), np.int64)
    rows[np.argsort(-sizes, kind="stable")[:large_count]] = large_rows

    weights, row_of_vote = (1 + data.book_counts / 20) ** -0.5, rows[groups[votes.readers]]
    counts = np.zeros((large_count + 1, len(data.authors)), np.float32)
    for row in large_rows:
        own = tallies.showable(votes.where(row_of_vote == row), data.smallest_group)
        counts[row] = sum_by(own.books, weights[own.readers], len(data.authors))
    by_book = counts.sum(axis=0)
    by_author = data.author_totals(by_book)
    lifts = np.zeros(counts.shape, np.float16)
    for row in large_rows:
        # A book's rate is shrunk towards its author's, and that towards the group's.
        group_rate = (counts[row].sum() + 1) / (by_book.sum() + 1)
        author_rate = (data.author_totals(counts[row]) + 3 * group_rate) / (by_author + 3)
        lifts[row] = np.log((counts[row] + 3 * author_rate) / (by_book + 3) / group_rate)
    popularity = data.shared["weighted_popularity"]
    favourites = [
        np.argsort(-popularity * np.exp(row, dtype=np.float32))[:FAVOURITES_PER_GROUP]
        for row in lifts
    ]
    return {"rows": rows, "lifts": lifts, "favourites": np.stack(favourites)}
