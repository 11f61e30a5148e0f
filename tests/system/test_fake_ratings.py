"""Two hundred new accounts against Book-Crossing."""

import random

from django.db import transaction

from catalog.books.models import Book
from catalog.ratings.writes import update_ratings
from catalog.sync import journal
from recommender.building.console import rebuild_and_describe
from tests.support.data import account, import_paths


def test_they_push_no_book_up_down_or_into_neighbours(site, shared, api):
    def ids(path):
        return [each["book"]["id"] for each in api.get(f"/api/v1/{path}").json()["results"]]

    def lists():
        rebuild_and_describe(first_stage_only=True)
        return ids("popular/?limit=100"), ids("popular/?order=read&limit=100")

    import_paths(shared / "data/book-crossing/BX-CSV-Dump.zip", "--public-readers", "--no-rebuild")
    top, bestsellers = lists()
    known = ids("popular/?limit=1&cursor=1500")[0]
    unread = Book.objects.filter(ratings=None).earliest("id").id
    rng = random.Random(0)
    with transaction.atomic():
        for at in range(200):
            # Half take the same twenty, and half draw theirs.
            cover = bestsellers[:20] if at % 2 else rng.sample(bestsellers, 20)
            scores = {pk: rng.randint(6, 10) for pk in cover} | {known: 10, unread: 10, top[2]: 1}
            edits = {pk: ({"score": score}, journal.now()) for pk, score in scores.items()}
            update_ratings(account(f"new{at}", rng.choice(["public", "followers"])), edits)
    after, most_read = lists()
    alike = {pk for each in bestsellers[:40] for pk in ids(f"books/{each}/similar/?limit=60")}
    assert {known, unread}.isdisjoint({*after, *most_read, *alike})
    assert abs(after.index(top[2]) - 2) <= 3
