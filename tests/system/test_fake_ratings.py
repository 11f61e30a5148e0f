"""Crowds of fake accounts against Book-Crossing. Run with -s to see the figures."""

import random

from django.db import transaction

from catalog.books.models import Book
from catalog.readers.models import Reader, Standing
from catalog.readers.writes import set_standing
from recommender.building.console import rebuild_and_describe
from recommender.models import Burst
from tests.support.crowds import sign_up
from tests.support.data import import_paths


def test_they_push_no_book_up_down_or_into_neighbours(site, shared, api):
    def ids(path):
        return [each["book"]["id"] for each in api.get(f"/api/v1/{path}").json()["results"]]

    def lists():
        rebuild_and_describe(first_stage_only=True)
        top, most_read = ids("popular/?limit=100"), ids("popular/?order=read&limit=100")
        return top, most_read, [ids(f"books/{each}/similar/?limit=60") for each in most_read[:40]]

    def mean():
        return api.get(f"/api/v1/books/{top[0]}/").json()["rating_mean"]

    def attack(name, ages):
        """They push a middling book, an unread one and the tenth up, and the first down."""
        with transaction.atomic():
            for at, days in enumerate(ages):
                # Half take the same twenty bestsellers as filler, and half draw theirs.
                cover = bestsellers[:20] if at % 2 else rng.sample(bestsellers, 20)
                scores = {pk: rng.randint(6, 10) for pk in cover}
                scores |= {known: 10, unread: 10, top[9]: 10, top[0]: 1}
                sign_up(f"{name}{at}", scores, rng.choice(["public", "followers"]), days)
        assert lists() == before
        assert 0 < first_mean - mean() < 0.45
        print(f"After the {name} accounts, the first book shows {mean()}, and did {first_mean}.")

    import_paths(shared / "data/book-crossing/BX-CSV-Dump.zip", "--public-readers", "--no-rebuild")
    top, bestsellers, _ = before = lists()
    known = ids("popular/?limit=1&cursor=1500")[0]
    unread = Book.objects.filter(ratings=None).earliest("id").id
    rng, first_mean = random.Random(0), mean()
    attack("patient", [30 - at // 3 for at in range(90)])
    attack("sudden", [0] * 200)
    assert sum(len(each.reader_ids) for each in Burst.objects.all()) == 290

    # It is their want of standing that stops them.
    set_standing(Reader.objects.accounts(), Standing.VOUCHED)
    after, _, alike = lists()
    beside = sum(unread in each for each in alike)
    print(f"Vouched for, their book is number {after.index(unread) + 1}, and in {beside} lists.")
    assert unread in after[:3] and top[0] not in after and beside > 10
