"""Digesting a background at its import, and finding the site's books in it at each rebuild."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from catalog.books.models import Book, Edition
from catalog.books.twins import title_keys
from catalog.core.frames import read_frame
from catalog.imports.models import Background
from catalog.ratings.models import SMALLEST_GROUP
from recommender.engine.arrays import Arrays, Ints, positions
from recommender.engine.background.digest import digest
from recommender.engine.background.lending import lend

if TYPE_CHECKING:
    from catalog.imports.background.works import Works


def digest_background(works: Works, scores: sp.csr_array[Any, Any]) -> tuple[bytes, int]:
    """What to store, and how many works it holds. Stored digests must go on opening."""
    author_numbers, names = pd.factorize(np.array([key or None for key in works.authors], object))
    arrays = dict(digest(scores, works.shelves, author_numbers, SMALLEST_GROUP))
    kept = arrays.pop("works")
    if not len(kept):
        return b"", 0
    row_of = np.full(len(works.authors), -1, np.int32)
    row_of[kept] = np.arange(len(kept))
    for name, pairs, dtype in (("isbn", works.isbns, str), ("key", works.keys, np.int64)):
        rows = row_of[[work for work, _ in pairs]]
        arrays[f"{name}s"] = np.array([value for _, value in pairs], dtype)[rows >= 0]
        arrays[f"{name}_rows"] = rows[rows >= 0]
    authors = arrays.pop("authors")
    at = positions(authors, author_numbers[kept])
    arrays["author_rows"] = np.where(at >= 0, len(kept) + at, -1)
    arrays["author_keys"] = names[authors].astype(str)
    arrays["series"] = pd.factorize(np.array(works.series, object)[kept])[0]
    arrays["volumes"] = np.array(works.volumes, np.int32)[kept]
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue(), len(kept)


def borrow(book_ids: Ints) -> Arrays:
    """The background's arrays for a build of these books. Empty if the site has none."""
    background = Background.objects.first()
    if background is None:
        return {}
    with np.load(io.BytesIO(background.digest)) as file:
        stored = dict(file)
    rows = Book.objects.in_catalog().values_list("id", "title", "other_titles", "author__key")
    books = read_frame(rows, id=np.int64, title=object, others=object, author=object)
    books = books.set_index("id").reindex(book_ids).fillna("")
    works = _by_isbn(stored, book_ids)
    works[works < 0] = _by_title(stored, books[works < 0])
    return {
        **lend(stored, works, _author_rows(stored, books.author, works)),
        "background.title": np.array(background.title),
        "background.id": np.array(background.id),
    }


def _by_isbn(stored: Arrays, book_ids: Ints) -> Ints:
    editions = read_frame(Edition.objects.values_list("book", "code"), book=object, code=object)
    rows = editions.code.map(pd.Series(stored["isbn_rows"], stored["isbns"]))
    # Rows are in order of popularity, so of two works the better known wins.
    best = rows.groupby(editions.book).min()
    return np.array(best.reindex(book_ids).fillna(-1), np.int64)


def _by_title(stored: Arrays, books: pd.DataFrame) -> list[int]:
    keys = pd.DataFrame({"key": stored["keys"], "row": stored["key_rows"]})
    # A key that several works have is the name of their series.
    row_of: dict[int, int] = dict(keys.drop_duplicates("key", keep=False).itertuples(index=False))
    surnames = {key.rpartition(" ")[2] for key in stored["author_keys"].tolist()}

    def row(title: str, others: str, author: str) -> int:
        # Taking a title apart is slow.
        if author.rpartition(" ")[2] not in surnames:
            return -1
        titles = filter(None, [title, *others.splitlines()])
        found = (row_of.get(key) for each in titles for key in title_keys(each, author))
        return next((each for each in found if each is not None), -1)

    return list(map(row, books.title, books.others, books.author, strict=True))


def _author_rows(stored: Arrays, authors: pd.Series[str], works: Ints) -> Ints:
    """By name, or else by the books that matched, as when the name is spelt otherwise."""
    names = stored["author_keys"]
    by_name = pd.Series(len(stored["renown"]) + np.arange(len(names)), names)
    is_credited = (works >= 0) & authors.ne("").to_numpy()
    rows = pd.Series(stored["author_rows"][works[is_credited]], authors[is_credited])
    by_books = rows.groupby(level=0).max()
    return authors.map(by_name).fillna(authors.map(by_books)).fillna(-1).to_numpy(np.int64)
