"""Collections like others, and books that would fit one."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import Count, Q, QuerySet
from django.template.defaultfilters import pluralize

from catalog.collections.models import Collection, CollectionRating, CollectionRatingQuerySet, Item
from catalog.collections.queries import book_ids_in, visible_in_order
from catalog.core.prepared import prepared
from catalog.ratings.standing import PLACES_WITHOUT_STANDING, counts_for
from catalog.readers.models import Standing
from catalog.readers.visibility import Viewer
from recommender.engine.social import ScoreTable, closeness
from recommender.serving import personal
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offered, Offers
from recommender.serving.recommendations import CollectionRecommendation

LONGEST, CANDIDATES = 60, 80
MOST_BOOKS = 400
# With this many ratings, a collection's books count for half as much as with none.
FEW_RATINGS = 3
OWNER = "collection__owner__"


def similar_collections(
    viewer: Viewer, seeds: Sequence[Collection], span: slice
) -> list[CollectionRecommendation]:
    """Rated alike by the readers whom the viewer may see or, while those are few, filled alike."""
    if not seeds:
        return []
    seed_ids = [seed.id for seed in seeds]
    build = CurrentBuild.now()
    by_ratings, rater_counts = _rated_alike(viewer, seed_ids, build.is_young)
    by_books, shared = _filled_alike(build, viewer, seeds)
    trust = FEW_RATINGS / (FEW_RATINGS + max(rater_counts, default=0))
    scores: dict[int, float] = defaultdict(float)
    for (_, other), score in by_ratings.items():
        scores[other] += score
    for other, score in by_books.items():
        scores[other] += trust * score
    alike = [other for other in scores if scores[other]]
    best = sorted(alike, key=lambda other: (-scores[other], other))[:LONGEST]
    recommendations = []
    for collection in visible_in_order(viewer, best[span]):
        rated, seed = max(
            (by_ratings.get((each.id, collection.id), 0), at) for at, each in enumerate(seeds)
        )
        if rated >= trust * by_books.get(collection.id, 0):
            reason, basis = f"Rated like {_name(seeds[seed])} by the same readers", "ratings"
        else:
            count = shared[collection.id]
            whose = _name(seeds[0]) if len(seeds) == 1 else "collections that you looked at"
            reason, basis = f"Shares {count} book{pluralize(count)} with {whose}", "books"
        recommendations.append(
            CollectionRecommendation(collection, scores[collection.id], reason, basis)
        )
    return recommendations


def fitting_books(viewer: Viewer, collection: Collection, count: int, start: int = 0) -> Offered:
    ids = book_ids_in(viewer, collection)[::-1]
    return personal.going_with(Offers(viewer), ids, "Goes with {}", count, start)


def _name(collection: Collection) -> str:
    if collection.is_favourites:
        return f"{collection.owner.username}’s favourites"
    return f"“{collection.title}”"


def _rated_alike(
    viewer: Viewer, seed_ids: list[int], is_young: bool
) -> tuple[dict[tuple[int, int], float], list[int]]:
    """Closeness by (seed, other), on the inverted table; and how many rated each seed."""
    ours = ScoreTable.of(_ratings_of(viewer, seed_ids, is_young))
    if not len(ours.rows):
        return {}, []
    shared = ScoreTable.of(_ratings_by(viewer, set(ours.columns.tolist())))
    shared = shared.where(~np.isin(shared.rows, seed_ids))
    ids = np.unique(shared.rows)
    counts = {pk: count for pk, count, _ in _totals(viewer, ids.tolist(), is_young)}
    sizes = np.array([counts.get(each, 1) for each in ids.tolist()], np.int64)
    found: dict[tuple[int, int], float] = {}
    for seed in seed_ids:
        scores = closeness(ours.where(ours.rows == seed), shared, ids, sizes).tolist()
        found |= {(seed, other): score for other, score in zip(ids.tolist(), scores, strict=True)}
    return found, [int(np.count_nonzero(ours.rows == seed)) for seed in seed_ids]


def _filled_alike(
    build: CurrentBuild, viewer: Viewer, seeds: Sequence[Collection]
) -> tuple[dict[int, float], dict[int, int]]:
    """The cosine between sets of books, and how many are shared."""
    books = set(islice((pk for seed in seeds for pk in book_ids_in(viewer, seed)), MOST_BOOKS))
    seed_ids = {seed.id for seed in seeds}
    proposed = dict(_holders(viewer, books, build.has_latest_import, build.is_young))
    if not build.is_young:
        proposed |= dict(_holders_without_standing(viewer, books, seed_ids))
    proposed |= build.holders("favourites", list(books), CANDIDATES)
    ids = proposed.keys() - seed_ids
    counts = _overlaps(viewer, ids, books)
    cosines = {pk: shared / (len(books) * size) ** 0.5 for pk, size, shared in counts if shared}
    return cosines, {pk: shared for pk, _, shared in counts}


def _counted_ratings(viewer: Viewer, is_young: bool) -> CollectionRatingQuerySet:
    ratings = CollectionRating.objects.visible_to(viewer)
    return ratings if is_young else ratings.filter(counts_for(viewer, "reader__"))


@prepared
def _ratings_of(viewer: Viewer, ids: list[int], is_young: bool) -> QuerySet[CollectionRating, Any]:
    ratings = _counted_ratings(viewer, is_young).filter(collection__in=ids)
    return ratings.values_list("collection", "reader", "score")


@prepared
def _ratings_by(viewer: Viewer, reader_ids: set[int]) -> QuerySet[CollectionRating, Any]:
    has_books = Collection.objects.with_books_for(viewer).includes("collection")
    ratings = CollectionRating.objects.visible_to(viewer).filter(has_books, reader__in=reader_ids)
    return ratings.values_list("collection", "reader", "score")


@prepared
def _totals(viewer: Viewer, ids: list[int], is_young: bool) -> QuerySet[CollectionRating, Any]:
    return _counted_ratings(viewer, is_young).totals(ids)


@prepared
def _holders(
    viewer: Viewer, book_ids: set[int], by_hand_only: bool, is_young: bool
) -> QuerySet[Item, Any]:
    items = Item.objects.visible_to(viewer)
    items = items.filter(added_at__isnull=False) if by_hand_only else items
    items = items if is_young else items.filter(counts_for(viewer, OWNER))
    return _sharing_most(items, book_ids)[:CANDIDATES]


@prepared
def _holders_without_standing(
    viewer: Viewer, book_ids: set[int], seed_ids: set[int]
) -> QuerySet[Item, Any]:
    items = Item.objects.visible_to(viewer).filter(added_at__isnull=False)
    items = items.filter(collection__owner__standing=Standing.USUAL.value)
    items = items.exclude(counts_for(viewer, OWNER)).exclude(collection__in=seed_ids)
    return _sharing_most(items, book_ids)[:PLACES_WITHOUT_STANDING]


def _sharing_most(items: QuerySet[Item], book_ids: set[int]) -> QuerySet[Item, Any]:
    counted = items.filter(book__in=book_ids).values_list("collection").annotate(shared=Count("*"))
    return counted.order_by("-shared", "collection")


@prepared
def _overlaps(viewer: Viewer, ids: set[int], book_ids: set[int]) -> QuerySet[Item, Any]:
    """Each collection's id and size, and how many of the books it has."""
    items = Item.objects.visible_to(viewer).filter(collection__in=ids).values_list("collection")
    return items.annotate(Count("book"), shared=Count("book", filter=Q(book__in=book_ids)))
