"""Shopify's product CSV. A product's first row describes it. Variants and pictures follow."""

import re
from collections.abc import Mapping, Sequence

from catalog.core.text import words
from catalog.imports.formats.base import RAW, ImportFormat, RawTable
from catalog.imports.formats.columns import header_key
from catalog.imports.formats.markup import plain_text
from catalog.imports.formats.products import (
    ROLES,
    Facts,
    Product,
    Variant,
    as_books,
    fact_named,
    path_of,
    read_tags,
    subjects_of,
)

_OPTIONS = (1, 2, 3)
# Each under its older header, and then its newer one.
_HEADERS = {
    "title": ["Title"],
    "description": ["Body (HTML)", "Description"],
    "cover_url": ["Image Src", "Product image URL"],
}
_RAW_HEADERS = {
    "handle": ["Handle", "URL handle"],
    "vendor": ["Vendor"],
    "category": ["Product Category", "Standardized Product Type"],
    "type": ["Type", "Custom Product Type"],
    "tags": ["Tags"],
    "published": ["Published", "Published on online store"],
    "status": ["Status"],
    "gift_card": ["Gift Card"],
    "sku": ["Variant SKU", "SKU"],
    "barcode": ["Variant Barcode", "Barcode", "Variant Barcodes"],
    "tracker": ["Variant Inventory Tracker", "Inventory tracker"],
    "stock": ["Variant Inventory Qty", "Inventory quantity"],
    "picture": ["Variant Image", "Variant image URL"],
    **{f"name_{at}": [f"Option{at} Name"] for at in _OPTIONS},
    **{f"value_{at}": [f"Option{at} Value"] for at in _OPTIONS},
}
# "Author (product.metafields.custom.author)"
_METAFIELD = re.compile(r"(?i)(.*)[(（]product\.metafields\..*\.(.*)")
# What a spreadsheet may have made of FALSE and TRUE.
_NO, _YES = ("false", "no", "0", "faux", "falsch"), ("true", "yes", "1", "vrai", "wahr")


class Shopify(ImportFormat):
    name = "shopify"
    description = "a Shopify shop’s export of its products"

    def catalog_headers(self, header: Sequence[str]) -> Mapping[str, Sequence[str]]:
        keys = set(map(header_key, header))
        signs = {"vendor", "bodyhtml", "option1name", "variantsku", "variantbarcode", "urlhandle"}
        if "title" not in keys or not keys & {"handle", "urlhandle"} or not keys & signs:
            return {}
        headers = _HEADERS | {RAW + name: each for name, each in _RAW_HEADERS.items()}
        taken = {header_key(name) for names in headers.values() for name in names}
        for label in header:
            metafield = _METAFIELD.fullmatch(label[:300].strip())
            names = metafield.groups() if metafield else (label,)
            fact = next(filter(None, map(fact_named, names)), "")
            if fact and header_key(label) not in taken:
                headers.setdefault(_column_for(fact), []).append(label)
        return headers

    def repair(self, tables: Sequence[RawTable]) -> None:
        for table in tables:
            products: dict[str, list[tuple[int, Facts]]] = {}
            for line, row in table.records().items():
                handle = row.get(f"{RAW}handle", "").strip() or f"line {line}"
                products.setdefault(handle, []).append((line, row))
            table.set_records(as_books([_product(rows) for rows in products.values()]))


def _column_for(fact: str) -> str:
    return f"{RAW}fact_{fact}" if fact in ROLES else fact


def _raw(row: Facts, name: str) -> str:
    return row.get(RAW + name, "").strip()


def _product(rows: list[tuple[int, Facts]]) -> Product:
    # Sorting in a spreadsheet may have moved the row that describes it.
    first = next((row for _, row in rows if row.get("title", "").strip()), rows[0][1])
    cells = {column.removeprefix(f"{RAW}fact_"): cell.strip() for column, cell in first.items()}
    facts = {"title": ""} | {fact: c for fact, c in cells.items() if not fact.startswith(RAW)}
    facts["description"] = plain_text(facts.get("description", ""))
    facts["cover_url"] = facts.get("cover_url") or next(
        (row["cover_url"] for _, row in rows if row.get("cover_url")), ""
    )
    kinds = [path_of(_raw(first, "category")), path_of(_raw(first, "type"))]
    tags = read_tags(_raw(first, "tags").split(","), facts)
    # Shopify's own genres are written as in addresses: "science-fiction; humor".
    genres = [[_in_words(each.strip())] for each in facts.get("subjects", "").split(";") if each]
    facts["subjects"] = subjects_of([*genres, kinds[1], *tags])
    facts["format"] = facts.get("format") or _format_of(kinds)

    product = Product(facts, kinds, _raw(first, "vendor"), _why_not_for_sale(first))
    for line, row in rows:
        if row is first or any(_raw(row, name) for name in ("value_1", "sku", "barcode")):
            product.variants.append(_variant(line, row, first))
        else:
            product.other_lines.append(line)
    return product


def _in_words(genre: str) -> str:
    return genre.replace("-", " ").capitalize() if genre.islower() else genre


def _format_of(kinds: list[list[str]]) -> str:
    """The narrowest category or the type, if it is a format such as "Audiobooks"."""
    names = [" ".join(words(path[-1])) for path in kinds if path]
    formats = r"(audio|e|print) ?books?|paperback|hardback|hardcover"
    return next((name for name in names if re.fullmatch(formats, name)), "")


def _why_not_for_sale(row: Facts) -> str:
    status = header_key(_raw(row, "status"))
    if status in ("draft", "archived", "unlisted"):
        return f"its status in the shop is {status}"
    if header_key(_raw(row, "published")) in _NO:
        return "not published in the online store"
    return "a gift card" if header_key(_raw(row, "gift_card")) in _YES else ""


def _variant(line: int, row: Facts, first: Facts) -> Variant:
    facts = {"cover_url": _raw(row, "picture"), "available": _raw(row, "stock")}
    if f"{RAW}tracker" in row and not _raw(row, "tracker"):
        # Stock that is not tracked is written as 0, and never runs out.
        facts["available"] = "yes"
    facts["available"] = facts["available"] or row.get("available", "")
    if row is not first:
        facts["code"] = row.get("code", "")
    for at in _OPTIONS:
        if fact := fact_named(_raw(first, f"name_{at}")):
            facts[fact] = _raw(row, f"value_{at}")
    # Shopify writes an apostrophe first, to stop spreadsheets from taking these for numbers.
    barcode, sku = (_raw(row, name).lstrip("'") for name in ("barcode", "sku"))
    return Variant(line, facts, barcode, sku)
