"""Whole screens in one call."""

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.core.base import IdList, OpenApiView
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.ratings import EntryShape, entry_json
from bookrec.api.shapes import BookShape, RankedBookShape, book_json, ranked_json
from bookrec.presenters import lookups, screens
from bookrec.presenters.lookups import site_of
from catalog.books.links import link_to
from catalog.books.models import Book
from catalog.books.queries import editions_of
from catalog.collections.queries import ids_holding
from catalog.collections.visible_books import books_with_isbn
from catalog.imports.formats import goodbooks

TAG = "screens"


class HomeQuery(Serializer):
    books = IdList("What a visitor has looked at, the latest first", required=False)


@extend_schema_serializer(component_name="Row")
class RowShape(Serializer):
    kind = serializers.ChoiceField(screens.ROW_KINDS)
    title = serializers.CharField()
    explanation = serializers.CharField()
    results = RankedBookShape(many=True)


@extend_schema_serializer(component_name="Home")
class HomeShape(Serializer):
    site_name = serializers.CharField()
    credit = serializers.CharField(allow_null=True, help_text="For the data. Show it if present.")
    rows = RowShape(many=True)
    genres = serializers.ListField(child=serializers.CharField(), help_text="For `popular/`.")
    decades = serializers.ListField(child=serializers.IntegerField(), help_text="For `popular/`.")


@extend_schema_serializer(component_name="Edition")
class EditionShape(Serializer):
    isbn = serializers.CharField()
    title = serializers.CharField()
    year = serializers.IntegerField(allow_null=True)
    publisher = serializers.CharField()


@extend_schema_serializer(component_name="BookDetail")
class BookDetailShape(BookShape):
    description = serializers.CharField()
    subjects = serializers.ListField(child=serializers.CharField())
    histogram = serializers.ListField(
        child=serializers.IntegerField(), help_text="How many gave each score from 1 to 10."
    )
    editions = EditionShape(many=True)
    my_entry = EntryShape(allow_null=True)
    my_collections = serializers.ListField(
        child=serializers.IntegerField(), help_text="Those of mine that hold it."
    )
    is_dismissed = serializers.BooleanField()
    predicted_score = serializers.FloatField(
        allow_null=True, help_text="Mine, from 1 to 10. Null if I gave one, or evidence is thin."
    )
    prediction = serializers.CharField(allow_null=True, help_text="The same, as a sentence.")
    similar = RankedBookShape(many=True)
    in_series = BookShape(many=True)
    by_author = BookShape(many=True)
    is_added = serializers.BooleanField(help_text="By a reader. It is in no recommendations.")
    library_url = serializers.URLField(
        allow_null=True, help_text="At the operator's library or shop."
    )


class Home(OpenApiView):
    @extend_schema(parameters=[HomeQuery], responses=HomeShape)
    def get(self, request: Request) -> Response:
        """Every row of the home screen."""
        site, looked_at = site_of(request), parsed(HomeQuery, request.query_params).get("books", [])
        home = screens.home(request.user, looked_at)
        rows = [
            {
                "kind": row.kind,
                "title": row.title,
                "explanation": row.explanation,
                "results": [ranked_json(card, site.show_publisher_covers) for card in row.cards],
            }
            for row in home.rows
        ]
        return Response(
            {
                "site_name": site.name,
                "credit": goodbooks.CREDIT if site.credits_goodbooks else None,
                "rows": rows,
                "genres": home.genres,
                "decades": home.decades,
            }
        )


class BookDetail(OpenApiView):
    @extend_schema(responses=BookDetailShape)
    def get(self, request: Request, book_id: int) -> Response:
        """A book, with my state and its similar books. A merged book's id gives its heir."""
        return _book_screen(request, lookups.book(request.user, book_id))


class Barcode(OpenApiView):
    @extend_schema(responses=BookDetailShape)
    def get(self, request: Request, isbn: str) -> Response:
        """The same for a scanned or typed ISBN-10 or ISBN-13, with or without its price code."""
        books = books_with_isbn(isbn, request.user)
        if not books:
            raise exceptions.NotFound("No book here has that ISBN.")
        return _book_screen(request, books[0])


def _book_screen(request: Request, book: Book) -> Response:
    screen, site = screens.book_screen(request.user, book), site_of(request)
    covers = site.show_publisher_covers
    details = {
        "description": book.description,
        "subjects": book.subject_list,
        "histogram": screen.card.tally.histogram[1:],
        "editions": [
            {"isbn": each.code, "title": each.title, "year": each.year, "publisher": each.publisher}
            for each in editions_of(book)
        ],
        "my_entry": screen.own and entry_json(screen.own),
        "my_collections": ids_holding(request.user.pk or 0, book),
        "is_dismissed": screen.is_dismissed,
        "predicted_score": screen.predicted_score and round(screen.predicted_score, 2),
        "prediction": screen.prediction,
        "similar": [ranked_json(card, covers) for card in screen.similar],
        "is_added": book.is_added,
        "library_url": link_to(book, site.library_link),
        "in_series": [book_json(card, covers) for card in screen.in_series],
        "by_author": [book_json(card, covers) for card in screen.by_author],
    }
    return Response(book_json(screen.card, covers) | details)
