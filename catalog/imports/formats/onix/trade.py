"""What kind of thing a product is, and whether it can be had. The codes are ONIX's."""

from xml.etree.ElementTree import Element

from catalog.books.models import Format
from catalog.imports.formats.book_rows import DELETED, MAP, MUSIC, OBJECT, SOFTWARE, VIDEO
from catalog.imports.formats.onix.elements import value, values

# By a product form's first letter.
_FORM_CAUSES = {
    "C": MAP,
    "F": VIDEO,
    "V": VIDEO,
    "D": SOFTWARE,
    "L": SOFTWARE,
    "P": "stationery, cards or a calendar, not a book",
    "X": "a display or a pack for the trade, not a book",
    "Z": OBJECT,
}
_CONTENT_CAUSES = {"03": MUSIC, "11": MUSIC, "06": VIDEO, "05": SOFTWARE, "08": SOFTWARE}
_RELEASE_2_EBOOKS = ("DG", "DH")
_CAN_BE_ORDERED = {"20", "21", "22", "23", "IP", "MD", "TO", "WR"}
_UNCERTAIN = {"97", "98", "99", "CS"}
# Publishing statuses: cancelled, postponed, forthcoming, out of stock or print, withdrawn.
_NOT_ON_SALE = {"01", "02", "03", "06", "07", "08", "11", "12", "15", "16", "17"}


def why_left_out(product: Element) -> str:
    notification, form = value(product, "notificationtype"), _form(product)
    if notification == "05":
        return DELETED
    if notification in ("88", "89"):
        return "a test record"
    if form == "PI":
        return MUSIC
    if form[:1] in _FORM_CAUSES and form not in _RELEASE_2_EBOOKS:
        return _FORM_CAUSES[form[0]]
    # A printed book of puzzles is still a book.
    return "" if form.startswith("B") else _CONTENT_CAUSES.get(_content(product), "")


def book_format(product: Element) -> str:
    form = _form(product)
    editions = values(product, "editiontype") + values(product, "editiontypecode")
    if form.startswith("A") or (_content(product) == "01" and not form.startswith("B")):
        return Format.AUDIO
    codes = values(product, "basicmainsubject") + values(product, "subject/subjectcode")
    if any(code.startswith(("CGN", "JUV008", "YAF010", "XA", "XQ")) for code in codes):
        return Format.COMIC
    if form.startswith("E") or form in _RELEASE_2_EBOOKS:
        return Format.EBOOK
    if "LTE" in editions or "ULP" in editions:
        return Format.LARGE_PRINT
    if "BRL" in editions:
        return Format.BRAILLE
    return Format.PRINT if form.startswith("B") else ""


def available(product: Element) -> str:
    """A count where the suppliers give their stock, or else yes, no or nothing."""
    known = [count for each in product.findall("supplydetail") if (count := _supply(each))]
    if "yes" in known:
        return "yes"
    if known:
        return str(sum(map(int, known)))
    return "no" if value(product, "publishingstatus") in _NOT_ON_SALE else ""


def _supply(detail: Element) -> str:
    code = value(detail, "productavailability", "availabilitycode")
    if code and code not in _CAN_BE_ORDERED | _UNCERTAIN:
        return "0"
    counts = [text[:9] for text in values(detail, "stock/onhand") if text.lstrip("-").isdecimal()]
    # What is printed on demand is never in stock.
    if counts and code not in ("23", "MD"):
        return str(sum(int(count) for count in counts if not count.startswith("-")))
    return "yes" if code in _CAN_BE_ORDERED else ""


def _form(product: Element) -> str:
    """A pack of several things counts as a book if it holds one, or else as the first of them."""
    form = value(product, "productform").upper()
    if not form.startswith(("S", "W")):
        return form
    parts = values(product, "productpart/productform") + values(
        product, "containeditem/productform"
    )
    return min(parts, key=lambda part: not part.startswith("B"), default=form)


def _content(product: Element) -> str:
    return value(product, "primarycontenttype", "productcontenttype")
