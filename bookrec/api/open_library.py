from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.paging import Page
from bookrec.api.core.structs import doc
from bookrec.api.responses import AuthorName, BookResponse, Isbn, Title, Year
from bookrec.presenters.open_library import TryLater, asking
from catalog.lookup import finding
from catalog.search.books import MAX_QUERY

TAG = "books"


class LookupQuery(Serializer):
    q = serializers.CharField(
        max_length=MAX_QUERY, help_text="Title, author or ISBN.", initial="dune"
    )


class FoundBookSerializer(Serializer):
    key = serializers.CharField(
        max_length=30, help_text="A result's `key`, or any ISBN.", initial="0441172717"
    )


class FoundBookResponse(Struct):
    key: Annotated[str, doc("What to send to add it.", example="0441172717")]
    title: Title
    authors: list[AuthorName]
    isbn: Isbn | None
    year: Year | None
    pages: int | None
    language: Annotated[str | None, doc(example="en")]
    book_id: Annotated[int | None, doc("If the site has it already.")]


class OpenLibraryUnavailable(exceptions.APIException):
    status_code = 503
    default_code = "unavailable"

    def __init__(self, detail: str, wait: int) -> None:
        super().__init__(detail)
        # DRF sends it as Retry-After.
        self.wait = wait


@contextmanager
def _asking(request: TokenRequest) -> Iterator[None]:
    try:
        with asking(request):
            yield
    except TryLater as error:
        if error.status == exceptions.Throttled.status_code:
            raise exceptions.Throttled(error.seconds) from None
        raise OpenLibraryUnavailable(str(error), error.seconds) from None


class FoundBooks(ApiView):
    needs_lock = False

    @extend_schema(parameters=[LookupQuery])
    def get(self, request: TokenRequest) -> Page[FoundBookResponse]:
        """Look for a missing book in Open Library.

        The answer is 404 unless the operator has switched this on, and 503 while Open Library
        cannot be reached.
        """
        query = parsed(LookupQuery, request.query_params)
        with _asking(request):
            results = finding.search(request.user, query["q"])
        found = [
            FoundBookResponse(
                key=key,
                title=facts.title,
                authors=list(facts.authors),
                isbn=facts.isbn or None,
                year=facts.year,
                pages=facts.pages,
                language=facts.language or None,
                book_id=book_id,
            )
            for key, facts, book_id in results
        ]
        return Page(found, None)

    @extend_schema(request=FoundBookSerializer, responses={200: BookResponse, 201: BookResponse})
    def post(self, request: TokenRequest) -> Response:
        """Add a book from Open Library, with its facts. If the site has it, the answer is 200."""
        key = parsed(FoundBookSerializer, request.data)["key"]
        with _asking(request):
            book, is_new = finding.add(request.user, key)
        return Response(BookResponse.many(request, [book])[0], 201 if is_new else 200)
