"""Reading the catalog into arrays, and deciding which votes a build may use."""

from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

import numpy as np
import pandas as pd
from django.db.models import IntegerField, QuerySet
from django.db.models.functions import Coalesce

from catalog.books.genres import genres_of
from catalog.books.models import Author, Book, Edition
from catalog.books.queries import withdrawn_ids
from catalog.books.titles import is_bundle, series_key, title_key
from catalog.books.twins import work_keys
from catalog.core.frames import read_frame
from catalog.core.text import words
from catalog.ratings.models import SMALLEST_GROUP, Rating
from catalog.ratings.standing import has_standing, is_young_site
from catalog.readers import hints
from catalog.readers.models import Reader, Standing
from recommender.building import ledger
from recommender.building.background import borrow
from recommender.building.subjects import form_of, subject_terms
from recommender.engine import publishing, tallies
from recommender.engine.arrays import Arrays, Bools, Ints, positions
from recommender.engine.facts import Demographics, Editions, Facts
from recommender.engine.twins import index_twins
from recommender.engine.votes import ACCOUNTS, IMPORTED, PUBLIC, Votes
from recommender.text.vectors import load_vectors


@dataclass(frozen=True)
class Snapshot:
    """A book's number is its position in `book_ids`, which ascend. The same goes for readers."""

    book_ids: Ints
    facts: Facts
    # Which books are one work.
    twins: Arrays
    reader_ids: Ints
    demographics: Demographics
    # By reader, the day on which they joined, as an ordinal; or 0 if they were imported.
    days: Ints
    # Those that lists may rest on: the public votes of readers with standing, and the hidden ones
    # as they are published. See docs/privacy.md.
    votes: Votes
    # Whether so few readers have standing that all public votes are among them.
    is_young: bool
    # The votes that are left out for want of standing: day, reader and book ids, score and cohort.
    held: pd.DataFrame
    # The votes as they stand. No model of books may rest on these.
    live: Votes
    # For each of those.
    rating_ids: Ints
    made_on_site: Bools
    # What a rebuild must remember as published.
    published: ledger.Records

    @cached_property
    def training_votes(self) -> Votes:
        """With the rare books too, which no model shows, but which real readers' shelves have."""
        return publishing.with_small_groups(self.votes, self.live, SMALLEST_GROUP)


def take_snapshot() -> Snapshot:
    book_ids, facts = _books()
    readers = _readers()
    is_young = is_young_site()
    ratings = _ratings(book_ids, readers, is_young)
    held = ratings[ratings.is_held]
    # A public one stays in view, or it would count twice if it was published while hidden.
    ratings = ratings[~ratings.is_held | (ratings.cohort == PUBLIC)]
    before = ledger.load(readers.index.to_numpy(), book_ids)
    reader_ids = np.union1d(ratings.reader.unique(), before.reader.unique())
    held = held.assign(day=readers.day.loc[held.reader].to_numpy(), book=book_ids[held.book])
    # Some votes have outlived their reader.
    readers = readers.reindex(reader_ids).fillna({"age": 0, "location": "", "day": 0})

    def as_votes(rows: pd.DataFrame) -> Votes:
        return Votes(
            np.searchsorted(reader_ids, rows.reader.to_numpy()).astype(np.int32),
            rows.book.to_numpy(np.int32),
            rows.score.to_numpy(np.int8),
            rows.cohort.to_numpy(np.int8),
            (len(reader_ids), len(book_ids)),
            rows.day.to_numpy(np.int32),
        )

    live = as_votes(ratings)
    last = as_votes(before.drop_duplicates(["reader", "book"]))
    hidden = publishing.publish(last, live, SMALLEST_GROUP)
    public = live.where(live.is_public & ~ratings.is_held.to_numpy())
    return Snapshot(
        book_ids=book_ids,
        facts=facts,
        twins=_twins(book_ids, facts),
        reader_ids=reader_ids,
        demographics=Demographics(
            np.array([hints.age_band_number(age) for age in readers.age.tolist()], np.int64),
            np.array([hints.country_number(place) for place in readers.location], np.int64),
        ),
        days=readers.day.to_numpy(np.int64),
        votes=public.joined(tallies.showable(hidden, SMALLEST_GROUP)),
        is_young=is_young,
        held=held,
        live=live,
        rating_ids=ratings.id.to_numpy(),
        made_on_site=ratings.batch.to_numpy() == 0,
        published=ledger.records_of(hidden, reader_ids, book_ids, before),
    )


