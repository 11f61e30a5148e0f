"""From an ONIX product to a book. Release 2's elements are read beside release 3's."""

import re
from collections.abc import Iterator, Sequence
from typing import IO
from xml.etree.ElementTree import Element

from catalog.books.models import Audience, Role
from catalog.imports.formats import xml_records
from catalog.imports.formats.base import ImportFormat
from catalog.imports.formats.book_rows import (
    DAMAGED,
    BookRow,
    credit_cells,
    in_reading_order,
    several,
    with_header,
)
from catalog.imports.formats.onix import elements, titles, trade
from catalog.imports.formats.onix.elements import having, value, values

_ROLE_CODES = {
    Role.AUTHOR: "A01 A02 A09 A14 A38 A45 B03 B07",
    Role.EDITOR: "B01 B11 B12 B13 B15 B21 C01 C02",
    Role.TRANSLATOR: "B06 B08 B10",
    Role.ILLUSTRATOR: "A07 A08 A12 A13 A35",
    Role.NARRATOR: "E03 E07",
}
_ROLES = {code: role for role, codes in _ROLE_CODES.items() for code in codes.split()}
_AUDIENCES = {
    **dict.fromkeys(["01", "05", "06", "08"], Audience.ADULTS),
    **dict.fromkeys(["02", "11", "12"], Audience.CHILDREN),
    **dict.fromkeys(["03", "13", "14"], Audience.TEENS),
}
# Schemes of subjects: Dewey, abridged Dewey, LC, UDC, BISAC and Thema.
_CLASS_SCHEMES = ("01", "02", "03", "09", "10", "93")
_KEYWORDS = "20"
# A sender's own categories, merchandising themes, and keywords that are not for display.
_UNSHOWN_SCHEMES = ("22", "23", "24", "B2")


class Onix(ImportFormat):
    name = "onix"
    description = "a publisher’s or a wholesaler’s list in ONIX 2.1 or 3"
    suffixes = [".onix", ".onx"]

    def converts(self, start: bytes) -> bool:
        return xml_records.has_tag(start, "ONIX[Mm]essage|RecordReference|a001")

    def convert(self, file: IO[bytes]) -> Iterator[Sequence[object]]:
        return with_header(_rows(file))


def _rows(file: IO[bytes]) -> Iterator[BookRow]:
    language = ""
    for text in xml_records.record_texts(file, "[Pp]roduct|[Hh]eader"):
        element = elements.parse(text)
        if text[1:7].lower() == "header":
            language = "" if element is None else value(element, "defaultlanguageoftext")
        else:
            yield BookRow(left_out=DAMAGED) if element is None else _row(element, language)


def _row(product: Element, default_language: str) -> BookRow:
    isbns, title = _isbns(product), titles.title(product)
    # The reference is the sender's own, so an ISBN is the better name for the book.
    record = "" if isbns else value(product, "recordreference")[-64:]
    cause = trade.why_left_out(product)
    if not cause and not title and value(product, "notificationtype") in ("04", "12", "13", "14"):
        cause = "an update to part of a record, with no title"
    if cause:
        return BookRow(record=record, title=title, code=isbns, left_out=cause)

    author, contributors = credit_cells(_people(product))
    series, volume = titles.series_and_volume(product)
    subjects, class_numbers = _subjects(product)
    return BookRow(
        record=record,
        title=title,
        author=author,
        code=isbns,
        contributors=contributors,
        other_titles=several(titles.other_titles(product)),
        year=_year(product),
        publisher=value(
            product,
            "publisher/publishername",
            "publishername",
            "imprint/imprintname",
            "imprintname",
        ),
        series=series,
        volume=volume,
        subjects=several(subjects),
        description=_description(product),
        pages=_pages(product),
        language=_language(product) or default_language,
        audience=_audience(product),
        format=trade.book_format(product),
        class_numbers=several(class_numbers),
        available=trade.available(product),
        cover_url=_cover(product),
    )


def _isbns(product: Element) -> str:
    """ISBN-13, ISBN-10, and a barcode if it is an ISBN. Related products have their own."""
    identifiers = having(product, "productidentifier", "productidtype", "15", "02", "03")
    found = [value(each, "idvalue") for each in identifiers]
    found += values(product, "isbn") + values(product, "ean13")
    codes = [code.replace("-", "").replace(" ", "") for code in found]
    return several(code for code in codes if len(code) == 10 or code.startswith(("978", "979")))


