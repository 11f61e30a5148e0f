"""What comes from the people whom I follow."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Annotated, Self

from msgspec import Struct
from rest_framework.request import Request

from bookrec.api.books import offered_page
from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.paging import Page, newest_page, paged, ranked_page
from bookrec.api.core.structs import doc, one_of
from bookrec.api.responses import (
    BookResponse,
    CollectionResponse,
    MatchResponse,
    RankedBookResponse,
    RankedCollectionResponse,
    ReaderResponse,
    SharedRatingResponse,
)
from bookrec.presenters import lookups
from catalog.ratings.queries import ratings_of_followed
from catalog.workflows.feed import Event, feed_of
from recommender.serving.current import CurrentBuild
from recommender.serving.following import FollowedReaders
from recommender.serving.offers import Offers
from recommender.serving.taste import readers_like

TAG = "following"

EVENT_KINDS = ["rating", "collected", "collection-rating"]


class EventResponse(Struct):
    kind: Annotated[str, one_of(EVENT_KINDS)]
    reader: ReaderResponse
    at: Annotated[datetime | None, doc("Null for an imported rating.")]
    score: int | None
    book: BookResponse | None
    collection: CollectionResponse | None
    rating: SharedRatingResponse | None

    @classmethod
    def many(cls, request: Request, events: Sequence[Event]) -> list[Self]:
        books = [each.book for each in events if each.book]
        collections = [each.collection for each in events if each.collection]
        book_by_id = {each.id: each for each in BookResponse.many(request, books)}
        collection_by_id = {each.id: each for each in CollectionResponse.many(request, collections)}
        responses = []
        for event in events:
            book = book_by_id[event.book.id] if event.book else None
            rating = SharedRatingResponse.of(event.rating, book) if event.rating and book else None
            response = cls(
                kind=event.kind,
                reader=ReaderResponse.of(event.reader),
                at=event.at,
                score=event.score,
                book=book,
                collection=collection_by_id[event.collection.id] if event.collection else None,
                rating=rating,
            )
            responses.append(response)
        return responses


class Feed(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[EventResponse]:
        """What they rated, reviewed and collected, the latest first."""
        page = ranked_page(request, partial(feed_of, request.user))
        return Page(EventResponse.many(request, page.results), page.next)


class TheirBooks(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[RankedBookResponse]:
        """Their books, weighted by how close each one's taste is to mine."""
        ranked = FollowedReaders(CurrentBuild.now(), request.user).books()
        return offered_page(request, partial(Offers(request.user).page, ranked))


class TheirCollections(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[RankedCollectionResponse]:
        """Collections that they rated or made, and I have not rated."""
        followed = FollowedReaders(CurrentBuild.now(), request.user)
        page = ranked_page(request, followed.collections)
        return Page(RankedCollectionResponse.many(request, page.results), page.next)


class ReadersLikeMe(ApiView):
    @paged
    def get(self, request: TokenRequest) -> Page[MatchResponse]:
        """Whom to follow."""
        page = ranked_page(request, lambda span: readers_like(request.user, span.stop)[span])
        return Page(MatchResponse.many(request, page.results), page.next)


class ReadersOfBook(ApiView):
    @paged
    def get(self, request: TokenRequest, book_id: int) -> Page[SharedRatingResponse]:
        """Who among them has shelved this book."""
        book = lookups.book(request.user, book_id)
        page = newest_page(request, ratings_of_followed, request.user, book)
        return Page(SharedRatingResponse.many(request, page.results), page.next)
