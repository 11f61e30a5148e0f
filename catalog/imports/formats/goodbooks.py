"""goodbooks-10k: its quirks, and genres from its tags."""

from collections.abc import Sequence

import pandas as pd

from catalog.imports.reading.layout import columns_named, header_key
from catalog.imports.reading.limits import Refusal
from catalog.imports.reading.tables import Table

SOURCE, SCALE = "goodbooks", 5
CREDIT = "Books and ratings adapted from goodbooks-10k by Zygmunt Zając, under CC BY-SA 4.0."
MOST_GENRES = 4
# Of the count of a book's first genre, what another needs.
LEAST_SHARE = 0.2
_TAGS = {
    "Biography and memoir": "biography memoir memoirs autobiography biographies biography-memoir",
    "Business": "business economics finance leadership",
    "Children’s": "childrens children children-s children-s-books kids picture-books middle-grade",
    "Classics": "classics classic classic-literature",
    "Comics and graphic novels": "graphic-novels comics graphic-novel manga",
    "Contemporary": "contemporary contemporary-fiction realistic-fiction chick-lit",
    "Crime and mystery": "mystery crime mysteries detective",
    "Dystopian": "dystopian dystopia post-apocalyptic",
    "Fantasy": "fantasy high-fantasy epic-fantasy",
    "Food": "cookbooks cooking food",
    "Historical fiction": "historical-fiction historical-romance",
    "History": "history american-history",
    "Horror": "horror",
    "Humour": "humor humour comedy",
    "Literary fiction": "literary-fiction literary magical-realism",
    "Paranormal": "paranormal urban-fantasy vampires paranormal-romance supernatural",
    "Philosophy": "philosophy",
    "Plays": "plays theatre",
    "Poetry": "poetry",
    "Politics": "politics feminism",
    "Psychology and self-help": "psychology self-help personal-development",
    "Religion": "religion christian spirituality theology",
    "Romance": "romance contemporary-romance historical-romance paranormal-romance",
    "Science": "science popular-science physics",
    "Science fiction": "science-fiction sci-fi scifi sf",
    "Short stories": "short-stories",
    "Thriller": "thriller thrillers suspense",
    "Travel": "travel",
    "Young adult": "young-adult ya teen",
}
_GENRES = pd.DataFrame(
    [(tag, genre) for genre, tags in _TAGS.items() for tag in tags.split()],
    columns=["tag_name", "genre"],
)


def own_columns(header: Sequence[str], columns: dict[str, int]) -> dict[str, int]:
    """In its first release, `id` is what ratings refer to, and `book_id` is Goodreads'."""
    found = columns_named(header, {"record": ["id"], "goodreads_id": ["book_id"]})
    is_first_release = len(found) == 2 and "bestbookid" in map(header_key, header)
    return columns | found if is_first_release else columns


def has_its_books(table: Table) -> bool:
    return table.kind == "books" and {"goodreads_id", "record"} <= table.headers.keys()


def has_its_headers(table: Table) -> bool:
    return (table.headers.get("reader"), table.headers.get("record")) == ("user_id", "book_id")


def mend(tables: Sequence[Table]) -> None:
    """Before cleaning."""
    books = [table for table in tables if has_its_books(table)]
    tags = {table.kind: table for table in tables if table.kind in ("tags", "book_tags")}
    if tags and (len(tags) < 2 or not books):
        raise Refusal("Genres need books.csv, tags.csv and book_tags.csv in one import.")
    genres = _genres(tags["tags"], tags["book_tags"]) if tags else {}
    for table in books:
        table.need("cover_url")
        rows = table.rows
        # Translators and illustrators follow the author.
        rows["author"] = [names.partition(", ")[0] for names in rows.author]
        rows["cover_url"] = ["" if "/nophoto/" in url else url for url in rows.cover_url]
        rows["subjects"] = [genres.get(each, "") for each in rows.goodreads_id]


def _genres(tags: Table, book_tags: Table) -> dict[str, str]:
    """By Goodreads id. Most tags are shelves such as "to-read", which say nothing of a book."""
    known = tags.rows.astype(str).merge(_GENRES, on="tag_name")
    rows = (
        book_tags.rows[book_tags.rows.tag.isin(set(known.tag))].astype(str).merge(known, on="tag")
    )
    rows["count"] = pd.to_numeric(rows["count"], errors="coerce")
    counts = rows.groupby(["goodreads_id", "genre"], as_index=False)[["count"]].sum()
    counts = counts.sort_values("count", ascending=False, kind="stable")
    most = counts.groupby("goodreads_id")["count"].transform("max")
    kept = counts[counts["count"] > LEAST_SHARE * most].groupby("goodreads_id").head(MOST_GENRES)
    return {str(book): "; ".join(each) for book, each in kept.groupby("goodreads_id").genre}
