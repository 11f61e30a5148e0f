"""WooCommerce's product CSV. Each product and each variation has a row."""

import re
from collections.abc import Mapping, Sequence

from catalog.books.codes import is_genuine
from catalog.core.text import words
from catalog.imports.formats.base import RAW, ImportFormat, RawTable
from catalog.imports.formats.columns import header_key
from catalog.imports.formats.markup import plain_text
from catalog.imports.formats.product_authors import byline_in
from catalog.imports.formats.products import (
    Facts,
    Product,
    Variant,
    as_books,
    fact_named,
    path_of,
    read_tags,
    subjects_of,
)

_HEADERS = {"title": ["Name"], "description": ["Description"], "record": ["ID"]}
_RAW_HEADERS = {
    "type": ["Type"],
    "sku": ["SKU"],
    "barcode": ["GTIN, UPC, EAN, or ISBN"],
    "published": ["Published"],
    "visibility": ["Visibility in catalog", "Visibility in catalogue"],
    "summary": ["Short description"],
    "in_stock": ["In stock?"],
    "stock": ["Stock"],
    "categories": ["Categories"],
    "tags": ["Tags"],
    "pictures": ["Images"],
    "parent": ["Parent"],
    "vendor": ["Brands"],
}
_SIGNS = {"regularprice", "visibilityincatalog", "isfeatured", "attribute1name", "gtinupceanorisbn"}
_ATTRIBUTE = re.compile(r"attribute(\d+)(name|value)s?")
_BETWEEN_VALUES = re.compile(r"(?<!\\),")
_LINE_BREAK = re.compile(r"(?<!\\)\\n")
# Page builders' marks, such as [vc_row] and [/caption].
_SHORTCODE = re.compile(r"\[/?(?:[a-z]+_\w+|caption|gallery|embed)\b[^\[\]]*\]")


class WooCommerce(ImportFormat):
    name = "woocommerce"
    description = "a WooCommerce shop’s export of its products"

    def catalog_headers(self, header: Sequence[str]) -> Mapping[str, Sequence[str]]:
        keys = set(map(header_key, header))
        if "name" not in keys or not (keys & _SIGNS or {"type", "sku", "instock"} <= keys):
            return {}
        headers = _HEADERS | {RAW + name: each for name, each in _RAW_HEADERS.items()}
        taken = {header_key(name) for names in headers.values() for name in names}
        for label in header:
            if attribute := _ATTRIBUTE.fullmatch(header_key(label)):
                headers[f"{RAW}{attribute[2]}_{attribute[1]}"] = [label]
            elif header_key(label) not in taken and (fact := _fact_in(label)):
                headers.setdefault(f"{RAW}fact_{fact}", []).append(label)
        return headers

    def repair(self, tables: Sequence[RawTable]) -> None:
        for table in tables:
            rows = table.records()
            variations = {line: row for line, row in rows.items() if _is_type(row, "variation")}
            products = {
                line: _product(line, row) for line, row in rows.items() if line not in variations
            }
            # A variation names its parent by SKU, or else by id.
            parents = {_key(f"id:{rows[line].get('record')}"): line for line in products}
            parents |= {sku: line for line in products if (sku := _key(_raw(rows[line], "sku")))}
            orphans = {}
            for line, row in variations.items():
                if (parent := parents.get(_key(_raw(row, "parent")))) is None:
                    orphans[line] = {"left_out": "a variation whose product is not in the file"}
                else:
                    _add_variation(products[parent], parent, _variant(line, row))
            books = as_books(list(products.values())) | orphans
            for line, row in rows.items():
                books[line] = books[line] | {"record": row.get("record", "")}
            table.set_records(books)


def _fact_in(label: str) -> str:
    """Of a custom field, such as "Meta: _book_author", or of a column that the shop has added."""
    return fact_named(header_key(label).removeprefix("meta"))


def _raw(row: Facts, name: str) -> str:
    # An apostrophe is put before a cell that a spreadsheet would run, such as -1.
    return row.get(RAW + name, "").strip().removeprefix("'")


def _key(reference: str) -> str:
    """The same after a spreadsheet has turned 12 into 12.0."""
    return " ".join(words(reference.strip().removesuffix(".0")))


