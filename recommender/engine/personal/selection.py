"""The rules that a list obeys, whatever scored it."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from recommender.engine.arrays import Bools, Floats, Ints
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import MOST_SOURCES, Profile
from recommender.engine.votes import DISLIKED

MOST_PER_AUTHOR, WINDOW = 3, 10
# In log odds: for the nearest neighbour of a book scored 1, and for a volume that stands in.
DISLIKE_PENALTY, STAND_IN_PENALTY = 4.0, 0.7


def select(
    model: FittedModel, profile: Profile, excluded: Bools, books: Ints, scores: Floats, count: int
) -> tuple[Ints, Floats]:
    """At most `count` of the scored books, in the order to show them."""
    books, scores = _in_reading_order(model, profile, excluded, books, scores)
    scores = scores - _dislike_penalties(model, profile, books)
    order = np.lexsort((books, -scores))
    # Of books with one title and author, keep the best, and none if the reader has one already.
    title_groups = model.arrays["title_groups"]
    order = order[np.sort(np.unique(title_groups[books[order]], return_index=True)[1])]
    order = order[
        ~np.isin(title_groups[books[order]], title_groups[np.r_[profile.read, profile.unwanted]])
    ]
    authors = model.arrays["authors"]
    # A bundle by an author whom they know probably holds a book that they have read.
    repeats = model.arrays["is_bundle"][books[order]] & np.isin(
        authors[books[order]], authors[profile.read]
    )
    order = order[~repeats]
    spaced = islice(_spaced(authors[books[order]].tolist()), count)
    order = order[np.fromiter(spaced, np.int64)]
    return books[order], np.minimum.accumulate(scores[order])


def _in_reading_order(
    model: FittedModel, profile: Profile, excluded: Bools, books: Ints, scores: Floats
) -> tuple[Ints, Floats]:
    """Put the reader's next volume, or the first, in the place of any that lies further on."""
    arrays, read = model.arrays, profile.read
    series_of, volumes = arrays["series_of"], arrays["volumes"]
    reached: dict[int, int] = {}
    in_series = read[series_of[read] >= 0]
    for series, volume in zip(
        series_of[in_series].tolist(), volumes[in_series].tolist(), strict=True
    ):
        reached[series] = max(reached.get(series, 0), volume)
    known_authors = set(arrays["authors"][read].tolist())
    best = dict(zip(books.tolist(), scores.tolist(), strict=True))
    for book in books[(series_of[books] >= 0) & (volumes[books] != 1)].tolist():
        series, knows_author = int(series_of[book]), arrays["authors"][book] in known_authors
        members, numbers = model.matrices["series"].row(series)
        has_start = len(numbers) > 0 and numbers[0] == 1
        # Without numbers, we can only tell that a newcomer to the author should not begin here.
        if reached.get(series) == 0 or (not volumes[book] and (knows_author or not has_start)):
            continue
        following = int(numbers.searchsorted(reached.get(series, 0), "right"))
        # Where the catalog names no start, only a reader of the author may have read it.
        can_enter = has_start or knows_author
        if can_enter and (following == len(numbers) or 0 < volumes[book] <= numbers[following]):
            continue
        score, stand_in = best.pop(book) - STAND_IN_PENALTY, int(members[following])
        if can_enter and not excluded[stand_in]:
            best[stand_in] = max(best.get(stand_in, -np.inf), score)
    return np.array(list(best), np.int64), np.array(list(best.values()))


def _dislike_penalties(model: FittedModel, profile: Profile, books: Ints) -> Floats:
    """Books are like a disliked one by its readers, its series, or its author if none pleased."""
    disliked = profile.books[profile.dislikes][:MOST_SOURCES]
    if not len(disliked) or not len(books):
        return np.zeros(len(books))
    owners, _, cosines = model.matrices["cosine"].gather(disliked)
    nearest = np.full(len(disliked), 1e-9)
    np.maximum.at(nearest, owners, cosines)
    likeness = (model.matrices["cosine"].block(disliked, books) / nearest[:, None]) ** 2
    for name, strength in (("authors", 0.7), ("series_of", 1.0)):
        labels = model.arrays[name]
        spoilt = (labels[disliked] >= 0) & ~np.isin(
            labels[disliked], labels[profile.books[~profile.dislikes]]
        )
        shared = (labels[disliked, None] == labels[books]) & spoilt[:, None]
        likeness = np.maximum(likeness, strength * shared)
    severity = (DISLIKED + 1 - profile.scores[profile.dislikes][:MOST_SOURCES]) / DISLIKED
    penalties: Floats = DISLIKE_PENALTY * (likeness * severity[:, None]).max(axis=0)
    return penalties


def _spaced(authors: list[int]) -> Iterator[int]:
    """Positions, each as early as it can be with no author too often in any window."""
    waiting = list(range(len(authors)))
    recent: deque[int] = deque(maxlen=WINDOW - 1)
    while True:
        free = (
            at for at in waiting if authors[at] < 0 or recent.count(authors[at]) < MOST_PER_AUTHOR
        )
        position = next(free, None)
        if position is None:
            return
        waiting.remove(position)
        recent.append(authors[position])
        yield position
