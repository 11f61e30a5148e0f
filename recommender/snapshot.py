"""Reading the catalog into arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from django.db.models import IntegerField
from django.db.models.functions import Coalesce

from catalog.books.models import Author, Book, Edition
from catalog.books.titles import is_bundle, series_key, title_key
from catalog.frames import read_frame
from catalog.ratings.models import Rating
from catalog.readers import hints
from catalog.readers.models import Reader, Standing
from catalog.readers.visibility import Visibility
from catalog.text import words
from recommender.engine.arrays import Bools, Ints, positions
from recommender.engine.bursts import Suspicion, find_bursts
from recommender.engine.facts import Editions, Facts, Groups
from recommender.engine.votes import Votes


@dataclass(frozen=True)
class Snapshot:
    """A book's number is its position in `book_ids`, which ascend. The same goes for readers."""

    book_ids: Ints
    facts: Facts
    reader_ids: Ints
    groups: Groups
    # By reader, the day on which they joined, as an ordinal; or 0 if they were imported.
    days: Ints
    # Those of discounted accounts are not among them.
    all_votes: Votes
    # For each of those.
    rating_ids: Ints
    made_on_site: Bools
    suspicion: Suspicion

    @cached_property
    def votes(self) -> Votes:
        """Those that lists may rest on."""
        is_held = self.suspicion.is_held
        return self.all_votes.where(~is_held) if is_held.any() else self.all_votes


def take_snapshot() -> Snapshot:
    book_ids, facts = _books()
    columns = ("id", "reader", "book", _or_zero("score"), _or_zero("batch"), "is_private")
    ratings = read_frame(
        Rating.objects.reads().values_list(*columns),
        id=np.int64,
        reader=np.int64,
        book=np.int64,
        score=np.int8,
        batch=np.int64,
        is_private=bool,
    )
    # Each query sees its own moment, so a vote's book may be too new, or its reader gone.
    ratings["book"] = positions(book_ids, ratings.book.to_numpy())
    accounts = Reader.objects.accounts()
    discounted = accounts.filter(standing=Standing.DISCOUNTED).values_list("id", flat=True)
    ratings = ratings[(ratings.book >= 0) & ~ratings.reader.isin(list(discounted))]
    ratings = ratings.sort_values(["reader", "book"])
    reader_ids, numbers = np.unique(ratings.reader.to_numpy(), return_inverse=True)
    readers = read_frame(
        Reader.objects.values_list("id", "visibility", _or_zero("age"), "location"),
        id=np.int64,
        visibility=object,
        age=np.int64,
        location=object,
    )
    readers = readers.set_index("id").reindex(reader_ids).fillna({"age": 0, "location": ""})
    is_public = (readers.visibility == Visibility.PUBLIC.value).to_numpy()
    votes = Votes(
        numbers.astype(np.int32),
        ratings.book.to_numpy(np.int32),
        ratings.score.to_numpy(),
        is_public[numbers] & ~ratings.is_private.to_numpy(),
        (len(reader_ids), len(book_ids)),
    )
    joined = {pk: moment.toordinal() for pk, moment in accounts.values_list("id", "joined_at")}
    days = pd.Series(joined, dtype=np.int64).reindex(reader_ids, fill_value=0).to_numpy()
    vouched = accounts.filter(standing=Standing.VOUCHED).values_list("id", flat=True)
    return Snapshot(
        book_ids=book_ids,
        facts=facts,
        reader_ids=reader_ids,
        groups=Groups(
            np.array([hints.age_band_number(age) for age in readers.age.tolist()], np.int64),
            np.array([hints.country_number(place) for place in readers.location], np.int64),
        ),
        days=days,
        all_votes=votes,
        rating_ids=ratings.id.to_numpy(),
        made_on_site=ratings.batch.to_numpy() == 0,
        suspicion=find_bursts(votes, days, np.isin(reader_ids, list(vouched))),
    )


def _books() -> tuple[Ints, Facts]:
    numbers = {"author": np.int64, "year": np.int16, "volume": np.int32}
    texts = dict.fromkeys(["title", "series", "subjects", "description"], object)
    rows = Book.objects.in_catalog().values_list("id", *map(_or_zero, numbers), *texts)
    books = read_frame(rows, id=np.int64, **numbers, **texts).sort_values("id")
    ids = books.id.to_numpy()
    series = {name: series_key(name) or None for name in books.series.unique()}
    surnames = {pk: key.rpartition(" ")[2] for pk, key in Author.objects.values_list("id", "key")}
    works = [
        f"{title_key(title)} {surnames.get(author, pk)}"
        for pk, title, author in zip(ids.tolist(), books.title, books.author.tolist(), strict=True)
    ]
    return ids, Facts(
        authors=pd.factorize(books.author.mask(books.author == 0))[0],
        series=pd.factorize(books.series.map(series))[0],
        namesakes=pd.factorize(np.array(works, object))[0],
        is_bundle=_bundles(books, series),
        volumes=books.volume.to_numpy(),
        years=books.year.to_numpy(),
        titles=books.title.tolist(),
        subjects=books.subjects.tolist(),
        descriptions=books.description.tolist(),
        editions=_editions(ids),
    )


def _bundles(books: pd.DataFrame, series_keys: dict[str, str | None]) -> Bools:
    """By their titles, or by bearing the name of a series that has a first volume already."""
    firsts = books[books.volume == 1]
    series = set(zip(firsts.author, firsts.series.map(series_keys), strict=True))
    authors = set(firsts.author)
    return np.array(
        [
            is_bundle(title)
            or (author in authors and not volume and (author, series_key(title)) in series)
            for title, author, volume in zip(
                books.title, books.author.tolist(), books.volume.tolist(), strict=True
            )
        ],
        bool,
    )


def _editions(book_ids: Ints) -> Editions:
    rows = Edition.objects.printed().values_list("book", "code", "publisher", _or_zero("year"))
    editions = read_frame(rows, book=np.int64, code=object, publisher=object, year=np.int64)
    editions["book"] = positions(book_ids, editions.book.to_numpy())
    # In one order, whatever the database, so that the same data gives the same build.
    editions = editions[editions.book >= 0].sort_values("code")
    # "Penguin", "Penguin Books" and "Penguin USA" are one house.
    houses = {name: " ".join(words(name)[:1]) or None for name in editions.publisher.unique()}
    publishers = pd.factorize(editions.publisher.map(houses))[0]
    return Editions(
        editions.book.to_numpy(), editions.code.tolist(), publishers, editions.year.to_numpy()
    )


def _or_zero(column: str) -> Coalesce:
    return Coalesce(column, 0, output_field=IntegerField())
