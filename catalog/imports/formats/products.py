"""From a shop's products to books: which of them are books, and where their facts are kept."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from catalog.books.codes import is_genuine
from catalog.core.text import words
from catalog.imports.formats import product_authors
from catalog.imports.formats.columns import HEADERS, header_key

# Cells, under our names for the columns.
type Facts = dict[str, str]

# What shops call a book's facts, besides the standard headers.
_LABELS = {
    "code": "ISBN-13 GTIN",
    "author": "Writer Written-By Author-Name Auteur Autor Autore Autora",
    "contributors": "",
    "translator": "Translator Translated-By",
    "illustrator": "Illustrator Illustrated-By",
    "narrator": "Narrator Narrated-By",
    "editor": "Editor Edited-By",
    "subtitle": "",
    "other_titles": "",
    "publisher": "Imprint Editeur Verlag Editorial Editore",
    "year": "Release-Date",
    "series": "",
    "volume": "",
    "subjects": "",
    "pages": "Seiten Paginas",
    "language": "Language-Version Langue Sprache Idioma",
    "audience": "Reading-Age",
    "format": "Cover-Type Cover Edition-Type",
}
_FACTS = {
    header_key(name): fact
    for fact, more in _LABELS.items()
    for name in [*HEADERS.get(fact, ()), *more.split()]
}
ROLES = ("translator", "illustrator", "narrator", "editor")
_BOOKS = re.compile(
    r"\b((e|audio|cook|text)?books?|novels?|(non)?fiction|poetry|comics|manga|paperbacks?"
    r"|hard(back|cover)s?|livres?|buch|bucher|libros?|libri|boek(en)?)\b"
)
_GOODS = re.compile(
    r"\b(mug|tote|bag|t?shirt|tee|hoodie|sock|candle|calendar|planner|bookmark|bookend|notebook"
    r"|card|puzzle|jigsaw|game|toy|poster|sticker|pin|pen|dvd|vinyl|ticket|event|subscription"
    r"|voucher|light|sleeve|stationery|apparel|clothing|accessories|merch|merchandise)s?$"
)
# Shelves that every book is on, or that say nothing of it.
_NO_SUBJECTS = {
    "book",
    "books",
    "all",
    "allbooks",
    "shop",
    "media",
    "printbooks",
    "ebooks",
    "audiobooks",
    "paperback",
    "hardback",
    "hardcover",
    "uncategorized",
    "uncategorised",
}
# A count below zero, in each way that a spreadsheet writes one.
_OVERSOLD = re.compile(r"'?[-−(]\d+\)?|\d+-")
_LONGEST_LIST = 5000


@dataclass
class Variant:
    """One thing that can be bought, such as the paperback."""

    line: int
    # Those in which it differs from its product.
    facts: Facts
    barcode: str = ""
    sku: str = ""
    left_out: str = ""


@dataclass
class Product:
    facts: Facts
    # Its type and its categories, each as a path from the widest.
    kinds: list[list[str]]
    vendor: str = ""
    left_out: str = ""
    variants: list[Variant] = field(default_factory=list)
    # The lines that add no variant, such as those of further pictures.
    other_lines: list[int] = field(default_factory=list)


def fact_named(label: str) -> str:
    """The fact that an attribute, an option or a metafield holds, or "" if it is none."""
    key = header_key(label)
    return _FACTS.get(key) or _FACTS.get(key.removeprefix("book"), "")


def subjects_of(paths: Iterable[Sequence[str]]) -> str:
    """A category is left out if another leads on from it."""
    steps = ([step for step in path if header_key(step) not in _NO_SUBJECTS] for path in paths)
    subjects = list(dict.fromkeys(" -- ".join(path) for path in steps if path))[:100]
    return "; ".join(
        subject
        for subject in subjects
        if not any(other.startswith(f"{subject} -- ") for other in subjects)
    )


def path_of(category: str) -> list[str]:
    return [step.strip() for step in category[:_LONGEST_LIST].split(">") if step.strip()]


def read_tags(tags: Iterable[str], facts: Facts) -> list[list[str]]:
    """Adds to `facts` the tags such as "Author: Nora Quill". The rest are subjects."""
    subjects, stated = [], dict[str, list[str]]()
    for tag in tags:
        label, *value = re.split(r"[:_]", tag, maxsplit=1)
        fact = fact_named(label) if value else ""
        if fact in ("", "subjects"):
            subjects.append([(value[0] if fact else tag).strip()])
        else:
            stated.setdefault(fact, []).append(value[0].strip())
    for fact, values in stated.items():
        facts[fact] = facts.get(fact) or "; ".join(values)
    return [path for path in subjects if path[0]]


def as_books(products: Sequence[Product]) -> dict[int, Facts]:
    """A row of the books table for each line, with `left_out` for those that are no book."""
    skus = [each.sku for product in products for each in product.variants if len(each.sku) == 10]
    # One number of ten digits in eleven passes for an ISBN by chance.
    are_skus_isbns = 2 * sum(map(is_genuine, skus)) > len(skus)
    for product in products:
        for variant in product.variants:
            variant.facts["code"] = _isbn(product, variant, are_skus_isbns)
        product.left_out = product.left_out or _why_no_book(product)
    books = [product for product in products if not product.left_out]
    product_authors.fill_in([(book.facts, book.vendor) for book in books])

    rows: dict[int, Facts] = {}
    for product in products:
        own = {variant.line: _row(product, variant) for variant in product.variants}
        rows |= own
        # They repeat a variant, so that the report does not count them as rejected.
        first = min(own.values(), key=lambda row: bool(row["left_out"]))
        rows |= dict.fromkeys(product.other_lines, first | {"available": ""})
    return rows


def _isbn(product: Product, variant: Variant, are_skus_isbns: bool) -> str:
    if variant.facts.get("code"):
        return variant.facts["code"]
    barcode, sku = (re.sub(r"[\W_]|\.0$", "", each) for each in (variant.barcode, variant.sku))
    # A UPC has twelve digits.
    if len(barcode) != 12 and is_genuine(variant.barcode):
        return variant.barcode
    if (len(sku) >= 13 or (len(sku) == 10 and are_skus_isbns)) and is_genuine(variant.sku):
        return variant.sku
    # One that a spreadsheet has rounded is passed on, for the report to tell of.
    rounded = [each for each in (variant.barcode, variant.sku) if re.match(r"9[.,]7[89].*E", each)]
    return product.facts.get("code") or "".join(rounded[:1])


def _why_no_book(product: Product) -> str:
    """Calendars have ISBNs too, and books are shelved under Puzzles, so no one sign decides."""
    paths = [[" ".join(words(step)) for step in path] for path in product.kinds if path]
    is_goods = any(_GOODS.search(path[-1]) for path in paths)
    steps = [step for path in paths for step in path if not _GOODS.search(step)]
    steps += [each.facts.get("format", "").lower() for each in product.variants]
    is_with_books = any(map(_BOOKS.search, [*steps, product.facts.get("format", "").lower()]))
    has_isbn = any(variant.facts["code"] for variant in product.variants)
    has_author = bool(product.facts.get("author"))
    if has_isbn and (has_author or is_with_books):
        return ""
    if is_goods:
        return "not a book, by its type or category"
    if has_isbn or has_author or is_with_books:
        return ""
    return "no ISBN, author, type or category shows that it is a book"


def _row(product: Product, variant: Variant) -> Facts:
    row = product.facts | {fact: cell for fact, cell in variant.facts.items() if cell}
    if volume := variant.facts.get("volume"):
        # The volumes of one product are different books.
        row["series"] = row.get("series") or row["title"]
        row["title"] += f", Volume {volume}" if volume.isdecimal() else f": {volume}"
    credits = [row.get("contributors", "")]
    for role in ROLES:
        credits += [f"{name} [{role}]" for name in row.pop(role, "").split(";") if name.strip()]
    row["contributors"] = "; ".join(filter(None, credits))
    if _OVERSOLD.fullmatch(row.get("available", "")):
        row["available"] = "0"
    # The shop's orders name a book by its SKU.
    row["barcode"] = row.get("barcode") or variant.sku
    return row | {"left_out": product.left_out or variant.left_out}
