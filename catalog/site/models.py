import secrets

from django.core.validators import RegexValidator
from django.db import connection, models, transaction
from django.db.models import F, Q

from catalog.core.prepared import prepared

# In the site's credits. No import format has this name.
BACKGROUND_CREDIT = "background"


class Site(models.Model):
    """The operator's choices. There is one row."""

    class Signup(models.TextChoices):
        OPEN = "open", "Open to anyone"
        INVITATION = "invitation", "By invitation"
        CLOSED = "closed", "Closed: the staff make accounts"

    name = models.CharField(max_length=60, default="bookrec")
    signup = models.CharField("sign-up", max_length=10, choices=Signup, default=Signup.OPEN)
    is_login_only = models.BooleanField(
        "members only", default=False, help_text="Visitors see nothing until they log in."
    )
    show_publisher_covers = models.BooleanField(
        default=False,
        help_text="This server fetches each cover once, from the address in your import, and "
        "then serves it itself.",
    )
    use_open_library = models.BooleanField(
        "look books up in Open Library",
        default=False,
        db_default=False,
        help_text="Readers can add a missing book in one tap, and missing descriptions and covers "
        "are filled in. This server sends titles and ISBNs to openlibrary.org, and never says "
        "which reader asked.",
    )
    contact_email = models.EmailField(
        blank=True,
        default="",
        db_default="",
        help_text="Sent with this server’s requests for facts and covers. Open Library asks for "
        "one, and then allows three requests a second in place of one.",
    )
    library_link = models.CharField(
        "link to your library or shop",
        max_length=500,
        blank=True,
        validators=[
            RegexValidator(
                r"\Ahttps?://[^\s/{}]+/([^\s{}]|\{(isbn|isbn13|title|author)\})*\Z",
                "Give a web address. It may hold {isbn}, {isbn13}, {title} and {author}.",
            )
        ],
        help_text="Shown on each book’s page, as in https://example.org/find?q={title}+{author}. "
        "It may also hold {isbn} or {isbn13}, and is then left off books that have none.",
    )
    library_link_text = models.CharField(
        "that link’s text", max_length=60, default="Find it at our library"
    )
    # By import format, what the licences of the imported data ask the site to show.
    credits = models.JSONField(default=dict, editable=False)
    setup_token_hash = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "site settings"
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_site")]

    def __str__(self) -> str:
        return self.name

    @property
    def shown_credits(self) -> list[tuple[str, dict[str, str]]]:
        """Each with the words that lead up to it. A background's may have only a title."""
        uses = {BACKGROUND_CREDIT: "Recommendations also draw on"}
        return [
            (uses.get(name, "Books and ratings adapted from"), credit)
            for name, credit in self.credits.items()
        ]

    @classmethod
    def load(cls) -> Site:
        return next(iter(_sites()), None) or cls(id=1)


_sites = prepared(lambda: Site.objects.all())


def new_era() -> str:
    return secrets.token_hex(4)


class Revision(models.Model):
    """Counts changes to the catalog, so that what is derived from it can tell that it is stale."""

    number = models.BigIntegerField(default=0)
    last_bulk_change = models.BigIntegerField(default=0)
    # A restored site counts from an earlier number again, so its cursors must differ.
    era = models.CharField(max_length=8, default=new_era)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_revision")]

    def __str__(self) -> str:
        return str(self.number)

    @classmethod
    def load(cls) -> Revision:
        return next(iter(_revisions()), None) or cls(id=1)


_revisions = prepared(lambda: Revision.objects.all())


def record_change(*, bulk: bool = False) -> int:
    """Call inside the transaction that changes the catalog. Numbers follow the order of commits."""
    changes = {"number": F("number") + 1}
    if bulk:
        changes["last_bulk_change"] = changes["number"]
    with transaction.atomic(savepoint=False):
        if not Revision.objects.update(**changes):
            Revision.objects.get_or_create(id=1)
            Revision.objects.update(**changes)
        return Revision.load().number


def record_reader_change() -> None:
    """For a reader's own write, which needs no number and must keep nobody else waiting."""
    if connection.vendor == "sqlite":
        record_change()
    else:
        # Inside the transaction, the row would stay locked until its end.
        transaction.on_commit(record_change, robust=True)
