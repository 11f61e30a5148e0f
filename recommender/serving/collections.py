"""Collections like others, and books that would fit one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from django.db.models import Count

from catalog.collections.models import Collection, CollectionQuerySet, Item, Verdict
from catalog.readers.visibility import Viewer
from recommender.engine.social import Table, closeness
from recommender.serving import personal
from recommender.serving.entries import CollectionEntry, Entry

LONGEST, CANDIDATES = 60, 300
MOST_BOOKS = 400
# With this many ratings, a collection's books count for half as much as with none.
FEW_RATINGS = 3


def similar_collections(
    viewer: Viewer, seeds: Sequence[Collection], span: slice
) -> list[CollectionEntry]:
    """Rated alike by the readers whom the viewer may see or, while those are few, filled alike."""
    if not seeds:
        return []
    seed_ids = [seed.id for seed in seeds]
    others = Collection.objects.visible_to(viewer).exclude(id__in=seed_ids)
    by_ratings, rater_counts = _rated_alike(viewer, seed_ids, others)
    by_books, shared = _filled_alike(seed_ids, others)
    trust = FEW_RATINGS / (FEW_RATINGS + max(rater_counts, default=0))
    scores: dict[int, float] = defaultdict(float)
    for (_, other), score in by_ratings.items():
        scores[other] += score
    for other, score in by_books.items():
        scores[other] += trust * score
    best = sorted(filter(scores.get, scores), key=lambda other: (-scores[other], other))[:LONGEST][
        span
    ]
    entries = []
    for collection in others.in_order(best):
        rated, seed = max(
            (by_ratings.get((each.id, collection.id), 0), at) for at, each in enumerate(seeds)
        )
        if rated >= trust * by_books.get(collection.id, 0):
            reason, basis = f"Rated like “{seeds[seed].title}” by the same readers", "ratings"
        else:
            count = shared[collection.id]
            whose = f"“{seeds[0].title}”" if len(seeds) == 1 else "collections that you looked at"
            reason, basis = f"Shares {count} book{'s' * (count != 1)} with {whose}", "books"
        entries.append(CollectionEntry(collection, scores[collection.id], reason, basis))
    return entries


def fitting_books(collection: Collection, count: int) -> list[Entry]:
    ids = list(collection.items.order_by("-position").values_list("book", flat=True))
    return personal.going_with(ids, count, "Goes with {}")


def _rated_alike(
    viewer: Viewer, seed_ids: list[int], others: CollectionQuerySet
) -> tuple[dict[tuple[int, int], float], list[int]]:
    """Closeness by (seed, other), on the inverted table; and how many rated each seed."""
    verdicts = Verdict.objects.visible_to(viewer)
    own = verdicts.filter(collection__in=seed_ids)
    ours = Table.of(list(own.values_list("collection", "reader", "score")))
    overlap = verdicts.filter(others.includes("collection"), reader__in=own.values("reader"))
    shared = Table.of(list(overlap.values_list("collection", "reader", "score")))
    totals = verdicts.totals(overlap.values_list("collection", flat=True))
    ids = np.unique(shared.rows)
    sizes = np.array([totals.get(each, (1, 0))[0] for each in ids.tolist()], np.int64)
    found: dict[tuple[int, int], float] = {}
    for seed in seed_ids:
        row = Table(*(column[ours.rows == seed] for column in ours))
        scores = closeness(row, shared, ids, sizes).tolist()
        found |= {(seed, other): score for other, score in zip(ids.tolist(), scores, strict=True)}
    return found, [int(np.count_nonzero(ours.rows == seed)) for seed in seed_ids]


def _filled_alike(
    seed_ids: list[int], others: CollectionQuerySet
) -> tuple[dict[int, float], dict[int, int]]:
    """The cosine between sets of books, and how many are shared."""
    own = Item.objects.filter(collection__in=seed_ids).in_order()
    books = set(own.values_list("book", flat=True)[:MOST_BOOKS])
    overlap = Item.objects.filter(others.includes("collection"), book__in=books).values_list(
        "collection"
    )
    shared = dict(
        overlap.annotate(shared=Count("*")).order_by("-shared", "collection")[:CANDIDATES]
    )
    sizes = Item.objects.sizes(shared)
    cosines = {
        pk: count / (len(books) * (sizes.get(pk) or count)) ** 0.5 for pk, count in shared.items()
    }
    return cosines, shared