def _values(cell: str) -> list[str]:
    values = (value.replace("\\,", ",").strip() for value in _BETWEEN_VALUES.split(cell))
    return [value for value in values if value]


def _is_type(row: Facts, name: str) -> bool:
    return name in _values(_raw(row, "type").lower())


def _stated(row: Facts) -> Facts:
    """What its attributes and custom fields say."""
    facts = {}
    for column, cell in row.items():
        if column.startswith(f"{RAW}fact_") and cell.strip():
            facts[column.removeprefix(f"{RAW}fact_")] = cell.strip()
        elif column.startswith(f"{RAW}name_") and (fact := fact_named(cell)):
            value = row.get(column.replace("name_", "value_"), "")
            facts[fact] = _joined(fact, value) or facts.get(fact, "")
    return facts


def _joined(fact: str, value: str) -> str:
    # A shop that types "Quill, Nora" or "May 4, 1999" means one value.
    is_list = fact in ("subjects", "code") or all(" " in each for each in _values(value))
    return ("; " if is_list else ", ").join(_values(value))


def _product(line: int, row: Facts) -> Product:
    own = {fact: cell.strip() for fact, cell in row.items() if not fact.startswith(RAW)}
    facts = {"title": ""} | _stated(row) | {fact: cell for fact, cell in own.items() if cell}
    texts = [_text(facts.get("description", "")), _text(_raw(row, "summary"))]
    facts["description"] = texts[0] or texts[1]
    facts["cover_url"] = facts.get("cover_url") or "".join(_values(_raw(row, "pictures"))[:1])
    kinds = [path_of(category) for category in _values(_raw(row, "categories"))]
    # Some shops file each book under "Authors > Nora Quill".
    filed = [path for path in kinds if len(path) == 2 and fact_named(path[0])]
    tags = read_tags([*_values(_raw(row, "tags")), *map(":".join, filed)], facts)
    facts["author"] = facts.get("author") or byline_in(texts[1])
    shelves = [path for path in kinds if path not in filed]
    genres = [[each.strip()] for each in facts.get("subjects", "").split(";") if each.strip()]
    facts["subjects"] = subjects_of([*genres, *shelves, *tags])

    product = Product(facts, kinds, _raw(row, "vendor"), _why_not_for_sale(row))
    itself = Variant(line, {"available": _stock(row)}, _raw(row, "barcode"), _raw(row, "sku"))
    product.variants.append(itself)
    return product


def _add_variation(product: Product, parent_line: int, variation: Variant) -> None:
    """A product that has variations cannot be bought itself."""
    if not product.other_lines:
        itself = product.variants.pop()
        product.other_lines.append(parent_line)
        if is_genuine(itself.barcode):
            product.facts["code"] = product.facts.get("code") or itself.barcode
    # The product lists the values of all its variations.
    for fact in variation.facts.keys() & {"code", "format", "language", "volume"}:
        if variation.facts[fact]:
            product.facts.pop(fact, None)
    product.variants.append(variation)


def _variant(line: int, row: Facts) -> Variant:
    facts = _stated(row) | {"available": _stock(row)}
    facts["cover_url"] = "".join(_values(_raw(row, "pictures"))[:1])
    facts["code"] = row.get("code") or facts.get("code", "")
    return Variant(line, facts, _raw(row, "barcode"), _raw(row, "sku"), _why_not_for_sale(row))


def _stock(row: Facts) -> str:
    # The count is blank unless the shop manages its stock.
    return row.get("available") or _raw(row, "in_stock") or _raw(row, "stock")


def _text(cell: str) -> str:
    return plain_text(_SHORTCODE.sub("", _LINE_BREAK.sub("\n", cell).replace("\\\\n", "\\n")))


def _why_not_for_sale(row: Facts) -> str:
    if _raw(row, "published").lower() not in ("", "1", "1.0", "true"):
        return "a draft, or private, in the shop"
    if _raw(row, "visibility").lower() == "hidden":
        return "hidden in the shop"
    return "a group of other products" if _is_type(row, "grouped") else ""