def _readers() -> pd.DataFrame:
    readers = read_frame(
        Reader.objects.values_list("id", "standing", _or_zero("age"), "location"),
        id=np.int64,
        standing=object,
        age=np.int64,
        location=object,
    )
    readers = readers.set_index("id").sort_index()
    accounts = Reader.objects.accounts().values_list("id", "joined_at")
    joined = pd.Series({pk: moment.toordinal() for pk, moment in accounts}, dtype=np.int64)
    readers["day"] = joined.reindex(readers.index, fill_value=0)
    return readers


def _ratings(book_ids: Ints, readers: pd.DataFrame, is_young: bool) -> pd.DataFrame:
    """The votes by reader and book, each with its cohort and whether it is held back."""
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
    ratings["book"] = positions(book_ids, ratings.book.to_numpy())
    ratings["day"] = _first_days().reindex(ratings.id, fill_value=0).to_numpy(np.int32)

    def made_by(chosen: QuerySet[Reader]) -> pd.Series[bool]:
        return ratings.reader.isin(read_frame(chosen.values_list("id"), id=np.int64).id)

    is_public = made_by(Reader.objects.get_queryset().visible_to(None)) & ~ratings.is_private
    is_imported = made_by(Reader.objects.exclude(source=None))
    ratings["cohort"] = np.select([is_public, is_imported], [PUBLIC, IMPORTED], ACCOUNTS)
    accounts = Reader.objects.accounts()
    may_count = is_imported | made_by(accounts.filter(has_standing())) | (is_public & is_young)
    ratings["is_held"] = ~may_count
    # Each query sees its own moment, so a vote's book or reader may be too new, or gone.
    usable = readers.index[readers.standing != Standing.DISCOUNTED.value]
    is_usable = (ratings.book >= 0) & ratings.reader.isin(usable)
    is_usable &= ~made_by(accounts.filter(is_active=False))
    return ratings[is_usable].sort_values(["reader", "book"])


def _first_days() -> pd.Series[int]:
    """By rating that has a date, as an ordinal. Borrowing a book again does not move it."""
    ratings = Rating.objects.reads().exclude(started_on=None, finished_on=None)
    rows = ratings.values_list("id", Coalesce("started_on", "finished_on"))
    dated = read_frame(rows, id=np.int64, day=object).set_index("id")
    ordinals = {day: date.fromisoformat(str(day)).toordinal() for day in dated.day.unique()}
    return dated.day.map(ordinals).astype(np.int32)


def _books() -> tuple[Ints, Facts]:
    numbers = {"author": np.int64, "year": np.int16, "volume": np.int32, "pages": np.int16}
    names = ["title", "series", "subjects", "description", "class_numbers", "audience"]
    texts = dict.fromkeys(names, object)
    rows = Book.objects.in_catalog().values_list("id", *map(_or_zero, numbers), *texts)
    books = read_frame(rows, id=np.int64, **numbers, **texts).sort_values("id")
    ids = books.id.to_numpy()
    series = {name: series_key(name) or None for name in books.series.unique()}
    surnames = {pk: key.rpartition(" ")[2] for pk, key in Author.objects.values_list("id", "key")}
    works = [
        f"{title_key(title)} {surnames.get(author, '')}"
        for title, author in zip(books.title, books.author.tolist(), strict=True)
    ]
    found = map(cache(genres_of), books.subjects, books.class_numbers, books.audience, strict=True)
    genres = list(map(tuple, found))
    return ids, Facts(
        authors=pd.factorize(books.author.mask(books.author == 0))[0],
        series=pd.factorize(books.series.map(series))[0],
        title_groups=pd.factorize(np.array(works, object))[0],
        is_bundle=_bundles(books, series),
        volumes=books.volume.to_numpy(),
        years=books.year.to_numpy(),
        titles=books.title.tolist(),
        subjects=books.subjects.tolist(),
        descriptions=books.description.tolist(),
        editions=_editions(ids),
        audiences=books.audience.tolist(),
        genres=genres,
        subject_terms=list(map(cache(subject_terms), books.subjects, genres, strict=True)),
        forms=np.array(list(map(cache(form_of), genres)), np.int8),
        pages=books.pages.to_numpy(),
        withdrawn=np.flatnonzero(np.isin(ids, withdrawn_ids())),
        background=borrow(ids),
        text_vectors=load_vectors(ids),
    )


def _twins(book_ids: Ints, facts: Facts) -> Arrays:
    rows = np.array(list(work_keys(Book.objects.in_catalog())), np.int64).reshape(-1, 2)
    books = positions(book_ids, rows[:, 0])
    # In one order, whatever the database.
    order = np.lexsort((books, rows[:, 1]))
    order = order[books[order] >= 0]
    return index_twins(books[order], rows[order, 1], facts.volumes)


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
