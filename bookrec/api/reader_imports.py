"""Importing and exporting my library."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, ClassVar, Self

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct, convert
from msgspec.structs import asdict
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.core.base import ApiView, TokenRequest
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.guards import limit
from bookrec.api.core.paging import Page, PageQuery, newest_page, paged
from bookrec.api.core.structs import doc, one_of
from bookrec.api.responses import AuthorName, BookResponse, Title
from bookrec.presenters import downloads, lookups
from catalog.books.models import Book
from catalog.reader_imports.correcting import correct_match
from catalog.reader_imports.importing import PROBLEMS_A_PAGE, describe_upload, start_import
from catalog.reader_imports.models import RowMatch, Upload
from catalog.reader_imports.queries import matches_of, uploads_of

TAG = "library"

IMPORT_STATES = ["queued", "running", "done", "failed"]


class LibraryFileSerializer(Serializer):
    file = serializers.FileField(allow_empty_file=True)


class RowProblemResponse(Struct):
    line: int | None
    title: Title
    problem: Annotated[str, doc(example="“2026/13/45” is not a date")]


class ImportReportResponse(Struct):
    rows: Annotated[int, doc("The sum of the next four.", example=4)]
    created: int
    updated: int
    unchanged: int
    rejected: Annotated[int, doc("Unreadable, or of a book that I removed here.")]
    books_added: int
    problem_count: int
    problems: Annotated[
        list[RowProblemResponse], doc("Each value that was not applied, and why, up to 10,000.")
    ]


class ImportResponse(Struct):
    component_name: ClassVar[str] = "LibraryImport"

    id: int
    name: Annotated[str, doc(example="goodreads_library_export.csv")]
    created_at: datetime
    status: Annotated[str, one_of(IMPORT_STATES)]
    progress: Annotated[float, doc("From 0 to 1.")]
    error: str
    report: ImportReportResponse | None

    @classmethod
    def of(cls, upload: Upload, page: int = 1) -> Self:
        return convert(describe_upload(upload, page), cls)


class RowMatchResponse(Struct):
    id: int
    title: Annotated[str, doc("As the file has it.", example="Dune (Dune, #1)")]
    author: AuthorName
    how: Annotated[str, one_of(RowMatch.How.choices)]
    book: BookResponse

    @classmethod
    def many(cls, request: Request, matches: Sequence[RowMatch]) -> list[Self]:
        heirs = Book.objects.heirs([each.book_id for each in matches])
        books = BookResponse.many(request, [heirs[each.book_id] for each in matches])
        return [
            cls(id=each.id, title=each.title, author=each.author, how=each.how, book=book)
            for each, book in zip(matches, books, strict=True)
        ]


class CorrectedMatchResponse(RowMatchResponse):
    not_applied: Annotated[
        list[str], doc("Each value that the book did not take, and why.", example=[])
    ]


class ReportQuery(Serializer):
    page = serializers.IntegerField(
        min_value=1, default=1, help_text=f"Of the report's problems, {PROBLEMS_A_PAGE} to a page."
    )


class ExportQuery(Serializer):
    private = serializers.BooleanField(
        default=False, help_text="Put private books in the CSV, which cannot mark them as private."
    )


class MatchQuery(PageQuery):
    how = serializers.ChoiceField(RowMatch.How.choices, required=False)


class CorrectionSerializer(Serializer):
    book_id = serializers.IntegerField(
        min_value=1, allow_null=True, help_text="Null makes it a book of its own."
    )


class MyImports(ApiView):
    parser_classes = [MultiPartParser]
    keeps_receipts = False

    @paged
    def get(self, request: TokenRequest) -> Page[ImportResponse]:
        """My imports, the latest first."""
        page = newest_page(request, uploads_of, request.user)
        return Page([ImportResponse.of(upload) for upload in page.results], page.next)

    @extend_schema(request=LibraryFileSerializer, responses={202: ImportResponse})
    def post(self, request: TokenRequest) -> Response:
        """Import an export from another reading site or app, or from bookrec.

        Poll the import until it is done. Sending the same file again changes nothing.
        """
        limit(request, "library")
        upload = start_import(request.user, parsed(LibraryFileSerializer, request.data)["file"])
        return Response(ImportResponse.of(upload), 202)


class MyImport(ApiView):
    @extend_schema(parameters=[ReportQuery])
    def get(self, request: TokenRequest, import_id: int) -> ImportResponse:
        """An import's progress, and then its report."""
        upload = get_object_or_404(uploads_of(request.user), id=import_id)
        return ImportResponse.of(upload, parsed(ReportQuery, request.query_params)["page"])


class MyMatches(ApiView):
    @extend_schema(parameters=[MatchQuery])
    def get(self, request: TokenRequest) -> Page[RowMatchResponse]:
        """Which book each imported row was taken to mean."""
        how = parsed(MatchQuery, request.query_params).get("how")
        page = newest_page(request, matches_of, request.user, how)
        return Page(RowMatchResponse.many(request, page.results), page.next)


class MyMatch(ApiView):
    needs_lock = False

    @extend_schema(request=CorrectionSerializer)
    def put(self, request: TokenRequest, match_id: int) -> CorrectedMatchResponse:
        """Correct a match. What the row brought moves to that book."""
        book_id = parsed(CorrectionSerializer, request.data)["book_id"]
        match = get_object_or_404(request.user.matches.all(), id=match_id)
        book = lookups.book(request.user, book_id) if book_id else None
        not_applied = correct_match(match, book)
        [corrected] = RowMatchResponse.many(request, [match])
        return CorrectedMatchResponse(**asdict(corrected), not_applied=not_applied)


class MyExport(ApiView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        parameters=[
            OpenApiParameter("export_format", location="path", enum=downloads.FORMATS),
            ExportQuery,
        ],
        responses={
            (200, "application/json"): OpenApiTypes.OBJECT,
            (200, "text/csv"): OpenApiTypes.STR,
        },
    )
    def get(self, request: TokenRequest, export_format: str) -> HttpResponse:
        """All of my data as JSON that imports again, or my books as Goodreads' CSV."""
        with_private = parsed(ExportQuery, request.query_params)["private"]
        return downloads.export_response(request.user, export_format, with_private)
