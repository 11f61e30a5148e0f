"""Following and blocking."""

from django.core.exceptions import ValidationError

from catalog.core.locks import reader_write
from catalog.readers.models import Block, Follow, Reader
from catalog.sync import journal
from catalog.sync.models import Kind

MAX_FOLLOWS = 5000


@reader_write
def follow(reader: Reader, other: Reader) -> Follow:
    """At once if the other is public; otherwise it is a request."""
    journal.reserve([reader.id, other.id])
    if other == reader or not Reader.objects.known_to(reader).filter(id=other.id).exists():
        raise ValidationError("You cannot follow this reader.")
    if reader.follows.exclude(followed=other).count() >= MAX_FOLLOWS:
        raise ValidationError(f"You can follow at most {MAX_FOLLOWS:,} readers.")
    journal.accept(reader.id, Kind.FOLLOW, other.id)
    journal.touch(Kind.FOLLOWER, [(other.id, reader.id)])
    defaults = {"is_approved": False}
    return Follow.objects.get_or_create(follower=reader, followed=other, defaults=defaults)[0]


@reader_write
def unfollow(reader: Reader, other: Reader) -> None:
    """Also withdraws a request."""
    journal.reserve([reader.id, other.id])
    journal.accept(reader.id, Kind.FOLLOW, other.id)
    _end_follow(reader, other)


@reader_write
def remove_follower(reader: Reader, other: Reader) -> None:
    """Also declines a request."""
    journal.reserve([reader.id, other.id])
    journal.accept(reader.id, Kind.FOLLOWER, other.id)
    _end_follow(other, reader)


@reader_write
def approve(reader: Reader, other: Reader) -> None:
    journal.reserve([reader.id, other.id])
    journal.accept(reader.id, Kind.FOLLOWER, other.id)
    if not Follow.objects.filter(follower=other, followed=reader).update(is_approved=True):
        raise ValidationError("This reader has not asked to follow you.")
    journal.touch(Kind.FOLLOW, [(other.id, reader.id)])


@reader_write
def block(reader: Reader, other: Reader) -> None:
    """Neither then sees anything of the other's."""
    journal.reserve([reader.id, other.id])
    if other == reader:
        raise ValidationError("You cannot block yourself.")
    journal.accept(reader.id, Kind.BLOCK, other.id)
    Block.objects.get_or_create(blocker=reader, blocked=other)
    _end_follow(reader, other)
    _end_follow(other, reader)


@reader_write
def unblock(reader: Reader, other: Reader) -> None:
    journal.accept(reader.id, Kind.BLOCK, other.id)
    Block.objects.filter(blocker=reader, blocked=other).delete()


def _end_follow(follower: Reader, followed: Reader) -> None:
    # Where there was no follow, the other's journal must not give away that they were blocked.
    if Follow.objects.filter(follower=follower, followed=followed).delete()[0]:
        journal.overrule(follower.id, Kind.FOLLOW, followed.id)
        journal.overrule(followed.id, Kind.FOLLOWER, follower.id)