def _people(product: Element) -> list[tuple[str, str]]:
    found = []
    for each in product.findall("contributor"):
        roles = [_ROLES.get(code, Role.CONTRIBUTOR) for code in values(each, "contributorrole")]
        role = Role.AUTHOR if Role.AUTHOR in roles or not roles else roles[0]
        place = value(each, "sequencenumber").zfill(5)
        found.append(((role != Role.AUTHOR, place), _name(each), role))
    found.sort(key=lambda person: person[0])
    return [(name, role) for _, name, role in found]


def _name(contributor: Element) -> str:
    surname = f"{value(contributor, 'prefixtokey')} {value(contributor, 'keynames')}".strip()
    if surname and (given := value(contributor, "namesbeforekey")):
        return f"{given} {surname}"
    inverted = in_reading_order(value(contributor, "personnameinverted"))
    return (
        value(contributor, "personname")
        or inverted
        or value(contributor, "corporatename")
        or surname
    )


def _subjects(product: Element) -> tuple[list[str], list[str]]:
    """Headings, and class numbers."""
    headings, numbers = [], values(product, "basicmainsubject")
    for subject in product.findall("mainsubject") + product.findall("subject"):
        scheme = value(subject, "subjectschemeidentifier", "mainsubjectschemeidentifier")
        text = value(subject, "subjectheadingtext")
        if scheme in _CLASS_SCHEMES:
            numbers.append(value(subject, "subjectcode"))
        if scheme == _KEYWORDS:
            headings += [word.strip() for word in text.split(";" if ";" in text else ",")]
        elif scheme not in _UNSHOWN_SCHEMES:
            headings.append(re.sub(r" ?-- ?", " -- ", text))
    return headings, numbers


def _description(product: Element) -> str:
    """The long one, or else the short one, or else the cover's. Never a review."""
    holders = having(product, "textcontent", "texttype", "03", "02", "05")
    holders += having(product, "othertext", "texttypecode", "03", "01", "02", "18", "17")
    # Audience 01 is "restricted", and 02 the book trade.
    public = [each for each in holders if values(each, "contentaudience") not in (["01"], ["02"])]
    found = [text for each in public for text in each.findall("text")]
    found += product.findall("maindescription") + product.findall("annotation")
    return next(filter(None, map(elements.plain_text, found)), "")


def _year(product: Element) -> str:
    dates = having(product, "publishingdate", "publishingdaterole", "01", "19", "11")
    date = value(dates[0], "date") if dates else value(product, "publicationdate", "copyrightyear")
    return date[:4]


def _pages(product: Element) -> str:
    # The main content's pages, all the content's, and then rougher counts. Unit 03 is pages.
    for extent in having(product, "extent", "extenttype", "00", "11", "05", "07", "08", "06", "10"):
        if value(extent, "extentunit") == "03":
            return value(extent, "extentvalue")
    return value(product, "numberofpages")


def _language(product: Element) -> str:
    of_text = having(product, "language", "languagerole", "01")
    return value(of_text[0], "languagecode") if of_text else value(product, "languageoftext")


def _audience(product: Element) -> str:
    # Ages of interest and of reading, in years. Precision 04 gives the oldest.
    for ages in having(product, "audiencerange", "audiencerangequalifier", "17", "18"):
        age = value(ages, "audiencerangevalue")[:3]
        if age.isdecimal() and value(ages, "audiencerangeprecision") != "04":
            return f"{int(age)}+"
    typed = having(product, "audience", "audiencecodetype", "01")
    codes = values(product, "audiencecode") + [value(each, "audiencecodevalue") for each in typed]
    return next((_AUDIENCES[code] for code in codes if code in _AUDIENCES), "")


def _cover(product: Element) -> str:
    links = []
    for resource in having(product, "supportingresource", "resourcecontenttype", "01"):
        links += values(resource, "resourceversion/resourcelink")
    for file in having(product, "mediafile", "mediafiletypecode", "04", "06", "07"):
        links += values(file, "mediafilelink")
    links += values(product, "coverimagelink")
    usable = [link for link in links if not link.lower().endswith((".tif", ".tiff", ".pdf"))]
    return next((link for link in usable if link.startswith(("http://", "https://"))), "")
