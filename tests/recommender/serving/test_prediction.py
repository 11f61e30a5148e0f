import io
import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from catalog.ratings.writes import rate
from recommender.models import Tuning
from tests.support import data
from tests.support.data import book, table, titles

RNG = np.random.default_rng(0)
ROWS = [(u, i, int(RNG.integers(0, 4)) + i % 3) for u in range(1, 30) for i in range(1, 12)]
SAVED_AS = {
    "MovieLens 100K": table(*[(*row, 881250949) for row in ROWS], delimiter="\t"),
    "MovieLens 1M": "".join("{}::{}::{}::978300760\n".format(*row) for row in ROWS),
    "MovieLens CSV": table(["userId", "movieId", "rating", "timestamp"], *[(*r, 1) for r in ROWS]),
    "CiaoDVD": table(*[(u, i, 1, 7, score, "2000-07-12") for u, i, score in ROWS]),
    "spaces": "".join("{}  {} {}\n".format(*row) for row in ROWS),
    "a title, other order": "My data\n\n"
    + table(
        ["Stars", "Film", "Member"], *[(f"{s},0", f"F {i}", u) for u, i, s in ROWS], delimiter=";"
    ),
}


def evaluate(*arguments):
    output = io.StringIO()
    call_command("evaluate", "ratings", *map(str, arguments), stdout=output, stderr=io.StringIO())
    return json.loads(output.getvalue()) if "--json" in arguments else output.getvalue()


@pytest.fixture
def on_file(tmp_path):
    def run(text, *arguments):
        (tmp_path / "ratings").write_text(text)
        return evaluate(tmp_path / "ratings", "--methods", "baseline", "--json", *arguments)

    return run


@pytest.mark.parametrize("how", SAVED_AS)
def test_every_format_gives_the_same(on_file, how):
    [clean], [found] = on_file(table(["user", "item", "rating"], *ROWS)), on_file(SAVED_AS[how])
    assert found.keys() == {"method", "rmse", "mae", "coverage", "seconds"}
    assert found["rmse"] == clean["rmse"] and 1 < found["rmse"] < 1.3


def test_unknown_columns_are_asked_for_and_bad_options_named(on_file):
    text = table(["wer", "was", "wie"], *ROWS)
    assert on_file(text, "--column=wer=user", "--column=2=item", "--column=wie=rating")
    for words, arguments in {
        "--column": [],
        "no method": ["--methods", "magic"],
        "--test-share": ["--test-share", "nan"],
    }.items():
        with pytest.raises(CommandError, match=words):
            on_file(text, *arguments)


def test_book_crossings_zero_is_no_rating(on_file):
    rows = [(u, data.code(i), 8 * (i % 2)) for u, i, _ in ROWS]
    assert on_file(table(data.RATINGS, *rows))[0]["rmse"] == 0


def test_sweeps_folds_and_a_report(on_file, tmp_path):
    rows = on_file(SAVED_AS["CiaoDVD"], "--sweeps", "--folds", 3, "--report", tmp_path / "r.html")
    shared = [row["coverage"] for row in rows if row.get("min_shared") and "item" in row["method"]]
    assert len(rows) == 31 and shared[0] > 0.5 and shared[-1] == 0
    assert (tmp_path / "r.html").read_text().count("data:image/svg") == 3


@pytest.fixture
def camps(site):
    """Even readers love the even books, and odd readers the odd. Nobody has read the last."""
    books = [(f"Story {chr(65 + at)}", f"Ann {chr(65 + at)}uthor") for at in range(13)]
    ratings = [
        (reader, at, 9 if (reader + at) % 2 == 0 else 3)
        for reader in range(80)
        for at in range(12)
        if (reader * 7 + at * at) % 5
    ]
    data.import_files(data.books_file(*books), data.ratings_file(*ratings), rebuild=True)


def test_a_prediction_follows_live_ratings_and_is_silent_on_thin_evidence(
    camps, reader, api_as, reader_client
):
    def predicted(letter):
        return (
            api_as(reader)
            .get(f"/api/v1/books/{book(f'Story {letter}').id}/")
            .json()["predicted_score"]
        )

    for at, letter in enumerate("ABCDEF"):
        assert (predicted("K") is None) == (at < 5)
        rate(reader, book(f"Story {letter}"), 3 if at % 2 else 9)
    assert predicted("K") > 7.5 and predicted("L") < 4.5
    assert predicted("A") is None and predicted("M") is None
    assert (
        "You would probably give this four"
        in reader_client.get(book("Story K").get_absolute_url()).text
    )
    for at, letter in enumerate("ABCDEF"):
        rate(reader, book(f"Story {letter}"), 9 if at % 2 else 3)
    assert predicted("K") < 4.5


def test_the_admin_compares_describes_and_switches(camps, operator, api):
    def measured(name, **form):
        operator.post(f"/admin/recommender/{name}/", form)
        assert "Waiting for a worker" in operator.get(f"/admin/recommender/{name}/").text
        data.run_jobs()
        return operator.get(f"/admin/recommender/{name}/?measure=pearson").text

    def like_a():
        return titles(api.get(f"/api/v1/books/{book('Story A').id}/similar/"))

    assert measured("comparison").count("data:image/svg") == 3
    assert "Sparsity" in measured("survey")
    assert "Switch to Pearson" in measured("trial", find="story a") and "Story B" in like_a()[:11]
    operator.post("/admin/recommender/trial/", {"switch": "pearson"})
    data.rebuild()
    assert Tuning.load().similarity == "pearson"
    assert set(like_a()[:5]) == {f"Story {letter}" for letter in "CEGIK"}
    assert "hybrid" in evaluate("--methods", "hybrid")
