"""The list of formats, and what they add up to."""

from collections.abc import Collection, Sequence

from django.utils.module_loading import import_string

from catalog.imports.formats.base import LEFT_OUT, ImportFormat
from catalog.imports.formats.columns import BOOKS, HEADERS, LABELS, STANDARD_KINDS, TableKind

# They are asked in this order, so a new one goes before the last two, which take what is left.
FORMATS = [
    "catalog.imports.formats.marc.format.Marc",
    "catalog.imports.formats.onix.format.Onix",
    "catalog.imports.formats.goodbooks.Goodbooks",
    "catalog.imports.formats.calibre.Calibre",
    "catalog.imports.formats.shopify.Shopify",
    "catalog.imports.formats.woocommerce.WooCommerce",
    "catalog.imports.formats.kaggle.SevenThousandBooks",
    "catalog.imports.formats.kaggle.GoodreadsBooks",
    "catalog.imports.formats.kaggle.BestBooksEver",
    "catalog.imports.formats.kaggle.AmazonBooks",
    "catalog.imports.formats.own_records.OwnRecords",
    "catalog.imports.formats.book_crossing.BookCrossing",
]


def formats() -> list[ImportFormat]:
    return [import_string(path)() for path in FORMATS]


def downloadable() -> dict[str, ImportFormat]:
    return {each.name: each for each in formats() if each.download_urls()}


def headers() -> dict[str, Sequence[str]]:
    """Every column, with the headers that it goes by."""
    found: dict[str, Sequence[str]] = {**HEADERS, "left_out": [LEFT_OUT]}
    for each in formats():
        found.update(each.extra_headers)
    return found


def labels() -> dict[str, str]:
    """What an operator can say that a column holds."""
    found = {column: LABELS.get(column, column.capitalize()) for column in headers()}
    found["left_out"] = "Why the row is left out"
    for each in formats():
        found.update(each.extra_labels)
    return found


def table_kinds() -> list[TableKind]:
    return [*STANDARD_KINDS, *(kind for each in formats() for kind in each.extra_kinds)]


def kinds_in(columns: Collection[str]) -> list[TableKind]:
    """Several, where tables have been merged into one."""
    return [kind for kind in table_kinds() if kind.needed(columns)]


def columns_of(kind: TableKind) -> list[str]:
    if kind is BOOKS:
        extra = [name for each in formats() for name in each.extra_book_columns]
        return [*kind.columns, "left_out", *extra]
    return kind.columns
