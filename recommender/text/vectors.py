"""The stored vectors. Each is kept under a digest of its book's text, so none is ever stale."""

from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from catalog.core import folders
from recommender.engine.arrays import Ints, positions
from recommender.engine.facts import TextVectors
from recommender.models import TEXT_FOLDER_KIND, TextModel
from recommender.text.books import book_texts


class Inventory(NamedTuple):
    """The books that should have a vector, and where each has one."""

    book_ids: Ints
    digests: Ints
    # In the table, or -1.
    rows: Ints
    table: Ints

    @property
    def missing(self) -> int:
        return int(np.count_nonzero(self.rows < 0))


def take_inventory(model: TextModel) -> Inventory:
    pairs = ((each.book_id, each.digest) for each in book_texts(model.is_multilingual))
    book_ids, digests = np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2).T
    path = folders.fetch(TEXT_FOLDER_KIND, model.vectors_folder) if model.vectors_folder else None
    if path is None:
        return Inventory(book_ids, digests, np.full(len(book_ids), -1), np.zeros((0, 0), np.int8))
    rows = pd.Index(np.load(path / "digests.npy")).get_indexer(pd.Index(digests))
    return Inventory(book_ids, digests, rows, np.load(path / "table.npy", mmap_mode="r"))


def store_vectors(digests: list[int], table: Ints) -> str:
    """A row for each digest, and no digest twice. Gives the new folder's name."""
    with folders.writing(TEXT_FOLDER_KIND) as folder:
        np.save(folder / "digests.npy", np.array(digests, np.int64))
        np.save(folder / "table.npy", table)
    return folder.name


def load_vectors(book_ids: Ints) -> TextVectors:
    """For a rebuild, which goes on with those that there are."""
    model = TextModel.objects.first()
    if model is None:
        return TextVectors()
    found = take_inventory(model)
    books = positions(book_ids, found.book_ids)
    is_usable = (books >= 0) & (found.rows >= 0)
    return TextVectors(books[is_usable], found.rows[is_usable], found.table, found.missing)
