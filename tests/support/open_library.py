"""A server on this machine that answers as Open Library does, about books that we made up."""

import io
import json
import re
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from PIL import Image
from stdnum import isbn

SALT_ISBN, SALT_FRENCH_ISBN, ORCHARD_ISBN = "9780000001016", "9780000001023", "9780000001030"
DESCRIPTION = "A lighthouse keeper’s daughter maps the marsh."
SALT = {
    "key": "/works/OL1W",
    "title": "The Salt Meridian",
    "author_name": ["Nora Quill", "Ivo Marsh"],
    "first_publish_year": 1994,
    "number_of_pages_median": 312,
    "language": ["eng", "fre"],
    "subject": ["Lighthouses", "Accessible book", "nyt:fiction=1994-05-01", "lighthouses.", "Maps"],
    "ddc": ["823.914"],
    "cover_i": 11,
    "description": "A *lighthouse* keeper’s daughter [maps](/works/OL9W) the marsh. ([source][1])"
    "\r\n\r\n[1]: /about\r\n\r\n----------\r\nAlso contained in:\r\n- Collected Tides",
    "editions": [
        {
            "key": "/books/OL11M",
            "title": "The Salt Meridian",
            "isbn": [SALT_ISBN],
            "language": ["eng"],
        },
        {
            "key": "/books/OL12M",
            "title": "Le Méridien de sel",
            "isbn": [SALT_FRENCH_ISBN],
            "language": ["fre"],
        },
    ],
}
ORCHARD = {
    "key": "/works/OL2W",
    "title": "A Winter Orchard",
    "author_name": ["Ada Fenn"],
    "first_publish_year": 2001,
    "description": "Two sisters inherit forty trees.",
    "editions": [{"key": "/books/OL21M", "title": "A Winter Orchard", "isbn": [ORCHARD_ISBN]}],
}


class Reply(NamedTuple):
    status: int = 200
    body: bytes = b""
    headers: dict = {}


class Asked(NamedTuple):
    path: str
    query: dict
    headers: dict
    at: float


# In place of a reply: silence, or a byte now and then.
HANG, DRIP = "hang", "drip"


def picture(size=(600, 900), kind="JPEG", **options):
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, kind, **options)
    return file.getvalue()


class FakeOpenLibrary(ThreadingHTTPServer):
    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
            self.url = self.url.replace("http", "https")
        self.works, self.asked, self.is_closing = [SALT, ORCHARD], [], threading.Event()
        # By path, what to answer in place of the usual. "*" stands for every path.
        self.replies = {}
        self.searches_give_descriptions = True

    @contextmanager
    def serving(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield self
        finally:
            self.is_closing.set()
            self.shutdown()
            self.server_close()

    @property
    def paths(self):
        return [each.path for each in self.asked]

    def answer(self, path, query):
        if reply := self.replies.get(path) or self.replies.get("*"):
            return reply
        if path == "/search.json":
            docs = list(filter(None, (self._result(work, query) for work in self.works)))
            return as_json({"numFound": len(docs), "start": 0, "docs": docs[: int(query["limit"])]})
        for work in self.works:
            if path == f"{work['key']}.json":
                text = {"type": "/type/text", "value": work["description"]}
                return as_json({"key": work["key"], "title": work["title"], "description": text})
        if path in ("/b/id/11-L.jpg", f"/b/isbn/{SALT_ISBN}-L.jpg"):
            return Reply(302, headers={"Location": "/download/covers_0000/11-L.jpg"})
        if path == "/download/covers_0000/11-L.jpg":
            return Reply(body=picture())
        if path.startswith("/b/") and query.get("default") != "false":
            return Reply(body=picture((1, 1), "GIF"))
        return Reply(404, b'{"error": "notfound"}')

    def _result(self, work, query):
        text = query.get("q") or f"{query['title']} {query['author']}"

        def fits(edition):
            if re.match("isbn:|key:|edition_key:", text):
                ids = [*edition["isbn"], *(each["key"].split("/")[2] for each in (work, edition))]
                return not set(ids).isdisjoint(re.findall(r"\w+", text))
            known = " ".join([edition["title"], *work["author_name"]]).lower()
            return all(word in known for word in text.lower().split())

        edition = next(filter(fits, work["editions"]), None)
        if edition is None:
            return None
        wanted = set(query["fields"].split(","))
        if not self.searches_give_descriptions:
            wanted.discard("description")
        codes = [code for each in work["editions"] for code in each["isbn"]]
        whole = work | {
            "isbn": [*codes, *map(isbn.to_isbn10, codes)],
            "editions": {"numFound": 1, "docs": [edition]},
        }
        return {name: value for name, value in whole.items() if name in wanted}


def as_json(value):
    return Reply(body=json.dumps(value).encode(), headers={"Content-Type": "application/json"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        self.server.asked.append(Asked(url.path, query, dict(self.headers), time.monotonic()))
        reply = self.server.answer(url.path, query)
        with suppress(OSError):
            if reply == HANG:
                self.server.is_closing.wait()
            elif reply == DRIP:
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                while not self.server.is_closing.wait(0.05):
                    self.wfile.write(b"z")
            else:
                self.send_response(reply.status)
                for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

    def log_message(self, *_):
        pass
