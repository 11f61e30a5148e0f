"""Who sees what."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from django.db import models
from django.db.models import Q

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from catalog.readers.models import Reader

type Viewer = Reader | AnonymousUser


class Visibility(models.TextChoices):
    PUBLIC = "public", "Everyone"
    FOLLOWERS = "followers", "Followers that I approve"
    PRIVATE = "private", "Only me"


class SharedQuerySet[M: models.Model](models.QuerySet[M]):
    """Rows that belong to a reader, and that others may be allowed to see."""

    # The path to the owner's fields, and the field that holds the visibility.
    owner: ClassVar[str] = "reader__"
    level: ClassVar[str] = "reader__visibility"
    # What else must hold for anyone but the owner to see a row.
    shareable: ClassVar[Q] = Q()

    def visible_to(self, viewer: Viewer | None) -> Self:
        """The one rule, for pages, API, search, feeds and reasons alike. None is the public."""

        def owned(**lookups: Any) -> Q:
            return Q(**{self.owner + lookup: value for lookup, value in lookups.items()})

        allowed = Q(**{self.level: Visibility.PUBLIC})
        shareable = self.shareable & owned(is_active=True)
        if viewer is None or viewer.is_anonymous:
            return self.filter(allowed & shareable)
        allowed |= Q(**{self.level: Visibility.FOLLOWERS}) & owned(id__in=viewer.approver_ids())
        return self.filter(
            owned(id=viewer.id) | (allowed & shareable & ~owned(id__in=viewer.estranged_ids()))
        )

    def from_followed(self, reader: Reader) -> Self:
        return self.visible_to(reader).filter(**{f"{self.owner}id__in": reader.followed_ids()})
