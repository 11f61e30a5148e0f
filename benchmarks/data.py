"""Book-Crossing at full size, from a dump whose books file may be only a part."""

import csv
import shutil
import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

FULL_BOOKS = 271_379
FULL_AUTHORS = 100_000
BOOKS, USERS, RATINGS = "BX-Books.csv", "BX-Users.csv", "BX-Book-Ratings.csv"


DIALECT: dict[str, Any] = {
    "index": False,
    "sep": ";",
    "encoding": "latin-1",
    "quoting": csv.QUOTE_ALL,
    "doublequote": False,
    "escapechar": "\\",
}


def read(file: Path | IO[bytes]) -> pd.DataFrame:
    return pd.read_csv(
        file, sep=";", encoding="latin-1", escapechar="\\", dtype=object, keep_default_na=False
    )


def write_full_size(dump: Path, folder: Path) -> Path:
    """Unpack the dump, and pad its books with generated rows for ISBNs that have ratings."""
    with zipfile.ZipFile(dump) as archive:
        archive.extractall(folder, [BOOKS, USERS, RATINGS])
    books, rated = read(folder / BOOKS), read(folder / RATINGS).ISBN
    rated = rated[rated.str.fullmatch(r"\d{9}[\dX]") & ~rated.isin(books.ISBN.str.upper())]
    isbns = rated.value_counts().index[: max(0, FULL_BOOKS - len(books))]
    _generated_books(books, isbns).to_csv(folder / BOOKS, mode="a", header=False, **DIALECT)
    return folder


def _generated_books(real: pd.DataFrame, isbns: pd.Index[str]) -> pd.DataFrame:
    """Real rows with one word of the title replaced, which keeps their brackets and subtitles."""
    rng = np.random.default_rng(0)
    rows = real.iloc[rng.integers(len(real), size=len(isbns))].reset_index(drop=True)
    vocabulary = real["Book-Title"].str.findall(r"[A-Z][a-z]{3,}").explode().dropna().to_numpy()
    tails = rows["Book-Title"].str.partition(" ")[2]
    rows["Book-Title"] = (rng.choice(vocabulary, len(rows)) + " " + tails).str.strip()
    names = real["Book-Author"].str.rpartition(" ")
    given, family = (rng.choice(names[part].to_numpy(), FULL_AUTHORS) for part in (0, 2))
    # Squaring gives a few prolific authors and a long tail.
    rows["Book-Author"] = (given + " " + family)[
        (rng.random(len(rows)) ** 2 * FULL_AUTHORS).astype(int)
    ]
    # As in the real file, about one row in eight is another edition of a book.
    editions = np.flatnonzero(rng.random(len(rows)) < 0.12)
    works = np.arange(len(rows))
    works[editions] = rng.integers(len(rows), size=len(editions))
    for column in ("Book-Title", "Book-Author"):
        rows[column] = rows[column].to_numpy()[works]
    for column in rows.columns[rows.columns.str.startswith("Image")]:
        parts = zip(rows[column], rows.ISBN, isbns, strict=True)
        rows[column] = [url.replace(old, new) for url, old, new in parts]
    return rows.assign(ISBN=isbns)


def write_ten_times(full: Path, folder: Path) -> Path:
    """Each reader ten times over. A copy swaps a third of its books for others as popular."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(full / BOOKS, folder)
    users, ratings, rng = read(full / USERS), read(full / RATINGS), np.random.default_rng(0)
    ids = [frame["User-ID"].astype(int) for frame in (users, ratings)]
    for copy in range(10):
        is_swapped = rng.random(len(ratings)) < (copy > 0) / 3
        isbns = np.where(is_swapped, rng.permutation(ratings.ISBN.to_numpy()), ratings.ISBN)
        frames = {USERS: users, RATINGS: ratings.assign(ISBN=isbns)}
        for (name, frame), own in zip(frames.items(), ids, strict=True):
            frame = frame.assign(**{"User-ID": own + copy * 10**6})
            frame.to_csv(folder / name, mode="a" if copy else "w", header=not copy, **DIALECT)
    return folder
