from django.conf import settings
from django.db import models


class Kind(models.TextChoices):
    """What a reader keeps. The key is the id of a book, a collection or a reader."""

    PROFILE = "profile"
    RATING = "entry", "Entry"
    DISMISSAL = "dismissal"
    MERGED_BOOK = "merged-book"
    COLLECTION = "collection"
    COLLECTION_RATING = "collection-rating"
    SAVED_COLLECTION = "saved-collection"
    FOLLOW = "follow"
    FOLLOWER = "follower"
    BLOCK = "block"


class Change(models.Model):
    """The last change to one thing of a reader's. It outlives the thing, to tell of its end."""

    reader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="changes", db_index=False
    )
    kind = models.CharField(max_length=17, choices=Kind)
    key = models.BigIntegerField()
    # A reader's rise in the order of commits, so a cursor can pass none that is still to appear.
    number = models.BigIntegerField()
    # When the reader last set each part of the thing, in Unix time.
    stamps = models.JSONField(default=dict)

    class Meta:
        indexes = [
            models.Index(fields=["reader", "number"], name="changes_in_order"),
            models.Index(fields=["kind", "key"], name="changes_by_thing"),
        ]
        constraints = [models.UniqueConstraint(fields=["reader", "kind", "key"], name="one_change")]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class Receipt(models.Model):
    """The answer to a write, for a client that never got it and asks again."""

    reader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="receipts", db_index=False
    )
    key = models.CharField(max_length=100)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    body = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["reader", "key"], name="one_receipt")]

    def __str__(self) -> str:
        return self.key


class Activity(models.Model):
    """On how many days an account has been in use."""

    reader = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="activity"
    )
    days = models.PositiveIntegerField(default=0)
    last_day = models.DateField(null=True)
    # The number of the last change that has been counted.
    last_change = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Active on {self.days} days"
