"""What has been read lately, and how active the reader has been. It needs dates."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, rank_within, sum_by
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.profile import NO_BOOKS
from recommender.engine.personal.recency import days_ago
from recommender.engine.personal.signals.interface import Candidates, Columns, Signal
from recommender.engine.votes import Votes

# The days in which a vote loses half of its weight.
HALF_LIVES = {"fortnight": 14, "season": 60}
STATISTICS = (*HALF_LIVES, "of_author", "of_subjects")


class RecentDemand(Signal):
    name = "demand"
    features = (*STATISTICS, "usual", "days_idle", "days_active", "recent_books")

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        if not data.latest_day:
            return {}
        books, ages, sizes = _in_groups(data.votes, data.latest_day, data.smallest_group)
        demand = {
            name: sum_by(books, sizes * 0.5 ** (ages / half_life), len(data.authors))
            for name, half_life in HALF_LIVES.items()
        }
        subjects = data.topics.only("subjects")
        by_subject = subjects.T @ demand["fortnight"] / (5 + subjects.sum(axis=0))
        demand["of_subjects"] = subjects @ by_subject
        demand["of_author"] = data.author_totals(demand["season"])
        table = np.log(0.1 + np.column_stack([demand[name] for name in STATISTICS]))
        most_wanted = np.argsort(-demand["season"], kind="stable")[:100]
        return {
            "demand.statistics": table.astype(np.float16),
            "demand.most_wanted": most_wanted[demand["season"][most_wanted] > 0],
        }

    def propose(self, excluded: Bools) -> Ints:
        books = self.model.arrays.get("demand.most_wanted", NO_BOOKS)
        return books[~excluded[books]][:20]

    def describe(self, candidates: Candidates) -> Columns:
        if "demand.statistics" not in self.model.arrays:
            return dict.fromkeys(self.features, 0.0)
        table, ages = self.model.arrays["demand.statistics"], self.seeds.ages
        return {
            **dict(zip(STATISTICS, table[candidates.books].T, strict=True)),
            "usual": table[self.seeds.books, STATISTICS.index("season")].mean(dtype=np.float32),
            "days_idle": np.log(7 + ages.min()),
            "days_active": np.log(7 + np.ptp(ages)),
            "recent_books": np.log(self.seeds.recent_interest.sum()),
        }


def _in_groups(votes: Votes, latest: int, smallest_group: int) -> tuple[Ints, Floats, Ints]:
    """Each group's book, mean age and size. A public vote is a group by itself.

    A book's hidden votes form groups by cohort, from the latest back, and those left over do not
    count. So no figure can show that one or two readers had a book lately.
    """
    votes = votes.where(votes.days > 0)
    ages, sizes = days_ago(votes.days, latest), np.where(votes.is_public, 1, smallest_group)
    order = np.lexsort((ages, votes.groups()))
    is_first = rank_within(votes.groups()[order]) % sizes[order] == 0
    group_of_vote, firsts = np.cumsum(is_first) - 1, order[is_first]
    counts = np.bincount(group_of_vote)
    is_whole = counts == sizes[firsts]
    mean_ages = sum_by(group_of_vote, ages[order], 0) / counts
    return votes.books[firsts][is_whole], mean_ages[is_whole], counts[is_whole]
