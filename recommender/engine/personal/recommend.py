"""From a profile to a list. Pages, API, command and evaluation all come through here."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.audiences import are_apart
from recommender.engine.borrowed import Borrowed
from recommender.engine.personal import network
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.new_sources import new_dislike_penalties, with_new_sources
from recommender.engine.personal.profile import NO_BOOKS, Profile
from recommender.engine.personal.selection import select
from recommender.engine.personal.shortlist import Shortlist
from recommender.engine.personal.signals.demographics import group_tastes
from recommender.engine.personal.simple import simple_scores
from recommender.engine.personal.simple_background import with_background

# How far the popular books that fill a list up lie below the rest, in log odds.
FILL_GAP = 0.5


def recommend(model: FittedModel, profile: Profile, count: int) -> tuple[Ints, Floats]:
    """Books, best first, and scores that descend from 1."""
    excluded = profile.excluded(model.arrays) | _for_other_audience(model, profile)
    books, scores = with_new_sources(profile, excluded, *_scored(model, profile, excluded))
    fill, popularity = _popular(model, profile)
    spare = np.flatnonzero(~excluded[fill] & ~np.isin(fill, books))[: max(3 * count, 150)]
    floor = scores.min() - FILL_GAP if len(scores) else 0
    books = np.concatenate([books, fill[spare]])
    scores = np.concatenate([scores, floor + popularity[spare] - popularity.max(initial=0)])
    scores -= new_dislike_penalties(profile, books)
    books, scores = select(model, profile, excluded, books, scores, count)
    return books, np.exp(scores - scores.max(initial=-np.inf))


def _for_other_audience(model: FittedModel, profile: Profile) -> Bools:
    audiences = model.arrays["audiences"]
    own = np.r_[audiences[profile.books], [each.audience for each in profile.new_sources]]
    return are_apart(audiences, own)


def _scored(model: FittedModel, profile: Profile, excluded: Bools) -> tuple[Ints, Floats]:
    if profile.dislikes.all():
        # This also holds for a reader with no books.
        return NO_BOOKS, np.zeros(0)
    if not model.has_ranker:
        scored, borrowed = simple_scores(model, profile, excluded), Borrowed.among(model.arrays)
        return with_background(borrowed, profile, excluded, *scored) if borrowed else scored
    shortlist = Shortlist(model, profile, excluded)
    if not len(shortlist.books):
        return NO_BOOKS, np.zeros(0)
    return shortlist.books, network.score(model.arrays, shortlist.features())


def _popular(model: FittedModel, profile: Profile) -> tuple[Ints, Floats]:
    """Popular books, best first, leaning towards the reader's age band and country."""
    books, tastes = model.arrays["most_popular"], group_tastes(model, profile).values()
    for taste in tastes:
        books = np.union1d(books, taste.favourites)
    scores = np.log1p(model.arrays["popularity"][books], dtype=np.float64)
    for taste in tastes:
        scores += taste.lifts[books]
    order = np.argsort(-scores, kind="stable")
    return books[order], scores[order]
