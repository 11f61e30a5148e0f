"""Books as JSON. The serializers describe them for the schema; plain functions write them."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from bookrec.api.core.fields import Serializer
from bookrec.presenters.cards import Card
from catalog.ratings.models import Shelf


@extend_schema_serializer(component_name="Book")
class BookShape(Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    author = serializers.CharField(help_text="Empty if unknown.")
    author_id = serializers.IntegerField(allow_null=True)
    isbn = serializers.CharField(
        allow_null=True, help_text="Of the most-read edition: an ISBN-10 wherever one exists."
    )
    year = serializers.IntegerField(allow_null=True)
    series = serializers.CharField(allow_null=True)
    volume = serializers.IntegerField(allow_null=True)
    cover_url = serializers.URLField(
        allow_null=True, help_text="Null unless the operator has switched publishers' covers on."
    )
    reader_count = serializers.IntegerField(help_text="With or without a score.")
    rating_count = serializers.IntegerField()
    rating_mean = serializers.FloatField(allow_null=True, help_text="From 1 to 10.")
    my_score = serializers.IntegerField(allow_null=True)
    my_shelf = serializers.ChoiceField(Shelf.choices, allow_null=True)


def book_json(card: Card, with_covers: bool) -> dict[str, Any]:
    book, tally = card.book, card.tally
    return {
        "id": book.id,
        "title": book.title,
        "author": book.author_name,
        "author_id": book.author_id,
        "isbn": book.isbn or None,
        "year": book.year,
        "series": book.series or None,
        "volume": book.volume,
        "cover_url": book.cover_url if with_covers and book.cover_url else None,
        "reader_count": tally.readers,
        "rating_count": tally.scores,
        "rating_mean": tally.mean and round(tally.mean, 3),
        "my_score": card.own_rating.score,
        "my_shelf": card.own_rating.shelf or None,
    }


@extend_schema_serializer(component_name="RankedBook")
class RankedBookShape(Serializer):
    book = BookShape()
    score = serializers.FloatField(help_text="Comparable within one list only.")
    reason = serializers.CharField()
    basis = serializers.CharField(help_text="What the reason rests on, as one word.")
    because_of = serializers.IntegerField(allow_null=True, help_text="The book that it names.")


def ranked_json(card: Card, with_covers: bool) -> dict[str, Any]:
    assert card.recommendation is not None
    return {
        "book": book_json(card, with_covers),
        "score": round(card.recommendation.score, 6),
        "reason": card.recommendation.reason,
        "basis": card.recommendation.basis,
        "because_of": card.recommendation.source_id,
    }
