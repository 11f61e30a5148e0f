"""goodbooks-10k: its quirks, and genres from its tags."""

from collections.abc import Mapping, Sequence

import pandas as pd
from django.conf import settings

from catalog.books.genres import FICTION, MOST_GENRES, genres_of_tag
from catalog.imports.formats.base import ImportFormat, RawTable
from catalog.imports.formats.columns import TableKind, header_key
from catalog.imports.formats.own_records import OwnRecords, records_of
from catalog.jobs.queue import JobError
from catalog.site.models import Site

FILES = ["books.csv", "tags.csv", "book_tags.csv", "to_read.csv", "ratings.csv"]
# No library's own file is likely to be longer.
MOST_OWN_ROWS = 500_000
# Of the count of a book's first genre, what another needs.
LEAST_SHARE = 0.2


class Goodbooks(ImportFormat):
    name = "goodbooks"
    description = "ten thousand books, with genres and ratings"
    credit = {
        "title": "goodbooks-10k",
        "url": "https://github.com/zygmuntz/goodbooks-10k",
        "author": "Zygmunt Zając",
        "licence": "CC BY-SA 4.0",
        "licence_url": "https://creativecommons.org/licenses/by-sa/4.0/",
    }
    extra_headers = {
        "goodreads_id": ["Goodreads-Book-ID"],
        "tag": ["Tag-ID"],
        "tag_name": ["Tag-Name"],
        "count": ["Count"],
    }
    extra_labels = {
        "goodreads_id": "Goodreads id",
        "tag": "Tag’s id",
        "tag_name": "Tag’s name",
        "count": "Tag’s count",
    }
    extra_book_columns = ["goodreads_id"]
    extra_kinds = [
        TableKind(
            "tags",
            (("tag", "tag_name"),),
            note="Tags became the books’ genres. They are not kept, and so count as unchanged.",
        ),
        TableKind("book_tags", (("goodreads_id", "tag", "count"),)),
    ]

    def download_urls(self) -> list[str]:
        return [f"{settings.GOODBOOKS_URL}/{name}" for name in FILES]

    def own_headers(self, header: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """In its first release, `id` is what ratings refer to, and `book_id` is Goodreads'."""
        is_first_release = {"id", "bookid", "bestbookid"} <= set(map(header_key, header))
        return {"record": ["id"], "goodreads_id": ["book_id"]} if is_first_release else {}

    def recognises(self, table: RawTable) -> bool:
        if table.kind == "books":
            return {"goodreads_id", "record"} <= table.headers.keys()
        return table.kind in ("tags", "book_tags")

    def default_source(self, tables: Sequence[RawTable]) -> str:
        if not all(map(_has_its_rating_headers, tables)):
            return super().default_source(tables)
        # Anybody's file may be headed user_id, book_id, so go by whose books the site has.
        has_own_books = records_of(OwnRecords.name).exists()
        if has_own_books != (self.name in Site.load().credits):
            return OwnRecords.name if has_own_books else self.name
        if any(len(table.rows) > MOST_OWN_ROWS for table in tables):
            return self.name
        raise JobError(
            f"{tables[0].name} does not show whose book ids it has. Import it with its books, or "
            f"name its source (--source): {self.name}, or {OwnRecords.name} for your own."
        )

    def repair(self, tables: Sequence[RawTable]) -> None:
        books = [table.rows for table in tables if table.kind == "books"]
        tags = {table.kind: table for table in tables if table.kind != "books"}
        if tags and (len(tags) < 2 or not books):
            raise JobError("Genres need books.csv, tags.csv and book_tags.csv in one import.")
        genres = _genres(tags["tags"], tags["book_tags"]) if tags else {}
        for rows in books:
            # Its commas always part people, where "Homer, Robert Fagles" might be one name.
            rows["author"] = [names.replace(", ", "; ") for names in rows.author]
            rows["subjects"] = [genres.get(each, "") for each in rows.goodreads_id]
            if "cover_url" in rows:
                rows["cover_url"] = ["" if "/nophoto/" in url else url for url in rows.cover_url]

    def shelves(self, tables: Sequence[RawTable]) -> pd.DataFrame | None:
        books = [table.rows for table in tables if table.kind == "books"]
        tags = next((table.rows for table in tables if table.kind == "book_tags"), None)
        if tags is None:
            return None
        codes = pd.concat(books).set_index("goodreads_id").code.to_dict()
        counts = pd.to_numeric(tags["count"], errors="coerce")
        found = {"code": tags.goodreads_id.map(codes), "shelf": tags.tag, "count": counts}
        return pd.DataFrame(found).dropna()

    def scale_of(self, table: RawTable) -> int | None:
        return 5 if _has_its_rating_headers(table) else None


def _has_its_rating_headers(table: RawTable) -> bool:
    return table.headers.get("reader") == "user_id" and table.headers.get("record") == "book_id"


def _genres(tags: RawTable, book_tags: RawTable) -> dict[str, str]:
    """By Goodreads id. Most tags are shelves such as "to-read", which say nothing of a book."""
    known = tags.rows.astype(str)
    known = known.assign(genre=known.tag_name.map(genres_of_tag)).explode("genre").dropna()
    # Nearly every book has that tag, which would crowd out the others.
    known = known[known.genre != FICTION]
    rows = (
        book_tags.rows[book_tags.rows.tag.isin(set(known.tag))].astype(str).merge(known, on="tag")
    )
    rows["count"] = pd.to_numeric(rows["count"], errors="coerce")
    counts = rows.groupby(["goodreads_id", "genre"], as_index=False)[["count"]].sum()
    counts = counts.sort_values("count", ascending=False, kind="stable")
    most = counts.groupby("goodreads_id")["count"].transform("max")
    kept = counts[counts["count"] > LEAST_SHARE * most].groupby("goodreads_id").head(MOST_GENRES)
    return {str(book): "; ".join(each) for book, each in kept.groupby("goodreads_id").genre}
