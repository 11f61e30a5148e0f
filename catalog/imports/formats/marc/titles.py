"""A record's title, its other titles and its series."""

import re

from catalog.books.titles import ARTICLES
from catalog.core.text import words
from catalog.imports.formats.marc.record import SUBFIELD, Record, subfield, subfields, unpunctuated

# Uniform titles that many different books of one author share.
_COLLECTIVE = re.compile(
    r"(?:works|selections|poems|plays|novels|essays|short stories|correspondence|speeches"
    r"|prose works|laws, etc|treaties, etc)\b\W*$",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(r" \([^()]*\)$")
_NUMBER = re.compile(r"\d+")


def title_and_parallel(field: str) -> tuple[str, str]:
    """With its subtitle and its part, and the same title in another language if it has one."""
    title = ""
    for part in field.split(SUBFIELD)[1:]:
        code, text = part[:1], part[1:].strip()
        if code == "h":
            # The mark that leads to the subtitle stands after "[sound recording]".
            title += text.rpartition("]")[2] if "]" in text else ""
        elif code and code in "abnp" and text:
            # Newer records leave out the punctuation.
            if title and title[-1] not in ".,:;=/" and text[0] not in ":;=":
                title += ":" if code == "b" else "" if title[-1] in "?!" else "."
            title = f"{title} {text}" if title else text
    title, _, parallel = title.replace(" :", ":").partition(" = ")
    if parallel and not ("=\x1fb" in field or "= \x1fb" in field or "\x1fb=" in field):
        return unpunctuated(f"{title} = {parallel}"), ""
    return unpunctuated(title), unpunctuated(parallel)


def other_titles(record: Record, title: str, series: str) -> list[str]:
    """Only those that name this book and no other, since a reader's books are matched by them."""
    main = record.first("245")
    is_part = "\x1fn" in main or "\x1fp" in main
    found = []
    for field in record.all("130", "240"):
        uniform = _QUALIFIER.sub("", unpunctuated(" ".join(subfields(field, "anp"))))
        names_whole = is_part and not subfields(field, "np")
        if "\x1fk" not in field and not names_whole and not _COLLECTIVE.match(uniform):
            found.append(uniform)
    # A second indicator of 0 marks a mere portion of the title.
    found += [title_and_parallel(field)[0] for field in record.all("246") if field[1:2] != "0"]
    found += [unpunctuated(subfield(field, "t")) for field in record.all("765")]
    for field in record.all("880"):
        if subfield(field, "6").startswith(("245", "246")):
            found.append(title_and_parallel(field)[0])
    shared = {title.lower(), series.lower()}
    if is_part:
        shared.add(unpunctuated(subfield(main, "a")).lower())
    return [each for each in found if each.lower() not in shared]


def series_and_volume(record: Record, publisher: str) -> tuple[str, str]:
    """The catalog's own form of the name comes before the title page's."""
    fields = record.all("800", "830", "440", "490")
    if not fields:
        return "", ""
    name = subfield(fields[0], "t") or " ".join(subfields(fields[0], "ap"))
    # Records from before there was a subfield for the number have it after the name.
    name, _, older_number = name.partition(" ; ")
    if "800" not in record.fields and _is_publishers_line(name, publisher):
        return "", ""
    # Where there is one series, any of its fields may hold the number.
    same = fields if len(record.all("490", "440")) <= 1 else fields[:1]
    number = _NUMBER.search(" ".join([subfield(field, "v") for field in same]) + older_number)
    return _QUALIFIER.sub("", unpunctuated(name)), number[0] if number else ""


def _is_publishers_line(series: str, publisher: str) -> bool:
    """Such as "Heron pocket classics", whose books do not follow one another."""
    first = [word for word in words(publisher)[:1] if word not in ARTICLES]
    found = words(series)
    return "classics" in found or (bool(first) and found[:1] == first)
