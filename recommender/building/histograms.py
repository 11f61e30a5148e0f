"""Each book's counts of scores, which requests complete with the site's latest public ratings."""

import numpy as np

from catalog.ratings.models import SMALLEST_GROUP
from recommender.building.snapshot import Snapshot
from recommender.engine import tallies
from recommender.engine.arrays import Arrays, Ints, positions


def count_scores(snapshot: Snapshot) -> Arrays:
    """`counted_site_ratings` names the ratings that a request must not add a second time."""
    votes = snapshot.votes
    is_counted, scores = tallies.countable(votes, SMALLEST_GROUP)
    rating_ids = _site_rating_ids(snapshot)
    is_from_site = rating_ids > 0
    # Each request adds these as they stand.
    is_counted &= ~(is_from_site & votes.is_public)
    book_count = votes.shape[1]
    return {
        "histograms": tallies.histograms(votes.books[is_counted], scores[is_counted], book_count),
        "counted_site_ratings": np.sort(rating_ids[is_counted & is_from_site]),
    }


def _site_rating_ids(snapshot: Snapshot) -> Ints:
    """For each vote, the id of the rating made on the site that it comes from, or else 0."""
    site_votes = snapshot.live.where(snapshot.made_on_site)
    site_ids = snapshot.rating_ids[snapshot.made_on_site]
    at = positions(snapshot.votes.keys(), site_votes.keys())
    is_published = at >= 0
    ids = np.zeros(len(snapshot.votes.books), np.int64)
    ids[at[is_published]] = site_ids[is_published]
    return ids
