"""The heaviest libraries that a reader may import, and all that the reader can then do."""

import json
import random
import time
import uuid
from collections.abc import Callable
from functools import partial
from statistics import median

import httpx

MOMENT = "2026-01-01T00:00:00Z"
HEADER = "Title,Author,My Rating,Bookshelves,My Review,Private Notes\n"


def prose(length: int) -> str:
    return " ".join(random.choices(["a", "long", "review", "of", "this", "book"], k=length // 4))


def many_shelves(scale: float) -> bytes:
    shelves = ",".join(f"s{n}" for n in range(1000))
    rows = (f'Shelved {n},Ann Author,4,"{shelves}",,\n' for n in range(int(500 * scale)))
    return (HEADER + "".join(rows)).encode()


def long_series(scale: float) -> bytes:
    rows = (f"Saga: Isle {n},Bea Author,4,,,\n" for n in range(int(49_000 * scale)))
    return (HEADER + "".join(rows)).encode()


def long_texts(scale: float) -> bytes:
    text = prose(20_000)[:19_999]
    rows = (f"Reviewed {n},Cy Author,4,,{text},{text}\n" for n in range(int(1300 * scale)))
    return (HEADER + "".join(rows)).encode()


def whole_account(scale: float) -> bytes:
    """A bookrec export of 49,000 reviewed books and 100 full collections."""
    ids, review = range(10**9, 10**9 + int(49_000 * scale)), prose(1900)
    flags = ["has_spoilers", "is_private", "is_ignored", "is_review_hidden"]
    entry = dict.fromkeys(["started_on", "finished_on", "changed_at", "reviewed_at"])
    entry |= dict.fromkeys(flags, False) | {"score": 8, "shelf": "read", "note": ""}
    items = [{"book": pk, "added_at": MOMENT} for pk in ids[:5000]]
    collection = {"description": "", "visibility": "public", "is_hidden": False, "books": items}
    profile: dict[str, object] = dict.fromkeys(["username", "email", "age_band", "country"], "")
    profile |= {"joined_at": MOMENT, "visibility": "followers", "new_authors_only": False}
    book = {"author": "Dee Author", "isbn": "", "year": None}
    export = {
        "bookrec": 1,
        "exported_at": MOMENT,
        "profile": profile,
        "books": [book | {"id": pk, "title": f"Kept {pk}"} for pk in ids],
        "entries": [entry | {"book": pk, "review": review} for pk in ids],
        "collections": [collection | {"id": n, "title": f"C{n}"} for n in range(int(100 * scale))],
    }
    rest = ["not_interested", "opinions", "follows", "followers", "blocks"]
    return json.dumps(export | {name: [] for name in rest}).encode()


def whole_life(make: Callable[[float], bytes], scale: float, port: int) -> str:
    """Import, add books by hand, correct a match, and delete a collection and then the account."""
    account = {"username": f"r{uuid.uuid4().hex[:12]}", "password": uuid.uuid4().hex}
    with httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False, timeout=600
    ) as web:
        web.headers["Authorization"] = (
            f"Bearer {web.post('auth/signup/', json=account).json()['token']}"
        )
        content, started = make(scale), time.monotonic()
        upload = (
            web.post("me/imports/", files={"file": ("export", content)}).raise_for_status().json()
        )
        while upload["status"] not in ("done", "failed"):
            time.sleep(1)
            upload = web.get(f"me/imports/{upload['id']}/").json()
        remark = (
            f"{len(content) / 1e6:.1f} MB {upload['status']} in {time.monotonic() - started:.0f} s"
        )

        def took(method: str, address: str, body: object = None) -> float:
            return (
                1000
                * web.request(method, address, json=body).raise_for_status().elapsed.total_seconds()
            )

        books = [{"title": f"Saga: Cape {n}", "author": "Bea Author"} for n in range(9)]
        remark += f"; add {median(took('POST', 'books/', book) for book in books):.0f} ms"
        for match in web.get("me/matches/").json()["results"][:1]:
            right = {"book_id": web.get("books/").json()["results"][0]["id"]}
            remark += f"; correct {took('PUT', f'me/matches/{match["id"]}/', right):.0f} ms"
        own = web.get("collections/", params={"owner": account["username"]}).json()["results"]
        for collection in own[:1]:
            remark += f"; collection {took('DELETE', f'collections/{collection["id"]}/'):.0f} ms"
        remark += (
            f"; account {took('POST', 'me/deletion/', {'password': account['password']}):.0f} ms"
        )
    # A job erases the account, which no address reports. It is much quicker than the import.
    time.sleep((time.monotonic() - started) / 3)
    return remark


def crowds(scale: float) -> dict[str, Callable[[int], str]]:
    return {
        f"library of {make.__name__.replace('_', ' ')}": partial(whole_life, make, scale)
        for make in (many_shelves, long_series, long_texts, whole_account)
    }
