"""A "Favourites" collection for each public imported reader with enough high scores."""

from collections import defaultdict

from django.db import connection
from django.utils import timezone

from catalog.collections.models import Collection, Item
from catalog.collections.writes import delete_collections
from catalog.core import bulk
from catalog.core.locks import lock_site
from catalog.ratings.models import Rating
from catalog.readers.visibility import Visibility
from catalog.site.steps import step

HIGH_SCORE, FEWEST_BOOKS, MOST_BOOKS = 8, 5, 24
TITLE = "Favourites"
_READERS_A_STEP = bulk.CHUNK_ROWS // MOST_BOOKS


def update_favourites() -> None:
    """A collection keeps its id, and so its ratings, when its books change."""
    high = Rating.objects.votes().public().filter(score__gte=HIGH_SCORE, batch__isnull=False)
    wanted = defaultdict(list)
    for reader_id, book_id in high.order_by("-score", "book").values_list("reader", "book"):
        wanted[reader_id].append(book_id)
    ids = dict(Collection.objects.filter(is_favourites=True).values_list("owner", "id"))
    stored = defaultdict(list)
    items = Item.objects.filter(collection__is_favourites=True).in_order()
    for reader_id, book_id in items.values_list("collection__owner", "book"):
        stored[reader_id].append(book_id)
    changed = [
        reader_id
        for reader_id, books in wanted.items()
        if (reader_id in ids or len(books) >= FEWEST_BOOKS)
        and books[:MOST_BOOKS] != stored[reader_id]
    ]
    new = [reader_id for reader_id in changed if reader_id not in ids]
    fresh = dict(zip(new, bulk.reserve_ids(Collection, len(new)), strict=True))
    ids |= fresh
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    fixed = {"title": TITLE, "words": TITLE.lower(), "description": "", "changed_at": now}
    fixed_values = (*fixed.values(), Visibility.PUBLIC.value, True)
    columns = ["id", "owner_id", *fixed, "visibility", "is_favourites"]
    for start in range(0, len(changed), _READERS_A_STEP):
        readers = changed[start : start + _READERS_A_STEP]
        rows = [
            (ids[r], book, at) for r in readers for at, book in enumerate(wanted[r][:MOST_BOOKS], 1)
        ]
        with step():
            bulk.insert(
                Collection, columns, [(ids[r], r, *fixed_values) for r in readers if r in fresh]
            )
            Item.objects.filter(collection__in=[ids[r] for r in readers if r not in fresh]).delete()
            bulk.insert(Item, ["collection_id", "book_id", "position"], rows)
    # Those whose readers are still public, and have no high score left.
    emptied = [ids[reader_id] for reader_id in ids.keys() - wanted.keys()]
    for start in range(0, len(emptied), _READERS_A_STEP):
        chosen = Collection.objects.filter(id__in=emptied[start : start + _READERS_A_STEP])
        with lock_site():
            delete_collections(chosen.filter(owner__visibility=Visibility.PUBLIC))
