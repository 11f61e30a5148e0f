"""Filling the demo site."""

import sys
from pathlib import Path

import pandas as pd
from django.db import transaction

from bookrec.demo.simulation import READERS, SEED, simulate_ratings
from bookrec.demo.social import simulate_social_activity
from catalog.books.codes import title_code
from catalog.books.models import Book
from catalog.core import bulk
from catalog.core.frames import as_rows
from catalog.imports.storing.books import import_books
from catalog.imports.storing.readers import ensure_readers
from catalog.jobs.progress import Progress
from catalog.ratings.models import Rating
from catalog.readers.models import Source
from catalog.search.indexing import reindex
from catalog.site.steps import step
from recommender.building.console import rebuild_and_describe

SOURCE = "demo"


def read_catalog() -> pd.DataFrame:
    path = Path(__file__).with_name("books.csv")
    return pd.read_csv(path, dtype={"Title": "str", "Volume": "Int64"})


def _as_imported(books: pd.DataFrame) -> pd.DataFrame:
    """These are works and not editions, so they have no ISBN and no number of pages."""
    rows = books.rename(columns=str.lower)
    texts = ["series", "contributors", "other_titles", "audience", "format"]
    rows = rows.fillna(dict.fromkeys(texts, ""))
    return rows.assign(
        **dict.fromkeys(["record", "publisher", "cover_url", "call_number", "class_numbers"], ""),
        code=list(map(title_code, rows.title, rows.author, strict=True)),
        more_codes=pd.Series([()] * len(rows), dtype=object),
        other_titles=rows.other_titles.str.replace("; ", "\n"),
        language="en",
        pages=None,
    )


def set_up_demo() -> None:
    if Source.objects.filter(name=SOURCE).exists():
        return
    print("Setting up the demo. This happens once.", file=sys.stderr)
    books = read_catalog()
    with transaction.atomic():
        import_books(_as_imported(books), Progress())
        book_ids = {(book.title, book.year): book.id for book in Book.objects.all()}
        source = Source.objects.create(name=SOURCE, is_simulated=True)
        reader_ids = ensure_readers(map(str, range(READERS)), source, public=True)
        ids = [book_ids[each] for each in zip(books.Title, books.Year, strict=True)]
        ratings = simulate_ratings(books)
        ratings["reader_id"] = [reader_ids[str(reader)] for reader in ratings.reader]
        ratings["book_id"] = [ids[book] for book in ratings.book]
        scores = as_rows(ratings, ["reader_id", "book_id", "score"])
        votes = [(reader, book, score or None, 1, True) for reader, book, score in scores]
        with step():
            bulk.insert(Rating, ["reader_id", "book_id", "score", "batch", "is_vote"], votes)
        simulate_social_activity(books, ratings, SEED)
    reindex()
    # The schedule trains the ranker while the site is already serving.
    rebuild_and_describe(first_stage_only=True)
