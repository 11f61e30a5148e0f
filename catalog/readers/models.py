import secrets
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import PermissionsMixin
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower, Now
from django.urls import reverse
from django.utils import timezone
from knox.models import AbstractAuthToken
from knox.settings import knox_settings

from catalog.core.prepared import prepared
from catalog.readers import hints
from catalog.readers.handles import is_handle
from catalog.readers.visibility import SharedQuerySet, Viewer, Visibility


class Source(models.Model):
    """Where imported readers come from. Their ids mean something only within it."""

    name = models.SlugField(unique=True)
    is_simulated = models.BooleanField(default=False, editable=False)

    def __str__(self) -> str:
        return self.name


def refuse_handles(username: str) -> None:
    if is_handle(username):
        raise ValidationError("Names of this form are kept for imported readers.")


USERNAME_VALIDATORS: list[Callable[[str], None]] = [
    RegexValidator(
        r"\A[A-Za-z0-9_][A-Za-z0-9_.-]*\Z",
        "Use letters, digits and . - _ only, and start with a letter or a digit.",
    ),
    refuse_handles,
]


class Standing(models.TextChoices):
    """How far an account's ratings count for other people."""

    USUAL = "usual"
    DISCOUNTED = "discounted"
    VOUCHED = "vouched", "Vouched for"
    # One of the first regulars of a site that had no other readers to go by.
    FOUNDER = "founder"


def is_known_to_staff(path: str = "") -> models.Q:
    """Of the account at the end of this path: invited, vouched for, or one of the staff."""
    ways = {"is_invited": True, "standing": Standing.VOUCHED.value, "is_staff": True}
    is_known = Q(*((path + name, value) for name, value in ways.items()), _connector=Q.OR)
    return is_known & ~Q((f"{path}standing", Standing.DISCOUNTED.value))


def unshown(path: str) -> list[str]:
    """Fields that no list of others shows, and that are slow to read."""
    return [f"{path}__{name}" for name in ("joined_at", "last_login", "password", "location")]


class ReaderQuerySet(SharedQuerySet["Reader"]):
    owner, level = "", "visibility"

    def known_to(self, viewer: Viewer) -> Self:
        """Those who have a page for the viewer, if only one that takes a request to follow."""
        askable = self.filter(visibility=Visibility.FOLLOWERS, is_active=True)
        if isinstance(viewer, Reader):
            askable = askable.exclude(id__in=viewer.estranged_ids())
        return (self.visible_to(viewer) | askable).select_related("source")

    def within_reach_of(self, reader: Reader) -> Self:
        """Those whom they may block or part from: any account, however hidden, and any tie."""
        tied = Q(id__in=reader.follows.values("followed"))
        tied |= Q(id__in=reader.blocks.values("blocked"))
        return self.known_to(reader) | self.filter(tied | Q(source=None))

    def accounts(self) -> Self:
        return self.filter(source=None)

    def administrators(self) -> Self:
        return self.accounts().filter(is_superuser=True)


class AccountManager(BaseUserManager["Reader"]):
    def get_queryset(self) -> ReaderQuerySet:
        return ReaderQuerySet(self.model, using=self._db)

    def get_by_natural_key(self, username: str | None) -> Reader:
        return self.get(username=(username or "").lower())

    def create_user(
        self, username: str, password: str | None, visibility: str = Visibility.FOLLOWERS
    ) -> Reader:
        return self.create(
            username=username.lower(), password=make_password(password), visibility=visibility
        )

    def create_superuser(self, username: str, password: str | None) -> Reader:
        return self.create(
            username=username.lower(),
            password=make_password(password),
            is_staff=True,
            is_superuser=True,
        )


ReaderManager = AccountManager.from_queryset(ReaderQuerySet)


