"""Showing the staff whose ratings are held back, and carrying out what they decide."""

from datetime import date

import pandas as pd
from django.db import transaction

from catalog.ratings.models import SMALLEST_GROUP
from catalog.readers.models import Reader, Standing
from catalog.readers.writes import set_standing
from recommender.engine.votes import PUBLIC
from recommender.models import Burst

BOOKS_KEPT = 25


@transaction.atomic
def record_bursts(held: pd.DataFrame) -> None:
    """From `Snapshot.held`. Those that have been decided stay, as their accounts are not in it."""
    books = _books_by_day(held)
    undecided = Burst.objects.filter(standing=Standing.USUAL)
    known, kept = {each.day: each for each in undecided}, []
    accounts = held.groupby("day").reader.unique()
    for ordinal, readers in zip(accounts.index.tolist(), accounts, strict=True):
        day = date.fromordinal(ordinal)
        burst = known.get(day) or Burst(day=day)
        found = readers.tolist(), books.get(ordinal, [])
        if (burst.reader_ids, burst.books) != found:
            burst.reader_ids, burst.books = found
            burst.save()
        kept.append(burst.id)
    undecided.exclude(id__in=kept).delete()


def _books_by_day(held: pd.DataFrame) -> dict[int, list[dict[str, float]]]:
    """Those that most of the day's accounts have. The staff too see hidden votes only in groups."""
    votes = held.assign(score=held.score.where(held.score > 0))
    groups, is_public = votes.groupby(["day", "book", "cohort"]).score, votes.cohort == PUBLIC
    shows_score = is_public | (groups.transform("count") >= SMALLEST_GROUP)
    shows_reader = is_public | (groups.transform("size") >= SMALLEST_GROUP)
    votes = votes.assign(score=votes.score.where(shows_score))[shows_reader]
    books = votes.groupby(["day", "book"], as_index=False).agg(
        votes=("reader", "size"), mean=("score", "mean")
    )
    books = books.fillna(0).sort_values(["votes", "mean"], ascending=False, kind="stable")
    found: dict[int, list[dict[str, float]]] = {}
    for day, book, count, mean in books.groupby("day").head(BOOKS_KEPT).itertuples(index=False):
        found.setdefault(day, []).append({"book": book, "votes": count, "mean": mean})
    return found


@transaction.atomic
def decide(burst: Burst, standing: Standing) -> int:
    """An account that the staff have judged by itself stays as it is."""
    members = Reader.objects.filter(id__in=burst.reader_ids, standing=burst.standing)
    burst.standing = standing
    burst.save()
    return set_standing(members, standing)
