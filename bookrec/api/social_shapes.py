"""Readers, entries and collections as JSON."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request

from bookrec.api.books import books_json
from bookrec.api.core.fields import Serializer
from bookrec.api.shapes import BookShape
from bookrec.presenters.cards import make_collection_cards
from bookrec.presenters.lookups import site_of
from catalog.collections.models import Collection
from catalog.ratings.models import MAX_SCORE, Rating, Shelf
from catalog.readers.models import Reader
from catalog.readers.visibility import Visibility
from recommender.serving.recommendations import CollectionRecommendation
from recommender.serving.taste import TasteMatch


@extend_schema_serializer(component_name="Reader")
class ReaderShape(Serializer):
    username = serializers.CharField()
    origin = serializers.ChoiceField(["account", "imported", "simulated"])


def reader_json(reader: Reader) -> dict[str, Any]:
    return {"username": reader.username, "origin": reader.origin}


@extend_schema_serializer(component_name="Match")
class MatchShape(Serializer):
    reader = ReaderShape()
    closeness = serializers.FloatField(help_text="From 0 to 1.")
    books_in_common = serializers.IntegerField()
    both_loved = BookShape(many=True)


def matches_json(request: Request, matches: Sequence[TasteMatch]) -> list[dict[str, Any]]:
    books = iter(books_json(request, [book for match in matches for book in match.both_loved]))
    return [
        {
            "reader": reader_json(match.reader),
            "closeness": round(match.closeness, 4),
            "books_in_common": match.books_in_common,
            "both_loved": [next(books) for _ in match.both_loved],
        }
        for match in matches
    ]


@extend_schema_serializer(component_name="SharedRating")
class SharedRatingShape(Serializer):
    id = serializers.IntegerField(help_text="For reporting its review.")
    reader = ReaderShape()
    book = BookShape()
    score = serializers.IntegerField(allow_null=True, max_value=MAX_SCORE)
    shelf = serializers.ChoiceField(Shelf.choices)
    review = serializers.CharField()
    has_spoilers = serializers.BooleanField()
    changed_at = serializers.DateTimeField(allow_null=True)


def shared_ratings_json(request: Request, ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    books = books_json(request, [rating.book for rating in ratings if rating.book])
    return list(map(shared_rating_json, ratings, books))


def shared_rating_json(rating: Rating, book: dict[str, Any]) -> dict[str, Any]:
    """What others may see of an entry: never its note."""
    return {
        "id": rating.id,
        "reader": reader_json(rating.reader),
        "book": book,
        "score": rating.score,
        "shelf": rating.shelf or Shelf.TO_READ,
        "review": rating.shown_review,
        "has_spoilers": rating.has_spoilers,
        "changed_at": rating.changed_at,
    }


class CollectionFields(Serializer):
    title = serializers.CharField(max_length=120)
    description = serializers.CharField(max_length=2000, required=False, allow_blank=True)
    visibility = serializers.ChoiceField(
        Visibility.choices, required=False, help_text="By default, that of my ratings."
    )


@extend_schema_serializer(component_name="CollectedBook")
class CollectedBookShape(BookShape):
    is_private = serializers.BooleanField(help_text="My entry is private, so only I see it here.")


@extend_schema_serializer(component_name="Cover")
class CoverShape(Serializer):
    book_id = serializers.IntegerField()
    title = serializers.CharField()
    author = serializers.CharField()
    cover_url = serializers.URLField(allow_null=True)


@extend_schema_serializer(component_name="Collection")
class CollectionShape(CollectionFields):
    id = serializers.IntegerField()
    owner = ReaderShape()
    is_favourites = serializers.BooleanField(help_text="Drawn from an imported reader's ratings.")
    book_count = serializers.IntegerField()
    mosaic = CoverShape(many=True)
    rating_count = serializers.IntegerField(help_text="Of the scores that I may see.")
    rating_mean = serializers.FloatField(allow_null=True)
    my_score = serializers.IntegerField(allow_null=True)
    is_saved = serializers.BooleanField()


def collections_json(request: Request, collections: Sequence[Collection]) -> list[dict[str, Any]]:
    [cards] = make_collection_cards(request.user, collections)
    with_covers = site_of(request).show_publisher_covers
    return [
        {
            "id": card.collection.id,
            "title": card.collection.title,
            "description": card.collection.description,
            "visibility": card.collection.visibility,
            "owner": reader_json(card.collection.owner),
            "is_favourites": card.collection.is_favourites,
            "book_count": card.size,
            "mosaic": [
                {
                    "book_id": pk,
                    "title": title,
                    "author": author,
                    "cover_url": (with_covers and url) or None,
                }
                for pk, title, author, url in card.mosaic
            ],
            "rating_count": card.rating_count,
            "rating_mean": card.rating_mean and round(card.rating_mean, 3),
            "my_score": card.my_score,
            "is_saved": card.is_saved,
        }
        for card in cards
    ]


@extend_schema_serializer(component_name="RankedCollection")
class RankedCollectionShape(Serializer):
    collection = CollectionShape()
    score = serializers.FloatField()
    reason = serializers.CharField()
    basis = serializers.CharField()


def ranked_collections_json(
    request: Request, entries: Sequence[CollectionRecommendation]
) -> list[dict[str, Any]]:
    collections = collections_json(request, [entry.collection for entry in entries])
    return [
        {
            "collection": found,
            "score": round(entry.score, 6),
            "reason": entry.reason,
            "basis": entry.basis,
        }
        for entry, found in zip(entries, collections, strict=True)
    ]
