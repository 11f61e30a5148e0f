"""Rewriting a row of one site's export, so that its cells read as any other site's do."""

import re

from catalog.imports.formats.columns import header_key

# A row's cells, under our names for the columns.
type Record = dict[str, str]

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PLACE_IN_LIST = re.compile(r"\(#\d*\)")
_ROLE = re.compile(r"\([^()]*\)\s*$")
_OPENREADS_SEPARATOR = "|||||"


def hardcover(record: Record) -> None:
    # Translators and narrators may come before the author, each with a role in brackets.
    people = [each.strip() for each in record["authors"].split(",")]
    authors = [each for each in people if not _ROLE.search(each)]
    record["authors"] = (authors or [_ROLE.sub("", people[0])])[0]
    record["author"] = ""

    tags = re.sub(r'[\[\]"]', "", record["tags"])
    record["shelves"] = f"{_PLACE_IN_LIST.sub('', record['lists'])},{tags}"
    for column in ("started", "finished"):
        # A book that was read again has a date for each reading.
        record[column] = max(_ISO_DATE.findall(record[column]), default=record[column])
    if header_key(record["shelf"]) == "none":
        record["shelf"] = ""


def openreads(record: Record) -> None:
    if record["subtitle"].strip():
        record["title"] += f": {record['subtitle']}"
    tags = record["tags"].replace(",", " ").split(_OPENREADS_SEPARATOR)
    if header_key(record["favourite"]) == "true":
        tags.append("Favourites")
    record["shelves"] = ",".join(tags)
    if header_key(record["shelf"]) == "unknown":
        record["shelf"] = ""

    readings = []
    for reading in record["readings"].split(";"):
        # The third part is the time spent.
        start, finish, *_ = [*reading.split("|"), ""]
        start, finish = start.partition("T")[0], finish.partition("T")[0]
        readings.append(f"{start} - {finish}" if start else finish)
    record["readings"] = ",".join(filter(None, readings))


def bookwyrm(record: Record) -> None:
    # The identifier of a reader's own shelf ends in a number that they never see.
    if record["shelf"].strip() not in ("", "to-read", "reading", "read", "stopped-reading"):
        record["shelf"] = record["shelf_name"].replace(",", " ") or record["shelf"]
        if record["stopped"].strip() and not record["finished"].strip():
            record["shelf"] += ",stopped-reading"
    if record["review"].strip():
        warning = record["warning"].strip() and f"Content warning: {record['warning']}"
        parts = [record["review_title"], warning, record["review"]]
        record["review"] = "\n\n".join(filter(str.strip, parts))
        record["spoiler"] = "true" if warning else ""
