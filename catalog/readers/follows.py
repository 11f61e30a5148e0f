"""Following and blocking."""

from django.core.exceptions import ValidationError
from django.db import transaction

from catalog.readers.models import Block, Follow, Reader
from catalog.readers.visibility import Visibility

MAX_FOLLOWS = 5000


@transaction.atomic
def follow(reader: Reader, other: Reader) -> Follow:
    """At once if the other is public; otherwise it is a request."""
    if other == reader or not Reader.objects.known_to(reader).filter(id=other.id).exists():
        raise ValidationError("You cannot follow this reader.")
    if reader.follows.exclude(followed=other).count() >= MAX_FOLLOWS:
        raise ValidationError(f"You can follow at most {MAX_FOLLOWS:,} readers.")
    defaults = {"is_approved": other.visibility == Visibility.PUBLIC}
    return Follow.objects.get_or_create(follower=reader, followed=other, defaults=defaults)[0]


def unfollow(reader: Reader, other: Reader) -> None:
    """Also withdraws, declines or removes, depending on who asks."""
    Follow.objects.filter(follower=reader, followed=other).delete()


def remove_follower(reader: Reader, other: Reader) -> None:
    unfollow(other, reader)


def approve(reader: Reader, other: Reader) -> None:
    if not Follow.objects.filter(follower=other, followed=reader).update(is_approved=True):
        raise ValidationError("This reader has not asked to follow you.")


@transaction.atomic
def block(reader: Reader, other: Reader) -> None:
    """Neither then sees anything of the other's."""
    if other == reader:
        raise ValidationError("You cannot block yourself.")
    Block.objects.get_or_create(blocker=reader, blocked=other)
    unfollow(reader, other)
    unfollow(other, reader)


def unblock(reader: Reader, other: Reader) -> None:
    Block.objects.filter(blocker=reader, blocked=other).delete()
