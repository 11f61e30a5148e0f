"""Reading the catalog into arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from django.db.models import IntegerField
from django.db.models.functions import Coalesce

from catalog.books.models import Book
from catalog.books.titles import series_key
from catalog.frames import read_frame
from catalog.ratings.models import Rating
from catalog.readers.models import Reader, Visibility
from recommender.engine.arrays import Bools, Ints, positions
from recommender.engine.content import Content
from recommender.engine.votes import Votes


@dataclass(frozen=True)
class Snapshot:
    """A book's number is its position in `book_ids`, which ascend. The same goes for readers."""

    book_ids: Ints
    years: Ints
    content: Content
    reader_ids: Ints
    votes: Votes
    # For each vote.
    rating_ids: Ints
    made_on_site: Bools


def take_snapshot() -> Snapshot:
    books = _books()
    book_ids = books.id.to_numpy()
    columns = ("id", "reader", "book", _or_zero("score"), _or_zero("batch"))
    ratings = read_frame(
        Rating.objects.votes().values_list(*columns),
        id=np.int64,
        reader=np.int64,
        book=np.int64,
        score=np.int8,
        batch=np.int64,
    )
    # Each query sees its own moment, so a vote's book may be too new.
    ratings["book"] = positions(book_ids, ratings.book.to_numpy())
    ratings = ratings[ratings.book >= 0].sort_values(["reader", "book"])
    reader_ids, readers = np.unique(ratings.reader.to_numpy(), return_inverse=True)
    public = Reader.objects.filter(visibility=Visibility.PUBLIC).values_list("id")
    is_public = np.isin(reader_ids, read_frame(public, id=np.int64).id.to_numpy())
    series_keys = {name: series_key(name) or None for name in books.series.unique()}
    return Snapshot(
        book_ids=book_ids,
        years=books.year.to_numpy(),
        content=Content(
            authors=pd.factorize(books.author.mask(books.author == 0))[0],
            series=pd.factorize(books.series.map(series_keys))[0],
            titles=books.title.tolist(),
            subjects=books.subjects.tolist(),
            descriptions=books.description.tolist(),
        ),
        reader_ids=reader_ids,
        votes=Votes(
            readers.astype(np.int32),
            ratings.book.to_numpy(np.int32),
            ratings.score.to_numpy(),
            is_public[readers],
            (len(reader_ids), len(book_ids)),
        ),
        rating_ids=ratings.id.to_numpy(),
        made_on_site=ratings.batch.to_numpy() == 0,
    )


def _books() -> pd.DataFrame:
    texts = ("title", "series", "subjects", "description")
    rows = Book.objects.values_list("id", _or_zero("author"), _or_zero("year"), *texts)
    numbers = {"id": np.int64, "author": np.int64, "year": np.int16}
    return read_frame(rows, **numbers, **dict.fromkeys(texts, object)).sort_values("id")


def _or_zero(column: str) -> Coalesce:
    return Coalesce(column, 0, output_field=IntegerField())
