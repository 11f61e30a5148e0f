"""Asking Open Library's API. Its makers prefer one search to many requests for single books."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

import msgspec
from django.conf import settings

from catalog.books.codes import long_form
from catalog.lookup.facts import Facts, Record, from_search, from_work, isbns_in, records_in
from catalog.lookup.fetching import Unavailable, Unusable
from catalog.lookup.pacing import Service
from catalog.site.models import Site

URL = "https://openlibrary.org"
# Its limits: one request a second, or three if they carry an address to write to.
INTERVAL, INTERVAL_WITH_CONTACT = 1.0, 0.34
MOST_BYTES = 8 * 2**20
FIELDS = (
    "key,title,subtitle,author_name,first_publish_year,number_of_pages_median,isbn,language,"
    "subject,ddc,cover_i,description,editions"
)


def service() -> Service:
    return Service("Open Library", INTERVAL_WITH_CONTACT if Site.load().contact_email else INTERVAL)


@dataclass(frozen=True)
class OpenLibrary:
    """Every method may raise `Unavailable`."""

    # How many seconds to wait for a turn, and for an answer.
    patience: float
    seconds: float

    def search(self, most: int, **query: str) -> list[Facts]:
        return list(filter(None, map(from_search, self._search(most, query))))

    def by_isbn(self, codes: Sequence[str]) -> dict[str, Facts]:
        either = " OR ".join(sorted(map(long_form, codes)))
        query = f"isbn:({either})" if len(codes) > 1 else f"isbn:{either}"
        found: dict[str, Facts] = {}
        # An ISBN may have been entered under several works.
        for work in self._search(4 * len(codes), {"q": query}):
            for code in set(codes).intersection(isbns_in(work)).difference(found):
                if facts := from_search(work, code):
                    found[code] = facts
        return found

    def with_description(self, facts: Facts) -> Facts:
        """From the work's own record, if the search gave none."""
        if facts.description:
            return facts
        work = self._get(f"/works/{facts.work_id}.json")
        # A work that was merged leaves a record that names its heir.
        heir = from_work({"key": work.get("location")}).work_id
        if heir:
            work = self._get(f"/works/{heir}.json")
        return facts._replace(description=from_work(work).description)

    def _search(self, most: int, query: dict[str, str]) -> list[Record]:
        parameters = urlencode(query | {"fields": FIELDS, "limit": most})
        answer = self._get(f"/search.json?{parameters}")
        if "docs" not in answer:
            # A search that finds nothing says so. This must not be remembered as a miss.
            raise Unavailable("The answer holds no search results.")
        return records_in(answer["docs"])[:most]

    def _get(self, path: str) -> Record:
        """Empty if there is no such thing."""
        url = (settings.OPEN_LIBRARY_URL or URL) + path
        try:
            body = service().get(
                url, patience=self.patience, seconds=self.seconds, most_bytes=MOST_BYTES
            )
            return msgspec.json.decode(body, type=dict)
        except Unusable:
            return {}
        except msgspec.DecodeError, UnicodeError:
            # Such as a page that says that it is down for maintenance.
            raise Unavailable("The answer is not JSON.") from None
