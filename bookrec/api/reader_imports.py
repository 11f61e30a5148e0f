"""Importing and exporting my library."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from bookrec.api.books import books_json
from bookrec.api.core.base import ApiView, PageQuery, ReaderRequest, lists, newest_page
from bookrec.api.core.fields import Serializer, parsed
from bookrec.api.core.guards import limit
from bookrec.api.shapes import BookShape
from bookrec.presenters import downloads, lookups
from catalog.books.models import Book
from catalog.reader_imports.correcting import correct_match
from catalog.reader_imports.importing import PROBLEMS_A_PAGE, describe, start_import
from catalog.reader_imports.models import RowMatch
from catalog.readers.models import Reader

TAG = "library"

IMPORT_STATES = ["queued", "running", "done", "failed"]


class LibraryFile(Serializer):
    file = serializers.FileField(allow_empty_file=True)


class RowProblem(Serializer):
    line = serializers.IntegerField(allow_null=True)
    title = serializers.CharField()
    problem = serializers.CharField()


class ImportReport(Serializer):
    rows = serializers.IntegerField(help_text="The sum of the next four.")
    created = serializers.IntegerField()
    updated = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    rejected = serializers.IntegerField(help_text="Unreadable, or of a book that I removed here.")
    books_added = serializers.IntegerField()
    problem_count = serializers.IntegerField()
    problems = RowProblem(many=True, help_text="Each value that was not applied, and why.")


@extend_schema_serializer(component_name="LibraryImport")
class ImportShape(Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created_at = serializers.DateTimeField()
    status = serializers.ChoiceField(IMPORT_STATES)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    error = serializers.CharField()
    report = ImportReport(allow_null=True)


@extend_schema_serializer(component_name="RowMatch")
class RowMatchShape(Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField(help_text="As the file has it.")
    author = serializers.CharField()
    how = serializers.ChoiceField(RowMatch.How.choices)
    book = BookShape()


@extend_schema_serializer(component_name="CorrectedMatch")
class CorrectedMatch(RowMatchShape):
    not_applied = serializers.ListField(
        child=serializers.CharField(), help_text="Each value that the book did not take, and why."
    )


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


class Correction(Serializer):
    book_id = serializers.IntegerField(
        min_value=1, allow_null=True, help_text="Null makes it a book of its own."
    )


def _matches(reader: Reader, how: str | None) -> QuerySet[RowMatch]:
    return reader.matches.all() if how is None else reader.matches.filter(how=how)


def _matches_json(request: Request, matches: Sequence[RowMatch]) -> list[dict[str, Any]]:
    heirs = Book.objects.heirs([each.book_id for each in matches])
    books = books_json(request, [heirs[each.book_id] for each in matches])
    return [
        {"id": each.id, "title": each.title, "author": each.author, "how": each.how, "book": book}
        for each, book in zip(matches, books, strict=True)
    ]


class MyImports(ApiView):
    parser_classes = [MultiPartParser]
    keeps_receipts = False

    @lists(ImportShape)
    def get(self, request: ReaderRequest) -> Response:
        """My imports, the latest first."""
        return newest_page(
            request, lambda _, found: list(map(describe, found)), lookups.uploads_of, request.user
        )

    @extend_schema(request=LibraryFile, responses={202: ImportShape})
    def post(self, request: ReaderRequest) -> Response:
        """Import a Goodreads, StoryGraph, LibraryThing or bookrec export.

        Poll the import until it is done. Sending the same file again changes nothing.
        """
        limit(request, "library")
        upload = start_import(request.user, parsed(LibraryFile, request.data)["file"])
        return Response(describe(upload), 202)


class MyImport(ApiView):
    @extend_schema(parameters=[ReportQuery], responses=ImportShape)
    def get(self, request: ReaderRequest, import_id: int) -> Response:
        """An import's progress, and then its report."""
        upload = get_object_or_404(lookups.uploads_of(request.user), id=import_id)
        return Response(describe(upload, parsed(ReportQuery, request.query_params)["page"]))


class MyMatches(ApiView):
    @lists(RowMatchShape, MatchQuery)
    def get(self, request: ReaderRequest) -> Response:
        """Which book each imported row was taken to mean."""
        how = parsed(MatchQuery, request.query_params).get("how")
        return newest_page(request, _matches_json, _matches, request.user, how)


class MyMatch(ApiView):
    @extend_schema(request=Correction, responses=CorrectedMatch)
    def put(self, request: ReaderRequest, match_id: int) -> Response:
        """Correct a match. What the row brought moves to that book."""
        book_id = parsed(Correction, request.data)["book_id"]
        match = get_object_or_404(request.user.matches.all(), id=match_id)
        not_applied = correct_match(match, book_id and lookups.book(request.user, book_id))
        return Response(_matches_json(request, [match])[0] | {"not_applied": not_applied})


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
    def get(self, request: ReaderRequest, export_format: str) -> HttpResponse:
        """All of my data as JSON that imports again, or my books as Goodreads' CSV."""
        with_private = parsed(ExportQuery, request.query_params)["private"]
        return downloads.export_response(request.user, export_format, with_private)
