"""The responses that several topics share: books, readers, ratings and collections.

`of` makes one response. `many` makes those of a whole list, in the same queries however long it is.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Self

from msgspec import UNSET, Struct, UnsetType
from rest_framework.request import Request

from bookrec.api.core.structs import Url, doc, one_of
from bookrec.presenters.cards import Card, cards_of, make_collection_cards
from bookrec.presenters.covers import CoverLinks, cover_links
from catalog.books.models import Audience, Book
from catalog.collections.models import Collection
from catalog.ratings.models import MAX_SCORE, Rating, Shelf
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from recommender.serving.recommendations import CollectionRecommendation, Recommendation
from recommender.serving.taste import TasteMatch

Title = Annotated[str, doc(example="Dune")]
AuthorName = Annotated[str, doc(example="Frank Herbert")]
Isbn = Annotated[str, doc(example="0441172717")]
Year = Annotated[int, doc(example=1965)]
Username = Annotated[str, doc(example="ann")]
Review = Annotated[str, doc(example="Slow to begin, and then hard to put down.")]
Reason = Annotated[str, doc(example="Read by the same readers")]
Basis = Annotated[str, doc("What the reason rests on, as one word.", example="readers")]
ShelfName = Annotated[str, one_of(Shelf.choices)]
VisibilityName = Annotated[str, one_of(Visibility.choices)]


class BookResponse(Struct):
    id: int
    title: Title
    author: Annotated[AuthorName, doc("Empty if unknown.")]
    author_id: int | None
    authors: Annotated[
        list[str],
        doc("`author` and any co-authors, or co-editors, in order.", example=["Frank Herbert"]),
    ]
    isbn: Annotated[Isbn | None, doc("Of the most-read edition: an ISBN-10 wherever one exists.")]
    isbns: Annotated[
        list[str], doc("Of every edition, from `isbn` and spelled like it.", example=["0441172717"])
    ]
    year: Year | None
    series: Annotated[str | None, doc(example="Dune Chronicles")]
    volume: int | None
    pages: Annotated[int | None, doc(example=412)]
    language: Annotated[str | None, doc("ISO 639-1, or else 639-2 or 639-3.", example="en")]
    audience: Annotated[str, one_of(Audience.choices)] | None
    is_available: Annotated[
        bool | None, doc("To borrow or buy. Null if unknown, and false once it is withdrawn.")
    ]
    cover_url: Annotated[
        Url | None,
        doc("On this site. Null without a cover. It answers 204 until the site has fetched one."),
    ]
    reader_count: Annotated[int, doc("With or without a score.", example=75)]
    rating_count: Annotated[int, doc(example=48)]
    rating_mean: Annotated[float | None, doc("From 1 to 10.", example=8.06)]
    my_score: Annotated[int | None, doc(example=9)]
    my_shelf: ShelfName | None

    @classmethod
    def of(cls, card: Card, covers: CoverLinks) -> Self:
        book, tally = card.book, card.tally
        return cls(
            id=book.id,
            title=book.title,
            author=book.author_name,
            author_id=book.author_id,
            authors=[person.name for person in card.byline.authors],
            isbn=book.isbn or None,
            isbns=card.byline.isbns,
            year=book.year,
            series=book.series or None,
            volume=book.volume,
            pages=book.pages,
            language=book.language or None,
            audience=book.audience or None,
            is_available=False if book.is_withdrawn else book.is_available,
            cover_url=covers(book),
            reader_count=tally.readers,
            rating_count=tally.scores,
            rating_mean=tally.mean and round(tally.mean, 3),
            my_score=card.own_rating.score,
            my_shelf=card.own_rating.shelf or None,
        )

    @classmethod
    def many(cls, request: Request, books: Sequence[Book]) -> list[Self]:
        covers = cover_links(request)
        return [cls.of(card, covers) for card in cards_of(request.user, books)]


class RankedBookResponse(Struct):
    book: BookResponse
    score: Annotated[float, doc("Comparable within one list only.")]
    reason: Reason
    basis: Basis
    because_of: Annotated[int | None, doc("The book that it names.")]

    @classmethod
    def of(cls, card: Card, covers: CoverLinks) -> Self:
        assert card.recommendation is not None
        return cls(
            book=BookResponse.of(card, covers),
            score=round(card.recommendation.score, 6),
            reason=card.recommendation.reason,
            basis=card.recommendation.basis,
            because_of=card.recommendation.source_id,
        )

    @classmethod
    def many(cls, request: Request, recommendations: Sequence[Recommendation]) -> list[Self]:
        covers = cover_links(request)
        return [cls.of(card, covers) for card in cards_of(request.user, recommendations)]


class ReaderResponse(Struct):
    username: Username
    origin: Annotated[str, one_of(["account", "imported", "simulated"])]

    @classmethod
    def of(cls, reader: Reader) -> Self:
        return cls(username=reader.username, origin=reader.origin)


class MatchResponse(Struct):
    reader: ReaderResponse
    closeness: Annotated[float, doc("From 0 to 1.", example=0.42)]
    books_in_common: int
    both_loved: list[BookResponse]

    @classmethod
    def many(cls, request: Request, matches: Sequence[TasteMatch]) -> list[Self]:
        loved = [book for each in matches for book in each.both_loved]
        books = {each.id: each for each in BookResponse.many(request, loved)}
        return [
            cls(
                reader=ReaderResponse.of(match.reader),
                closeness=round(match.closeness, 4),
                books_in_common=match.books_in_common,
                both_loved=[books[book.id] for book in match.both_loved],
            )
            for match in matches
        ]


# What others may see of a rating: never its note.
class SharedRatingResponse(Struct):
    id: Annotated[int, doc("For reporting its review.")]
    reader: ReaderResponse
    book: BookResponse
    score: Annotated[int | None, doc(maximum=MAX_SCORE, example=9)]
    shelf: ShelfName
    review: Review
    has_spoilers: bool
    changed_at: datetime | None

    @classmethod
    def of(cls, rating: Rating, book: BookResponse) -> Self:
        return cls(
            id=rating.id,
            reader=ReaderResponse.of(rating.reader),
            book=book,
            score=rating.score,
            shelf=rating.shelf or Shelf.TO_READ,
            review=rating.shown_review,
            has_spoilers=rating.has_spoilers,
            changed_at=rating.changed_at,
        )

    @classmethod
    def many(cls, request: Request, ratings: Sequence[Rating]) -> list[Self]:
        books = BookResponse.many(request, [rating.book for rating in ratings if rating.book])
        return list(map(cls.of, ratings, books, strict=True))


class CoverResponse(Struct):
    book_id: int
    title: Title
    author: AuthorName
    cover_url: Url | None


class BaseCollectionResponse(Struct, kw_only=True):
    title: Annotated[str, doc(maxLength=120, example="For the night train")]
    # These are always sent, but the released schema has them as optional.
    description: Annotated[str | UnsetType, doc(maxLength=2000)] = UNSET
    visibility: VisibilityName | UnsetType = UNSET
    id: int


class CollectionResponse(BaseCollectionResponse, kw_only=True):
    owner: ReaderResponse
    is_favourites: Annotated[bool, doc("Drawn from an imported reader's ratings.")]
    book_count: int
    mosaic: list[CoverResponse]
    rating_count: Annotated[int, doc("Of the scores that I may see.")]
    rating_mean: float | None
    my_score: int | None
    is_saved: bool

    @classmethod
    def many(cls, request: Request, collections: Sequence[Collection]) -> list[Self]:
        [cards] = make_collection_cards(request.user, collections)
        covers = cover_links(request)
        return [
            cls(
                id=card.collection.id,
                title=card.collection.title,
                description=card.collection.description,
                visibility=card.collection.visibility,
                owner=ReaderResponse.of(card.collection.owner),
                is_favourites=card.collection.is_favourites,
                book_count=card.size,
                mosaic=[
                    CoverResponse(
                        book_id=cover.id,
                        title=cover.title,
                        author=cover.author_name,
                        cover_url=covers(cover),
                    )
                    for cover in card.mosaic
                ],
                rating_count=card.rating_count,
                rating_mean=card.rating_mean and round(card.rating_mean, 3),
                my_score=card.my_score,
                is_saved=card.is_saved,
            )
            for card in cards
        ]


class RankedCollectionResponse(Struct):
    collection: CollectionResponse
    score: float
    reason: Reason
    basis: Basis

    @classmethod
    def many(
        cls, request: Request, recommendations: Sequence[CollectionRecommendation]
    ) -> list[Self]:
        recommended = [each.collection for each in recommendations]
        collections = CollectionResponse.many(request, recommended)
        return [
            cls(collection, round(each.score, 6), each.reason, each.basis)
            for each, collection in zip(recommendations, collections, strict=True)
        ]
