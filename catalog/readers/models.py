from collections.abc import Callable
from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import PermissionsMixin
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower, Now

from catalog.readers import hints
from catalog.readers.handles import is_handle


class Visibility(models.TextChoices):
    PUBLIC = "public", "Everyone"
    FOLLOWERS = "followers", "Followers that I approve"
    PRIVATE = "private", "Only me"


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


class ReaderManager(BaseUserManager["Reader"]):
    def accounts(self) -> models.QuerySet["Reader"]:
        return self.filter(source=None)

    def administrators(self) -> models.QuerySet["Reader"]:
        return self.accounts().filter(is_superuser=True)

    def get_by_natural_key(self, username: str | None) -> "Reader":
        return self.get(username=(username or "").lower())

    def create_user(
        self, username: str, password: str | None, visibility: str = Visibility.FOLLOWERS
    ) -> "Reader":
        return self.create(
            username=username.lower(), password=make_password(password), visibility=visibility
        )

    def create_superuser(self, username: str, password: str | None) -> "Reader":
        return self.create(
            username=username.lower(),
            password=make_password(password),
            is_staff=True,
            is_superuser=True,
        )


class Reader(AbstractBaseUser, PermissionsMixin):
    """A site account, or a reader from an import, who has a source and cannot log in."""

    username = models.CharField(max_length=40, unique=True, validators=USERNAME_VALIDATORS)
    email = models.EmailField(blank=True, db_default="")
    visibility = models.CharField(max_length=9, choices=Visibility, default=Visibility.FOLLOWERS)
    is_active = models.BooleanField(default=True, db_default=True)
    is_staff = models.BooleanField("staff", default=False, db_default=False)
    new_authors_only = models.BooleanField(default=False, db_default=False)
    joined_at = models.DateTimeField(db_default=Now(), editable=False)

    source = models.ForeignKey(Source, models.CASCADE, null=True, editable=False, db_index=False)
    external_id = models.CharField(max_length=64, blank=True, editable=False)
    age = models.PositiveSmallIntegerField(null=True, editable=False)
    location = models.TextField(blank=True, editable=False)

    objects: ClassVar[ReaderManager] = ReaderManager()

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

    @property
    def age_band(self) -> str:
        return hints.age_band(self.age)

    @property
    def country(self) -> str:
        return hints.country_code(self.location)

    @classmethod
    def normalize_username(cls, username: str) -> str:
        return super().normalize_username(username).lower()
