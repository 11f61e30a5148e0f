"""The least that an import could do: `pandas.read_csv`, then `executemany` into our tables.

It cleans, merges and reports nothing, takes each edition as a book, and commits once.
"""

import sqlite3
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import BOOKS, RATINGS, USERS, read


def main(folder: Path, database: Path) -> None:
    connection = sqlite3.connect(database)

    def insert(table: str, **columns: object) -> None:
        frame = pd.DataFrame(columns)
        rows = zip(*(frame[name].tolist() for name in frame), strict=True)
        marks = ", ".join("?" * len(columns))
        statement = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({marks})"
        connection.executemany(statement, rows)

    books, users, ratings = (read(folder / name) for name in (BOOKS, USERS, RATINGS))
    book_ids = np.arange(1, len(books) + 1)
    author_ids, authors = pd.factorize(books["Book-Author"])
    shared = {
        "title": books["Book-Title"],
        "year": books["Year-Of-Publication"],
        "cover_url": books["Image-URL-L"],
    }
    blank = dict.fromkeys(["series", "subjects", "description"], "")
    insert("books_author", name=authors, key=authors)
    insert("books_book", author_id=author_ids + 1, isbn=books.ISBN, revision=0, **shared, **blank)
    insert(
        "books_edition",
        code=books.ISBN,
        book_id=book_ids,
        author_name=books["Book-Author"],
        publisher=books.Publisher,
        **shared,
    )
    insert(
        "readers_reader",
        id=users["User-ID"],
        username=users["User-ID"],
        external_id=users["User-ID"],
        location=users.Location,
        age=pd.to_numeric(users.Age, errors="coerce"),
        source_id=1,
        visibility="public",
        password="!",
        is_superuser=False,
    )
    linked = ratings.ISBN.map(dict(zip(books.ISBN, book_ids, strict=True)))
    scores = ratings["Book-Rating"].astype(int)
    insert(
        "ratings_rating",
        reader_id=ratings["User-ID"].astype(int),
        code=ratings.ISBN,
        book_id=linked,
        score=scores.where(scores > 0),
        batch=1,
        is_vote=linked.notna(),
    )
    connection.commit()
    print(connection.execute("SELECT count(*) FROM ratings_rating").fetchone()[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
