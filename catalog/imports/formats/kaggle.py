"""The tables of books that are most often taken from Kaggle. Their ratings are averages."""

import re
from collections.abc import Mapping, Sequence

from catalog.imports.formats.base import RAW, ImportFormat, RawTable, are_only_books
from catalog.imports.formats.columns import HEADERS, header_key

# Best Books Ever was gathered in 2020, and writes most years with two digits.
_LAST_YEAR = 2021
_NO_ISBN = "9999999999999"
_SHORT_DATE = re.compile(r"\d\d?/\d\d?/(\d\d)")
_VOLUME = re.compile(r"(.*?),? ?#([^#]*)")
_SITE_NOTES = re.compile(r" ?\(Goodreads Author\)|,? ?more(?:…|\.\.\.)$")


class KaggleBooks(ImportFormat):
    # The headers that it is known by, and those that the standard columns do not cover.
    telltales: Sequence[str]
    headers: Mapping[str, Sequence[str]] = {}

    def catalog_headers(self, header: Sequence[str]) -> Mapping[str, Sequence[str]]:
        if not set(map(header_key, self.telltales)) <= set(map(header_key, header)):
            return {}
        return {**HEADERS, "score": [], **self.headers}

    def default_source(self, tables: Sequence[RawTable]) -> str:
        return super().default_source(tables) if are_only_books(tables) else ""


class SevenThousandBooks(KaggleBooks):
    name = "7k-books"
    description = "Kaggle’s “7k Books”, with descriptions and page counts"
    telltales = ("isbn13", "title", "authors", "categories", "thumbnail", "published_year")
    headers = {"cover_url": ["thumbnail"], f"{RAW}full_title": ["title_and_subtitle"]}

    def repair(self, tables: Sequence[RawTable]) -> None:
        for rows in (table.rows for table in tables):
            # Many copies have been through a tutorial that joins the subtitle to the title.
            if f"{RAW}full_title" in rows and "subtitle" not in rows:
                full = rows[f"{RAW}full_title"]
                rows["title"] = full.where(full.ne(""), rows.title)


class GoodreadsBooks(KaggleBooks):
    name = "goodreads-books"
    description = "Kaggle’s “Goodreads-books”, by Soumik"
    telltales = ("bookID", "title", "authors", "average_rating", "isbn13", "publication_date")

    def mend_row(self, header: Sequence[str], cells: list[str]) -> list[str]:
        """A few authors have a comma and no quotes, which pushes the later cells along."""
        surplus = len(cells) - len(header) + (header[-1] == "" and cells[-1:] != [""])
        if surplus <= 0:
            return cells
        at = [header_key(name) for name in header].index("authors")
        end = at + surplus + 1
        if not re.fullmatch(r"\d([.,]\d+)?", "".join(cells[end : end + 1])):
            return cells
        # Elsewhere the file has a space for each comma.
        return [*cells[:at], " ".join(cells[at:end]), *cells[end:]]

    def default_source(self, tables: Sequence[RawTable]) -> str:
        """Its ids are left to be the site's own, so that a later file of ratings can use them."""
        return ""


class BestBooksEver(KaggleBooks):
    name = "best-books-ever"
    description = "the “Best Books Ever” list from Goodreads"
    telltales = ("title", "author", "genres", "firstPublishDate", "coverImg")
    headers = {
        # Its ids hold the whole title.
        "record": [],
        "cover_url": ["coverImg"],
        f"{RAW}first_published": ["firstPublishDate"],
    }

    def repair(self, tables: Sequence[RawTable]) -> None:
        for table in tables:
            records = table.records()
            for record in records.values():
                record["author"] = _SITE_NOTES.sub("", record.get("author", ""))
                record["year"] = _year(
                    record.get(f"{RAW}first_published", ""), record.get("year", "")
                )
                if _is_no_isbn(record.get("code", "")):
                    record["code"] = ""
                if numbered := _VOLUME.fullmatch(record.get("series", "")[:1000]):
                    record["series"], record["volume"] = numbered.groups()
            table.set_records(records)


class AmazonBooks(KaggleBooks):
    name = "amazon-books"
    description = "books_data.csv, from Kaggle’s “Amazon Books Reviews”"
    telltales = ("Title", "authors", "image", "publishedDate", "infoLink")
    headers = {"cover_url": ["image"]}


def _is_no_isbn(cell: str) -> bool:
    """Also once a spreadsheet has rounded it."""
    return cell == _NO_ISBN or bool(re.fullmatch(r"1([.,]0+)?E\+13", cell))


def _year(first: str, edition: str) -> str:
    """A first edition of "10/18/51" may be of any century, so the year of this one is taken."""
    if re.search(r"\d{4}", first):
        return first
    if short := _SHORT_DATE.fullmatch(edition):
        year = 2000 + int(short[1])
        return str(year if year <= _LAST_YEAR else year - 100)
    return edition
