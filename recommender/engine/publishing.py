"""Letting hidden votes through only as changes of several readers.

A group is the votes of one cohort for one book. It stays as it was last published until enough of
its readers differ, so that no one reader shows in the difference between two builds.
"""

import numpy as np

from recommender.engine.arrays import Bools, Ints, positions
from recommender.engine.votes import Votes


def publish(last: Votes, live: Votes, smallest_group: int) -> Votes:
    """The hidden votes to publish, from those last published and all votes as they stand.

    Groups that are too small to show are among them, and `tallies.showable` leaves those out.
    """
    # A vote that has gone public counts as such, and is no change that another could hide in.
    last = last.where(positions(live.where(live.is_public).keys(), last.keys()) < 0)
    live = live.where(~live.is_public)
    live = live._replace(given_days=_midweek(live.days))
    was_there, old_scores = _look_up(live, last)
    has_left = ~_look_up(last, live)[0]

    # Scores need a group of their own, or one among two plain loans would show.
    rescored = live.count_in_groups(live.scores != old_scores)
    rescored += last.count_in_groups(has_left & (last.scores > 0))
    most_scores = np.maximum(*(each.count_in_groups(each.scores > 0) for each in (last, live)))
    shows_scores = most_scores >= smallest_group
    is_renewed = shows_scores & (rescored >= smallest_group)
    # A group that all have left goes whole: it was large enough, or was not shown.
    is_renewed |= live.count_in_groups() == 0
    # Short of that, readers may still come and go where no score is seen to.
    may_leave = has_left & ((last.scores == 0) | ~shows_scores[last.groups()])
    moved = live.count_in_groups(~was_there) + last.count_in_groups(may_leave)
    has_moved = moved >= smallest_group

    leaves = is_renewed[last.groups()] | (may_leave & has_moved[last.groups()])
    enters = is_renewed[live.groups()] | (~was_there & has_moved[live.groups()])
    entering = live._replace(scores=live.scores * is_renewed[live.groups()]).where(enters)
    return _redated(last.where(~leaves).joined(entering), live, smallest_group)


def with_small_groups(published: Votes, live: Votes, smallest_group: int) -> Votes:
    """Also the live votes and scores that are too few to show, and so change nothing shown."""
    groups = live.groups()
    is_rare = (published.count_in_groups() == 0) & (live.count_in_groups() < smallest_group)
    is_rarely_scored = (published.count_in_groups(published.scores > 0) == 0) & (
        live.count_in_groups(live.scores > 0) < smallest_group
    )
    live_scores = _look_up(published, live)[1]
    scores = np.where(is_rarely_scored[published.groups()], live_scores, published.scores)
    return published._replace(scores=scores).joined(live.where(is_rare[groups] & ~live.is_public))


def _redated(published: Votes, live: Votes, smallest_group: int) -> Votes:
    """A change of date waits, like any other, until enough of the group's readers have one."""
    at = positions(live.keys(), published.keys())
    days = published.days.copy()
    days[at >= 0] = live.days[at[at >= 0]]
    has_enough = published.count_in_groups(days != published.days) >= smallest_group
    return published._replace(
        given_days=np.where(has_enough[published.groups()], days, published.days)
    )


def _midweek(days: Ints) -> Ints:
    """The Thursday of each day's week. Exact days would tie a deleted reader's votes together."""
    return np.where(days > 0, (days - 1) // 7 * 7 + 4, 0).astype(np.int32)


def _look_up(votes: Votes, among: Votes) -> tuple[Bools, Ints]:
    """Whether each vote's reader has its book among the others, and with what score, or 0."""
    at = positions(among.keys(), votes.keys())
    scores = np.zeros_like(votes.scores)
    scores[at >= 0] = among.scores[at[at >= 0]]
    return at >= 0, scores
