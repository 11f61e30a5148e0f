"""A reader's exports, for pages and API alike."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from catalog.libraries.archive import write_archive
from catalog.libraries.goodreads import write_goodreads_csv
from catalog.readers.models import Reader

FORMATS = {
    "bookrec": (write_archive, "application/json", "json"),
    "goodreads": (write_goodreads_csv, "text/csv; charset=utf-8", "csv"),
}


def export_response(reader: Reader, name: str) -> HttpResponse:
    if name not in FORMATS:
        raise Http404("The formats are bookrec and goodreads.")
    write, media_type, suffix = FORMATS[name]
    disposition = content_disposition_header(True, f"{reader.username}-books.{suffix}") or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, no-store"}
    return HttpResponse(write(reader), content_type=media_type, headers=headers)
