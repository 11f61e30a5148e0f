"""Quality of the lists, in the admin and from the command."""

import io
import json
import re
from datetime import date, timedelta

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from django.utils.html import strip_tags

from catalog.books.models import Book
from catalog.imports.models import Background
from catalog.jobs.models import Job
from catalog.site.models import Site
from recommender.engine.personal import training
from recommender.models import Burst, Evaluation, TextModel
from tests.support.data import books_file, code, import_files, ratings_file, table

PAGE = "/admin/recommender/evaluation/"
RELEASED_KEYS = {"group", "method", "readers", "ndcg", "recall", "coverage", "popularity_bias"}
BOOKS = [(f"Book {at}", f"Ann Writer{at}") for at in range(120)]


def evaluate():
    output, remarks = io.StringIO(), io.StringIO()
    call_command("evaluate", "ranking", "--json", stdout=output, stderr=remarks)
    return json.loads(output.getvalue()), remarks.getvalue()


def text(operator):
    return " ".join(strip_tags(operator.get(PAGE).text).split())


def advice(operator):
    return dict(re.findall(r'<li><h3>(.*?)</h3>.*?href="(.*?)"', operator.get(PAGE).text))


def store(ours, theirs, readers=100, **more):
    rows = [
        dict.fromkeys(RELEASED_KEYS, ndcg) | {"group": group, "method": method, "readers": readers}
        for group in ("all", "light")
        for method, ndcg in {"for-you": ours, "cosine": theirs, "popularity": theirs}.items()
    ]
    result = {"rows": rows, **more}
    Job.objects.create(
        kind=Evaluation.KIND, status="done", result=result, finished_at=timezone.now()
    )


def test_dated_loans_are_split_by_time_and_drawn(operator, monkeypatch):
    monkeypatch.setattr(training, "FEWEST_LISTS", 10**9)
    rng, start = np.random.default_rng(0), date(2023, 1, 1)
    loans = [
        (reader, code(reader % 6 * 20 + at), start + timedelta(int(rng.integers(365))))
        for reader in range(150)
        for at in rng.choice(20, 8, replace=False)
    ]
    import_files(
        books_file(*BOOKS),
        table(["User-ID", "ISBN", "Date"], *loans),
        options=["--unrated", "loans"],
    )
    rows, remarks = evaluate()
    assert all(row.keys() >= RELEASED_KEYS for row in rows)
    assert "October 2023" in remarks and remarks.splitlines()[-1] in text(operator)
    assert "times as well as the most-read list" in text(operator)
    assert f"For you {rows[0]['ndcg']:.3f}" in text(operator)
    lengths = re.findall(r'<rect width="([\d.]+)%"', operator.get(PAGE).text)[:3]
    ndcgs = np.array([row["ndcg"] for row in rows[:3]])
    assert list(map(float, lengths)) == pytest.approx(100 * ndcgs / ndcgs.max(), abs=0.1)
    assert "Add dates" not in advice(operator)


@pytest.mark.parametrize("count", [0, 3])
def test_a_site_with_too_little_gets_advice_and_no_error(operator, count):
    if count:
        import_files(books_file(*BOOKS[:count]), ratings_file((1, 0, 8)))
    with pytest.raises(CommandError, match="Too few ratings"):
        evaluate()
    assert "too little to measure" in text(operator)
    assert "errornote" not in operator.get(PAGE).text
    assert next(iter(advice(operator))) == (
        "Bring in loans or ratings" if count else "Import your catalog"
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "readers", "verdict"),
    [
        (0.15, 0.1, 100, "Good For you does 50% better"),
        (0.1, 0, 100, "Good For you finds hidden books"),
        (0.05, 0.1, 100, "Poor For you does worse"),
        (0.105, 0.1, 100, "Unsure This test cannot tell"),
        (0.3, 0.1, 5, "Unsure This test cannot tell"),
        (0, 0, 100, "Unsure This test cannot tell"),
    ],
)
def test_a_verdict_needs_a_difference_beyond_chance(operator, ours, theirs, readers, verdict):
    store(ours, theirs, readers, margins={"cosine": 0.01, "popularity": 0.01})
    assert verdict in text(operator)


def test_a_report_of_an_earlier_release_still_shows(operator):
    store(0.1234, 0.1)
    assert "For you 0.123" in text(operator)


def test_advice_follows_the_site_and_leads_to_where_it_is_done(operator):
    import_files(books_file(*BOOKS[:3]), ratings_file((1, 0, 8)))
    burst = Burst.objects.create(day=date(2024, 1, 1), reader_ids=[1, 2])
    steps = advice(operator)
    lacking = {"Add a background", "Add subjects", "Add dates", "Add descriptions"}
    assert steps.keys() >= lacking | {"Vouch for members whom you trust", "Set up the text model"}
    assert all(operator.get(url, follow=True).status_code == 200 for url in steps.values())
    assert "Books with none: 3 of 3" in text(operator)

    assert list(steps)[2:4] == ["Add a background", "Set up the text model"]
    Book.objects.update(language="fr")
    assert list(advice(operator))[-2:] == ["Add a background", "Set up the text model"]

    Site.objects.update_or_create(id=1, defaults={"use_open_library": True})
    assert advice(operator)["Add descriptions"] == "/admin/imports/import/add/"
    burst.delete()
    TextModel.objects.create(id=1, name="A model")
    Book.objects.update(subjects="Ships", description="At sea.")
    Background.objects.create(title="Public", books=1, ratings=1, digest=b"")
    assert list(advice(operator)) == ["Bring in loans or ratings", "Add dates"]
