"""Whole screens in one call."""

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec import lookups, screens
from bookrec.api.base import IdList, OpenView
from bookrec.api.fields import Serializer, parsed
from bookrec.api.ratings import EntryShape, entry_json
from bookrec.api.shapes import BookShape, RankedBookShape, book_json, ranked_json
from catalog.books.models import Book
from catalog.collections.models import Item
from catalog.site.models import Site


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
    rows = RowShape(many=True)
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
    similar = RankedBookShape(many=True)
    by_author = BookShape(many=True)


class Home(OpenView):
    @extend_schema(parameters=[HomeQuery], responses=HomeShape)
    def get(self, request: Request) -> Response:
        """Every row of the home screen."""
        site, looked_at = Site.load(), parsed(HomeQuery, request.query_params).get("books", [])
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
        return Response({"site_name": site.name, "rows": rows, "decades": home.decades})


class BookDetail(OpenView):
    @extend_schema(responses=BookDetailShape)
    def get(self, request: Request, book_id: int) -> Response:
        """A book, with my state and its similar books. A merged book's id gives its heir."""
        return _book_screen(request, lookups.book(request.user, book_id))


class Barcode(OpenView):
    @extend_schema(responses=BookDetailShape)
    def get(self, request: Request, isbn: str) -> Response:
        """The same for a scanned or typed ISBN-10 or ISBN-13, with or without its price code."""
        book = Book.objects.with_isbn(isbn).for_lists().first()
        if book is None:
            raise exceptions.NotFound("No book here has that ISBN.")
        return _book_screen(request, book)


def _book_screen(request: Request, book: Book) -> Response:
    screen, site = screens.book_screen(request.user, book), Site.load()
    covers = site.show_publisher_covers
    editions = book.editions.order_by("id").values_list("code", "title", "year", "publisher")
    holding = Item.objects.filter(book=book, collection__owner=request.user.pk)
    details = {
        "description": book.description,
        "subjects": book.subject_list,
        "histogram": screen.card.tally.histogram[1:],
        "editions": [dict(zip(_EDITION_FIELDS, row, strict=True)) for row in editions],
        "my_entry": screen.own and entry_json(screen.own),
        "my_collections": sorted(holding.values_list("collection", flat=True))
        if request.user.pk
        else [],
        "is_dismissed": screen.is_dismissed,
        "similar": [ranked_json(card, covers) for card in screen.similar],
        "by_author": [book_json(card, covers) for card in screen.by_author],
    }
    return Response(book_json(screen.card, covers) | details)


_EDITION_FIELDS = list(EditionShape().get_fields())
