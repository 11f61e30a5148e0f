"""Showing the staff the bursts that a rebuild found, and carrying out what they decide."""

from datetime import date
from typing import TYPE_CHECKING

import pandas as pd
from django.db import transaction

from catalog.readers.models import Reader, Standing
from catalog.readers.writes import set_standing
from recommender.models import Burst

if TYPE_CHECKING:
    from recommender.building.snapshot import Snapshot

BOOKS_KEPT = 25


@transaction.atomic
def record_bursts(snapshot: Snapshot) -> None:
    """Those that have been decided stay, since their accounts are no longer found."""
    held = snapshot.all_votes.where(snapshot.suspicion.is_held)
    votes = pd.DataFrame(
        {
            "day": snapshot.days[held.readers],
            "reader": snapshot.reader_ids[held.readers],
            "book": snapshot.book_ids[held.books],
            "score": pd.Series(held.scores, dtype=float).mask(held.scores == 0),
            "is_skewed": snapshot.suspicion.is_skewed[snapshot.suspicion.is_held],
        }
    )
    undecided, kept = Burst.objects.filter(standing=Standing.USUAL), []
    for day in votes.day.unique().tolist():
        theirs = votes[votes.day == day]
        books = theirs.groupby("book", as_index=False).agg(
            votes=("reader", "size"), mean=("score", "mean"), is_skewed=("is_skewed", "any")
        )
        books = books.fillna(0).sort_values(["is_skewed", "votes"], ascending=False)
        burst = undecided.filter(day=date.fromordinal(day)).first() or Burst(
            day=date.fromordinal(day)
        )
        burst.reader_ids = theirs.reader.unique().tolist()
        burst.books = books[:BOOKS_KEPT].to_dict("records")
        burst.save()
        kept.append(burst.id)
    undecided.exclude(id__in=kept).delete()


@transaction.atomic
def decide(burst: Burst, standing: Standing) -> int:
    """An account that the staff have judged by itself stays as it is."""
    members = Reader.objects.filter(id__in=burst.reader_ids, standing=burst.standing)
    burst.standing = standing
    burst.save()
    return set_standing(members, standing)
