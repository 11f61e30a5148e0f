"""Who asks for what: readers, books and queries drawn at random from a site. It writes to that."""

import random
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.core.files.base import ContentFile
from django.db.models import Max
from django.urls import URLResolver, get_resolver, reverse

from catalog.books.models import Book
from catalog.collections import writes
from catalog.collections.models import Collection
from catalog.jobs import queue
from catalog.ratings.models import Rating
from catalog.ratings.writes import update_rating
from catalog.reader_imports.importing import start_import
from catalog.readers import follows
from catalog.readers.models import Device, Reader
from recommender.serving.current import CurrentBuild
from recommender.serving.taste import readers_like

FOLLOWS_EACH, FEWEST_BOOKS = 10, 5
QUERIES = {
    "search": ["q={words}", "q={typo}"],
    "suggest": ["q={start}"],
    "collections": ["", "find={words}"],
    "popular": ["page={page}"],
    "people": ["", "tab=following"],
    "api:books": ["", "q={words}", "q={typo}", "isbn={isbn}", "ids={ids}"],
    "api:collections": ["", "q={words}"],
    "api:collections_like": ["to={collection_id}"],
    "api:suggestions": ["books={book_id}"],
    "api:my_books": ["", "order=title"],
}
# Pages for visitors, and those that show the viewer's own collection.
LOGGED_OUT = ("account_signup", "account_login")
OWN = ("edit_collection",)
NOT_TIMED = ("setup", "new_password", "api:not_found")
WRITES: list[tuple[str, str, dict[str, Any] | None]] = [
    ("PUT", "me/ratings/{book_id}/", {"score": 8}),
    ("PATCH", "me/books/{book_id}/", {"note": "Lent"}),
    ("DELETE", "me/books/{book_id}/", None),
    ("PUT", "me/dismissed/{book_id}/", None),
    ("DELETE", "me/dismissed/{book_id}/", None),
    ("PUT", "collections/{own_id}/books/{book_id}/", {}),
    ("PUT", "collections/{collection_id}/rating/", {"score": 8}),
    ("PUT", "me/follows/{username}/", None),
    ("PATCH", "me/", {"new_authors_only": False}),
]


class Visit(NamedTuple):
    headers: dict[str, str]
    values: dict[str, Any]


def draw_visits(count: int, seed: int) -> list[Visit]:
    """The first is of the reader with the most books, to the most-read book."""
    rng, serving = random.Random(seed), CurrentBuild.now()
    ids, readers = serving.arrays["book_ids"].tolist(), serving.arrays["reader_ids"].tolist()
    spans = serving.arrays["imported.indptr"]
    lengths = dict(zip(readers, (spans[1:] - spans[:-1]).tolist(), strict=True))
    active = [pk for pk in readers if lengths[pk] >= FEWEST_BOOKS]
    chosen = [max(readers, key=lengths.__getitem__), *rng.sample(active, count - 1)]
    # As visitors do, in proportion to how much each is read.
    books = rng.choices(ids, serving.arrays["readers"].tolist(), k=count)
    books[0] = ids[serving.arrays["readers"].argmax()]
    last = Collection.objects.aggregate(last=Max("id"))["last"]
    public = Collection.objects.visible_to(None).order_by("id").values_list("id", flat=True)
    visits = []
    for reader_id, book_id, other in zip(chosen, books, chosen[::-1], strict=True):
        reader, book = Reader.objects.get(id=reader_id), Book.objects.get(id=book_id)
        words = " ".join([*book.title.split()[:3], *book.author_name.split()[-1:]])
        slip = rng.randrange(len(words))
        values = _furnish(reader, book) | {
            "book_id": book_id,
            "author_id": book.author_id or Book.objects.exclude(author=None)[0].author_id,
            "isbn": book.isbn or "0441172717",
            "ids": ",".join(map(str, rng.sample(ids, 20))),
            "words": quote_plus(words),
            "typo": quote_plus(words[:slip] + words[slip + 1 :]),
            "start": quote_plus(words[: rng.randint(2, 10)]),
            "page": rng.randint(1, 10),
            "username": Reader.objects.get(id=other).username,
            "collection_id": public.filter(id__gte=rng.randint(1, last)).first() or public[0],
            "export_format": rng.choice(["bookrec", "goodreads"]),
            "device_id": 0,
        }
        visits.append(Visit(log_in(reader), values))
    return visits


def _furnish(reader: Reader, book: Book) -> dict[str, Any]:
    """Give an imported reader what an account would have."""
    if not reader.uploads.exists():
        for match in readers_like(reader, FOLLOWS_EACH):
            follows.follow(reader, match.reader)
        own = writes.create_collection(reader, f"Around {book.title}"[:100])
        for entry in Rating.objects.of(reader).select_related("book")[:12]:
            writes.put_book(own, entry.book or book)
        update_rating(reader, book, review="Worth it.")
        export = ContentFile(b"Title,Author,My Rating\nEmma,Jane Austen,4", "export.csv")
        queue.run(start_import(reader, export).job_id)
    return {
        "own_id": reader.collections.filter(is_favourites=False).latest("id").id,
        "review_id": Rating.objects.reviews().visible_to(None).earliest("id").id,
        "import_id": reader.uploads.latest("id").id,
        "match_id": reader.matches.latest("id").id,
    }


def log_in(reader: Reader) -> dict[str, str]:
    session = import_module(settings.SESSION_ENGINE).SessionStore()
    session[SESSION_KEY], session[HASH_SESSION_KEY] = str(reader.id), reader.get_session_auth_hash()
    session[BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
    session.create()
    return {
        "Authorization": f"Bearer {Device.objects.create(reader)[1]}",
        "Cookie": f"sessionid={session.session_key}",
    }


def addresses(patterns: Any = None, namespace: str = "") -> Iterator[tuple[str, str]]:
    """Each route's name, and an address with places for a visit's values."""
    for each in get_resolver("bookrec.urls").url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            if each.namespace != "admin":
                yield from addresses(
                    each.url_patterns, f"{each.namespace}:" if each.namespace else ""
                )
        elif (name := f"{namespace}{each.name}") not in NOT_TIMED:
            keys = list(each.pattern.regex.groupindex)
            address = reverse(name, kwargs={key: 7000 + at for at, key in enumerate(keys)})
            for at, key in enumerate(keys):
                address = address.replace(
                    str(7000 + at), "{own_id}" if name in OWN else f"{{{key}}}"
                )
            for query in QUERIES.get(name, [""]):
                yield name, f"{address}?{query}".rstrip("?")


def admin_lists() -> list[str]:
    options = (model._meta for model in admin.site._registry)
    found = [reverse(f"admin:{each.app_label}_{each.model_name}_changelist") for each in options]
    searches = [f"/admin/{path}/?q={{words}}" for path in ("books/book", "books/author")]
    return ["/admin/", *found, *searches, "/admin/books/book/?p={page}"]
