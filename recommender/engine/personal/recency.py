"""How long ago votes were made, counted from the latest day in the data and not from today."""

import numpy as np

from recommender.engine.arrays import Floats, Ints
from recommender.engine.personal.profile import Profile
from recommender.engine.votes import Votes

# For a vote without a date.
LONG_AGO = 730


def latest_day(votes: Votes) -> int:
    """0 without dates. A few stray ones, as of the staff on a site of old loans, do not move it."""
    days = votes.days[votes.days > 0]
    return int(np.quantile(days, 0.995, method="lower")) if len(days) else 0


def days_ago(days: Ints, latest: int) -> Ints:
    return np.where(days > 0, np.clip(latest - days, 0, LONG_AGO), LONG_AGO)


def ages_of_sources(profile: Profile, latest: int) -> Ints:
    """In days, for each of `profile.sources()`. All are equal on a site without dates."""
    sources = profile.sources()
    if profile.days is None or not latest:
        return np.full(len(sources), LONG_AGO)
    return days_ago(profile.days[sources], latest)


def freshness(ages: Ints) -> Floats:
    """1 for a reader's latest books, and a half for those of a month before them."""
    weights: Floats = 1 / (1 + (ages - ages.min()) / 30)
    return weights
