"""A client that keeps a copy, written as the guide tells one to be."""

import itertools

from catalog.collections.models import Collection
from catalog.ratings.models import Rating

_keys = itertools.count()


class Phone:
    def __init__(self, api):
        self.api, self.cursor, self.things, self.queue = api, "", {}, []

    def change(self, method, path, body=None, at=None):
        change = {"key": f"k{next(_keys)}", "method": method, "path": path, "body": body or {}}
        self.queue.append(change | ({"made_at": at.isoformat()} if at else {}))
        return self.queue[-1]

    def send(self, changes, is_answer_lost=False):
        results = self.api.post("/api/v1/me/batch/", {"changes": changes}).json()["results"]
        assert all(each["status"] < 500 for each in results)
        if not is_answer_lost:
            done = {each["key"] for each in results if each["status"] != 424}
            self.queue = [change for change in self.queue if change["key"] not in done]
        return results

    def flush(self):
        return [each["status"] for each in self.send(self.queue)]

    def sync(self, limit=3):
        while True:
            page = self.api.get("/api/v1/me/sync/", {"cursor": self.cursor, "limit": limit}).json()
            if page["reset"]:
                self.things = {}
            for each in page["results"]:
                self.things.pop((each["kind"], each["id"]), None)
                if not each["deleted"]:
                    self.things[each["kind"], each["id"]] = each
            self.cursor = page["cursor"]
            if not page["next"]:
                return self.summary()

    def summary(self):
        def gist(kind, thing):
            name, fields = GISTS.get(kind, (None, ()))
            return tuple((thing[name] if name else thing)[field] for field in fields)

        things = self.things.items()
        return {key: gist(key[0], thing) for key, thing in things if key[0] != "merged-book"}


GISTS = {
    "profile": ("profile", ["visibility"]),
    "entry": ("entry", ["score", "shelf", "note", "is_private"]),
    "collection": ("collection", ["title", "book_ids"]),
    "collection-rating": (None, ["score"]),
    "follow": ("follow", ["status"]),
    "follower": ("follow", ["status"]),
}


def on_the_server(reader):
    """The same summary, straight from the tables."""
    reader.refresh_from_db()
    found = {}
    if reader.changes.filter(kind="profile").exists():
        found["profile", reader.id] = (reader.visibility,)
    for book_id, *fields in Rating.objects.of(reader).values_list("book", *GISTS["entry"][1]):
        score, shelf, *rest = fields
        found["entry", book_id] = (score, shelf or "to-read", *rest)
    for each in Collection.objects.filter(owner=reader):
        found["collection", each.id] = each.title, [item.book_id for item in each.items.in_order()]
    found |= {("dismissal", each.book_id): () for each in reader.dismissals.all()}
    found |= {
        ("collection-rating", v.collection_id): (v.score,) for v in reader.collection_ratings.all()
    }
    found |= {
        ("saved-collection", each.collection_id): () for each in reader.saved_collections.all()
    }
    found |= {("block", each.blocked_id): () for each in reader.blocks.all()}
    status = {True: ("approved",), False: ("requested",)}
    found |= {("follow", f.followed_id): status[not f.is_waiting] for f in reader.follows.all()}
    found |= {("follower", f.follower_id): status[not f.is_waiting] for f in reader.followers.all()}
    return found
