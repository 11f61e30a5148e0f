"""From a profile to a list. Pages, API, command and evaluation all come through here."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.personal import network
from recommender.engine.personal.evidence import Evidence, Signals
from recommender.engine.personal.profile import NO_BOOKS, Profile
from recommender.engine.personal.selection import select
from recommender.engine.personal.simple import simple_scores

# How far the popular books that fill a list up lie below the rest, in log odds.
FILL_GAP = 0.5


def recommend(signals: Signals, profile: Profile, count: int) -> tuple[Ints, Floats]:
    """Books, best first, and scores that descend from 1."""
    barred = profile.barred(signals.arrays)
    books, scores = _scored(signals, profile, barred)
    fill, appeal = _favourites(signals, profile)
    spare = np.flatnonzero(~barred[fill] & ~np.isin(fill, books))[: max(3 * count, 150)]
    floor = scores.min() - FILL_GAP if len(scores) else 0
    books = np.concatenate([books, fill[spare]])
    scores = np.concatenate([scores, floor + appeal[spare] - appeal.max(initial=0)])
    books, scores = select(signals, profile, barred, books, scores, count)
    return books, np.exp(scores - scores.max(initial=-np.inf))


def _scored(signals: Signals, profile: Profile, barred: Bools) -> tuple[Ints, Floats]:
    if profile.dislikes.all():
        return NO_BOOKS, np.zeros(0)
    if "ranker.centre" not in signals.arrays:
        return simple_scores(signals, profile, barred)
    evidence = Evidence(signals, profile)
    books = evidence.candidates(barred)
    if not len(books):
        return NO_BOOKS, np.zeros(0)
    return books, network.score(signals.arrays, evidence.features(books))


def _favourites(signals: Signals, profile: Profile) -> tuple[Ints, Floats]:
    """Popular books, best first, leaning towards the reader's age band and country."""
    arrays = signals.arrays
    books = arrays["fill"]
    hints = {"age_bands": profile.age_band, "countries": profile.country}
    rows = {
        kind: signals.hint_row(kind, group)
        for kind, group in hints.items()
        if f"{kind}.rows" in arrays
    }
    rows = {kind: row for kind, row in rows.items() if row}
    for kind, row in rows.items():
        books = np.union1d(books, arrays[f"{kind}.favourites"][row])
    appeal = np.log1p(arrays["appeal"][books], dtype=np.float64)
    for kind, row in rows.items():
        appeal += arrays[f"{kind}.lifts"][row, books]
    order = np.argsort(-appeal, kind="stable")
    return books[order], appeal[order]
