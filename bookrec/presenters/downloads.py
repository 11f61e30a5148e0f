"""A reader's exports, for pages and API alike."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from catalog.reader_imports.goodreads_export import write_goodreads_csv
from catalog.reader_imports.json_export import write_json_export
from catalog.readers.models import Reader

FORMATS = ["bookrec", "goodreads"]


def export_response(reader: Reader, name: str, with_private: bool) -> HttpResponse:
    """The JSON always holds private books, since it keeps them private."""
    if name == "bookrec":
        content, media_type, suffix = write_json_export(reader), "application/json", "json"
    elif name == "goodreads":
        content = write_goodreads_csv(reader, with_private)
        media_type, suffix = "text/csv; charset=utf-8", "csv"
    else:
        raise Http404("The formats are bookrec and goodreads.")
    disposition = content_disposition_header(True, f"{reader.username}-books.{suffix}") or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, no-store"}
    return HttpResponse(content, content_type=media_type, headers=headers)
