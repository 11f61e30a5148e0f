"""Letting a reader's books shape their list when the build lacks them, and no signal sees them."""

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.selection import DISLIKE_PENALTY
from recommender.engine.votes import DISLIKED, INTEREST

# So many of each one's neighbours are candidates.
NEAREST = 20
# At least one place in so many goes to them, however many other books the reader has.
WIDEST_GAP = 12
# In log odds, what puts a book just ahead of the one whose place it takes.
EDGE = 0.001


def with_new_sources(
    profile: Profile, excluded: Bools, books: Ints, scores: Floats
) -> tuple[Ints, Floats]:
    """The neighbours of such books share in the places as those do in the reader's interest."""
    pleasing = [each for each in profile.new_sources if not each.is_disliked]
    merits: dict[int, float] = {}
    for source in pleasing:
        near = source.alike.books[~excluded[source.alike.books]][:NEAREST]
        for rank, book in enumerate(near.tolist(), 1):
            merits[book] = merits.get(book, 0) + float(INTEREST[source.score]) / rank
    if not merits:
        return books, scores
    added = sorted(merits, key=merits.__getitem__, reverse=True)
    if not len(books):
        return np.array(added), np.log([merits[book] for book in added])
    known_interest = float(INTEREST[profile.scores[~profile.dislikes]].sum())
    new_interest = sum(float(INTEREST[each.score]) for each in pleasing)
    gap = min(known_interest / new_interest, WIDEST_GAP - 1)
    places = ((np.arange(len(added)) + 0.5) * gap).astype(int).clip(max=len(books) - 1)
    offered = np.sort(scores)[::-1][places] + np.linspace(EDGE, 0, len(added), endpoint=False)
    best = dict(zip(books.tolist(), scores.tolist(), strict=True))
    for book, score in zip(added, offered.tolist(), strict=True):
        best[book] = max(best.get(book, score), score)
    return np.array(list(best)), np.array(list(best.values()))


def new_dislike_penalties(profile: Profile, books: Ints) -> Floats:
    penalties = np.zeros(len(books))
    for source in profile.new_sources:
        if source.is_disliked:
            is_near = np.isin(books, source.alike.books[:NEAREST])
            severity = (DISLIKED + 1 - source.score) / DISLIKED
            penalties = np.maximum(penalties, DISLIKE_PENALTY / 2 * severity * is_near)
    return penalties
