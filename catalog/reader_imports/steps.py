"""Cutting an import into transactions so short that other readers do not notice them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import batched

from django.db.models.functions import Length

from catalog.books.models import Book
from catalog.collections import writes as collections
from catalog.collections.models import Collection
from catalog.core import bulk
from catalog.core.locks import lock_reader
from catalog.imports.reading.limits import ImportRefused
from catalog.ratings.models import Rating
from catalog.reader_imports.rating_values import TEXTS, Values
from catalog.readers.models import Reader

ROWS_A_STEP, ITEMS_A_STEP = 200, 500
# So much text takes about as long as one more row.
CHARACTERS_A_ROW = 2000
# The rows of one book make one rating, and so cannot be spread over several steps.
MOST_ROWS_A_BOOK = 1000
TOO_MANY_ROWS = (
    f"left out. One book can have at most {MOST_ROWS_A_BOOK:,} rows, and fewer if they are long."
)


@contextmanager
def step(reader: Reader) -> Iterator[None]:
    with bulk.pause(), lock_reader(reader.id):
        if not Reader.objects.filter(id=reader.id, is_active=True).exists():
            raise ImportRefused("The account was closed during the import.")
        yield


def weight_of(values: Values) -> float:
    """In rows."""
    return 1 + sum(len(values.get(name, "")) for name in TEXTS) / CHARACTERS_A_ROW


def plan_steps(reader: Reader, weights: dict[int, float]) -> list[list[int]]:
    """The books of each step, from the weight of what the file says of each."""
    texts = Rating.objects.of(reader).values_list("book", Length("review") + Length("note"))
    stored = Counter(dict(texts))
    steps: list[list[int]] = []
    room = 0.0
    for book_id, imported in weights.items():
        weight = imported + stored[book_id] / CHARACTERS_A_ROW
        if weight > room:
            steps.append([])
            room = ROWS_A_STEP
        steps[-1].append(book_id)
        room -= weight
    return steps


def fill_collection(reader: Reader, collection: Collection, books: dict[int, datetime]) -> None:
    """By id, each as of the moment at which it was added."""
    for some in batched(books, ITEMS_A_STEP, strict=False):
        with step(reader):
            if not Collection.objects.filter(id=collection.id).exists():
                return
            heirs = Book.objects.heir_ids(some)
            collections.append_books(collection, {heirs[pk]: books[pk] for pk in heirs})
