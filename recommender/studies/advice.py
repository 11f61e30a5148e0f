"""What would most improve a site's lists, judged from the site as it stands."""

from typing import NamedTuple

from django.db.models import Count, Q
from django.urls import reverse

from catalog.books.models import Book
from catalog.imports.models import Background
from catalog.ratings.models import Rating
from catalog.readers.models import Standing
from catalog.site.models import Site
from recommender.evaluation.splits import DATED_SHARE
from recommender.models import Burst, TextModel
from recommender.text.books import is_english

# With fewer votes than this, most books lack the three readers who would link them to others.
FEW_VOTES = 1000
# With more than this, a site's own readers say more than public data could.
MANY_VOTES = 200_000
# A catalog is short of something if more than this share of its books lack it.
LACKING_SHARE = 0.25
LANGUAGE_SAMPLE = 500


class Advice(NamedTuple):
    title: str
    reason: str
    link_text: str
    url: str


def what_would_help() -> list[Advice]:
    """The likeliest to help come first."""
    importing = reverse("admin:imports_import_add")
    books = Book.objects.in_catalog().aggregate(
        all=Count("id"),
        no_subjects=Count("id", filter=Q(subjects="")),
        no_description=Count("id", filter=Q(description="")),
    )
    if not books["all"]:
        return [Advice("Import your catalog", "It has no books yet.", "Import data", importing)]
    has_date = Q(started_on__isnull=False) | Q(finished_on__isnull=False)
    votes = Rating.objects.reads().aggregate(all=Count("id"), dated=Count("id", filter=has_date))

    advice = _held_ratings()
    if votes["all"] < FEW_VOTES:
        reason = (
            f"Loans and ratings so far: {votes['all']:,}. Lists learn most from who read what, "
            "and loans with no scores do well."
        )
        advice.append(Advice("Bring in loans or ratings", reason, "Import them", importing))
    # The offered public data and text model are English, and do less for other catalogs.
    borrowing = _background(votes["all"]) + _text_model()
    is_english_catalog = _is_mostly_english()
    if is_english_catalog:
        advice += borrowing
    if books["no_subjects"] > LACKING_SHARE * books["all"]:
        reason = (
            f"Books with none: {books['no_subjects']:,} of {books['all']:,}. Subjects lead "
            "readers to new and little-read books, and give books their genres."
        )
        advice.append(Advice("Add subjects", reason, "Import a catalog with subjects", importing))
    if votes["all"] and votes["dated"] <= DATED_SHARE * votes["all"]:
        reason = (
            f"Loans and ratings with a date: {votes['dated']:,} of {votes['all']:,}. With dates, "
            "lists follow what people have read lately, and this page can test them on the future."
        )
        advice.append(
            Advice("Add dates", reason, "Import them again with a Date column", importing)
        )
    if books["no_description"] > LACKING_SHARE * books["all"]:
        reason = (
            f"Books with none: {books['no_description']:,} of {books['all']:,}. A description "
            "shows what a book is like before anyone has read it."
        )
        if Site.load().use_open_library:
            link = "Import a catalog with descriptions", importing
        else:
            link = "Let Open Library fill them in", reverse("admin:site_site_changelist")
        advice.append(Advice("Add descriptions", reason, *link))
    return advice if is_english_catalog else advice + borrowing


def _is_mostly_english() -> bool:
    newest = Book.objects.in_catalog().order_by("-id")[:LANGUAGE_SAMPLE]
    rows = newest.values_list("language", "title", "description")
    found = [
        is_english(language, f"{title} {description}") for language, title, description in rows
    ]
    return found.count(True) >= found.count(False)


def _background(vote_count: int) -> list[Advice]:
    if vote_count >= MANY_VOTES or Background.objects.exists():
        return []
    reason = (
        "A site of this size can learn from public data which books go together, without "
        "showing any of it. It helps as far as that data has your books or their authors."
    )
    url = reverse("admin:imports_background_changelist")
    return [Advice("Add a background", reason, "Borrow from public data", url)]


def _text_model() -> list[Advice]:
    if TextModel.objects.exists():
        return []
    reason = (
        "It reads descriptions and subjects for their meaning, and so finds books that are alike "
        "before anyone has read both. The usual model knows only English."
    )
    url = reverse("admin:recommender_textmodel_changelist")
    return [Advice("Set up the text model", reason, "Go to the text model", url)]


def _held_ratings() -> list[Advice]:
    waiting = Burst.objects.filter(standing=Standing.USUAL).values_list("reader_ids", flat=True)
    if not (count := sum(map(len, waiting))):
        return []
    reason = (
        f"Accounts whose ratings are held back: {count:,}. They count in nobody else’s lists "
        "until those accounts have standing."
    )
    url = reverse("admin:recommender_burst_changelist")
    return [Advice("Vouch for members whom you trust", reason, "See the held ratings", url)]