class Reader(AbstractBaseUser, PermissionsMixin):  # type: ignore[django-manager-missing]
    """A site account, or a reader from an import, who has a source and cannot log in."""

    username = models.CharField(max_length=40, unique=True, validators=USERNAME_VALIDATORS)
    email = models.EmailField(blank=True, db_default="")
    visibility = models.CharField(max_length=9, choices=Visibility, default=Visibility.FOLLOWERS)
    is_active = models.BooleanField(default=True, db_default=True)
    is_staff = models.BooleanField("staff", default=False, db_default=False)
    new_authors_only = models.BooleanField(default=False, db_default=False)
    standing = models.CharField(
        max_length=10, choices=Standing, default=Standing.USUAL, db_default=Standing.USUAL
    )
    # It came by an invitation, or the staff made it.
    is_invited = models.BooleanField("invited", default=False, db_default=False, editable=False)
    joined_at = models.DateTimeField(db_default=Now(), editable=False)

    source = models.ForeignKey(Source, models.CASCADE, null=True, editable=False, db_index=False)
    external_id = models.CharField(max_length=64, blank=True, editable=False)
    age = models.PositiveSmallIntegerField(null=True, editable=False)
    location = models.TextField(blank=True, editable=False)

    objects = ReaderManager()
    devices: models.Manager[Device]

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "external_id"], name="one_reader_per_id"),
            models.CheckConstraint(
                condition=Q(username=Lower("username")), name="username_in_lower_case"
            ),
            models.CheckConstraint(
                condition=Q(visibility__in=Visibility.values), name="known_visibility"
            ),
            models.CheckConstraint(
                condition=Q(source=None) | Q(password="!", is_staff=False, is_superuser=False),
                name="imported_readers_cannot_log_in",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("reader", args=[self.username])

    def logged_in_devices(self) -> models.QuerySet[Device]:
        return self.devices.filter(expiry__gt=Now()).order_by("-id")

    def followed_ids(self) -> models.QuerySet[Follow, Any]:
        """A follow of a reader who has gone private is kept, but opens nothing."""
        is_open = Q(followed__visibility=Visibility.PUBLIC)
        is_let_in = Q(followed__visibility=Visibility.FOLLOWERS, is_approved=True)
        return self.follows.filter(is_open | is_let_in).values("followed")

    def approver_ids(self) -> models.QuerySet[Follow, Any]:
        """Those among them who have approved this reader."""
        return self.followed_ids().filter(is_approved=True)

    def estranged_ids(self) -> models.QuerySet[Block, Any]:
        """Those whom they have blocked, and those who have blocked them."""
        blocks = Block.objects.filter(Q(blocker=self) | Q(blocked=self))
        return blocks.values(other=F("blocker") + F("blocked") - self.pk)

    @property
    def origin(self) -> str:
        """ "account", "imported" or "simulated"."""
        if self.source is None:
            return "account"
        return "simulated" if self.source.is_simulated else "imported"

    @property
    def age_band(self) -> str:
        return hints.age_band(self.age)

    @age_band.setter
    def age_band(self, band: str) -> None:
        self.age = hints.AGE_BANDS.get(band)

    @property
    def country(self) -> str:
        return hints.country_code(self.location)

    @country.setter
    def country(self, code: str) -> None:
        self.location = code

    def follow_request_count(self) -> int:
        if self.visibility != Visibility.FOLLOWERS:
            return 0
        return len(_requests_to_follow(self))

    @classmethod
    def normalize_username(cls, username: str) -> str:
        # A form that has refused a name passes None.
        return username and super().normalize_username(username).lower()


@prepared
def _requests_to_follow(reader: Reader) -> models.QuerySet[Follow, int]:
    return reader.followers.filter(is_approved=False).values_list("id", flat=True)


class Device(AbstractAuthToken):  # type: ignore[misc]
    """An app that is logged in. Only the hash of its token is kept."""

    id = models.BigAutoField(primary_key=True)
    digest = models.CharField(max_length=128, unique=True)
    user = models.ForeignKey(Reader, models.CASCADE, related_name="devices")
    name = models.CharField(max_length=80, blank=True)
    expiry = models.DateTimeField()

    objects: ClassVar[Any]

    @property
    def last_used(self) -> datetime:
        """To the hour, which is how often use puts the expiry off."""
        return self.expiry - knox_settings.TOKEN_TTL  # type: ignore[no-any-return]


class Follow(models.Model):
    follower = models.ForeignKey(Reader, models.CASCADE, related_name="follows", db_index=False)
    followed = models.ForeignKey(Reader, models.CASCADE, related_name="followers")
    # By the followed reader. An open account can be followed without that.
    is_approved = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["follower", "followed"], name="followed_once"),
            models.CheckConstraint(condition=~Q(follower=F("followed")), name="not_oneself"),
        ]

    def __str__(self) -> str:
        return f"{self.follower_id} follows {self.followed_id}"

    @property
    def is_waiting(self) -> bool:
        """Whether it is only a request so far."""
        return not self.is_approved and self.followed.visibility != Visibility.PUBLIC


class Block(models.Model):
    blocker = models.ForeignKey(Reader, models.CASCADE, related_name="blocks", db_index=False)
    blocked = models.ForeignKey(Reader, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blocker", "blocked"], name="blocked_once")]

    def __str__(self) -> str:
        return f"{self.blocker_id} blocks {self.blocked_id}"


class HiddenText(models.Model):
    """A review, or a collection's title and description, that the staff have hidden."""

    reader = models.ForeignKey(Reader, models.CASCADE, related_name="hidden_texts")
    text = models.TextField()

    def __str__(self) -> str:
        return f"Hidden text {self.pk}"


def new_invitation_code() -> str:
    return secrets.token_hex(10)


def in_two_weeks() -> datetime:
    return timezone.now() + timedelta(weeks=2)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self, code: str) -> InvitationQuerySet:
        return self.filter(code=code.lower(), uses_left__gt=0, expires_at__gt=Now())


class Invitation(models.Model):
    note = models.CharField("whom it is for", max_length=200, blank=True)
    code = models.CharField(max_length=20, unique=True, default=new_invitation_code, editable=False)
    uses_left = models.PositiveIntegerField(default=1)
    expires_at = models.DateTimeField(default=in_two_weeks)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.note or f"Invitation {self.pk}"

    def get_absolute_url(self) -> str:
        return f"{reverse('account_signup')}?invitation={self.code}"
