"""Hiding some of what readers read, in a folder that the product can import.

Editions are merged into books, so another edition of a known book is never a hit.
"""

import html
import re
import unicodedata
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks import data

LIKED = 7
TEST_READERS, HIDDEN_SHARE, TEST_DAYS = 5000, 0.2, 91


class Split(NamedTuple):
    editions: pd.DataFrame
    # A row for each reader and book. It may be `hidden`, and then `wanted` if it counts as a hit.
    votes: pd.DataFrame
    # The readers whose lists are scored.
    judged: NDArray[np.int64]

    def save(self, folder: Path) -> None:
        np.savetxt(folder / "readers.txt", self.judged, fmt="%d")
        self.editions.to_csv(folder / "editions.csv", index=False)
        self.votes.to_csv(folder / "votes.csv", index=False)

    @classmethod
    def load(cls, folder: Path) -> Split:
        return cls(
            pd.read_csv(folder / "editions.csv", dtype={"isbn": str}),
            pd.read_csv(folder / "votes.csv"),
            np.loadtxt(folder / "readers.txt", dtype=int, ndmin=1),
        )


def split_book_crossing(folder: Path, dump: Path, seed: int, readers: int | None = None) -> None:
    """Hide a fifth of the books of 5,000 readers.

    A hit is a hidden book rated 7 or more, unless nobody else has read it or the reader has one
    that differs only in its subtitle. With `readers`, the site has only so many, and a book that
    nobody else has read is a hit too.
    """
    books = read_member(dump, "BX-Books.csv")
    editions = pd.DataFrame({"isbn": books.ISBN.str.upper()})
    authors = books["Book-Author"].map(author_key)
    editions["author"] = pd.factorize(authors)[0]
    editions["book"] = pd.factorize(books["Book-Title"].map(title_key) + "|" + authors)[0]
    stems = books["Book-Title"].str.split(":").str[0].map(title_key)
    editions["stem"] = pd.factorize(stems + "|" + authors)[0]
    editions["stem"] = editions.groupby("book").stem.transform("first")
    editions["text"] = books["Book-Title"] + " " + books.Publisher.str.replace(" ", "_")
    editions = editions.drop_duplicates("isbn")

    rows = read_member(dump, "BX-Book-Ratings.csv").set_axis(["reader", "isbn", "rating"], axis=1)
    rows = rows.astype({"reader": int, "rating": int}).assign(isbn=rows.isbn.str.upper())
    rows = rows[rows.rating <= 10].merge(editions)
    votes = rows.groupby(["reader", "book", "stem", "author"]).rating.max().reset_index()

    rng = np.random.default_rng(seed)
    sizes = votes.groupby("reader").size()
    chosen = rng.permutation(sizes.index[sizes >= 5].to_numpy())[: readers or TEST_READERS]
    if readers:
        votes = votes[votes.reader.isin(chosen)].copy()
    votes["hidden"] = votes.reader.isin(chosen) & (rng.random(len(votes)) < HIDDEN_SHARE)
    train = rows.merge(votes.loc[~votes.hidden, ["reader", "book"]])
    stem_known = ~votes.groupby(["reader", "stem"]).hidden.transform("all")
    findable = votes.book.isin(train.book) | bool(readers)
    votes["wanted"] = (votes.rating >= LIKED) & ~stem_known & findable
    judged = np.intersect1d(votes.reader[votes.wanted], train.reader)

    (folder / "train").mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(dump) as archive:
        left_out = ("BX-Book-Ratings.csv", "BX-Users.csv" if readers else "")
        archive.extractall(folder / "train", [n for n in archive.namelist() if n not in left_out])
    train[["reader", "isbn", "rating"]].to_csv(
        folder / "train/BX-Book-Ratings.csv",
        sep=";",
        index=False,
        header=["User-ID", "ISBN", "Book-Rating"],
    )
    Split(editions, votes, judged).save(folder)


def split_library(folder: Path, library: Path, until: pd.Timestamp) -> None:
    """Keep the loans before a day. A hit is a book first borrowed in the next 91 days.

    The ISBNs are replaced by made-up ones, so that every record has one.
    """
    records = pd.read_csv(library / "catalog.csv", dtype=str, keep_default_na=False)
    records["ISBN"] = [isbn10(f"978{200_000_000 + at}0") for at in range(len(records))]
    names = records.Author.str.replace(r"[\d-]+", "", regex=True).map(lambda a: " ".join(words(a)))
    titles = records.Title.map(lambda title: " ".join(words(title)))
    editions = pd.DataFrame({"isbn": records.ISBN, "book": pd.factorize(titles + "|" + names)[0]})
    editions["author"] = pd.factorize(names.where(names != "", "#" + titles))[0]
    publishers = records.Publisher.str.replace(r"\W", "_", regex=True)
    editions["text"] = records.Title + " " + records.Subjects + " " + publishers

    loans = pd.read_csv(library / "loans.csv", dtype={"Record": str}, parse_dates=["Date"])
    votes = loans.merge(editions.assign(Record=records.Record)).rename(columns={"Patron": "reader"})
    votes = votes.sort_values("Date").drop_duplicates(["reader", "book"])
    votes = votes.assign(rating=0, days_ago=(until - votes.Date).dt.days)
    votes = votes[votes.days_ago > -TEST_DAYS].copy()
    votes["hidden"] = votes["wanted"] = votes.days_ago <= 0
    judged = np.intersect1d(votes.reader[votes.wanted], votes.reader[~votes.hidden])

    (folder / "train").mkdir(parents=True, exist_ok=True)
    records.rename(columns={"Record": "Record-ID"}).to_csv(
        folder / "train/catalog.csv", index=False
    )
    earlier = loans[loans.Date < until].rename(columns={"Record": "Record-ID"})
    earlier.to_csv(folder / "train/loans.csv", index=False)
    columns = ["reader", "book", "author", "rating", "days_ago", "hidden", "wanted"]
    Split(editions, votes[columns], judged).save(folder)


def isbn10(code: str) -> str:
    if not re.fullmatch(r"978\d{10}", code):
        return code.upper()
    check = sum(place * int(digit) for place, digit in enumerate(code[3:12], 1)) % 11
    return code[3:12] + "0123456789X"[check]


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKD", html.unescape(text)).lower()
    return re.sub(r"[^a-z0-9 ]", "", text.replace("&", "and").replace(".", " ")).split()


def title_key(title: str) -> str:
    parts = words(re.sub(r"(?i)\s*(\(|:\s*a novel).*", "", title)) or [title]
    return " ".join(parts[1:] if parts[0] in ("the", "a", "an") else parts)


def author_key(author: str) -> str:
    parts = [w for w in words(author) if w not in ("jr", "sr", "phd", "md")]
    return f"{parts[0][0]} {parts[-1]}" if parts else author


def read_member(dump: Path, name: str) -> pd.DataFrame:
    with zipfile.ZipFile(dump) as archive, archive.open(name) as file:
        return data.read(file)
