"""Accounts that signed themselves up."""

from datetime import timedelta

from django.utils import timezone

from catalog.ratings.writes import update_ratings
from catalog.readers.models import Reader
from catalog.sync import journal
from catalog.sync.models import Activity


def sign_up(name, scores, visibility, days=0, is_invited=False):
    """It joined so many days ago, has come back on each of them, and scored these books by id."""
    reader = Reader.objects.create(
        username=name,
        password="!",
        visibility=visibility,
        is_invited=is_invited,
        joined_at=timezone.now() - timedelta(days),
    )
    update_ratings(reader, {pk: ({"score": score}, journal.now()) for pk, score in scores.items()})
    Activity.objects.create(reader=reader, days=days)
    return reader
