"""A product's title, its other titles and its series."""

import re
from xml.etree.ElementTree import Element

from catalog.imports.formats.onix.elements import having, value, values

# Types of title: in the original or another language, former, on the cover, alternative.
_OTHER_TYPES = ("03", "06", "08", "11", "14", "16")
_PRODUCT_LEVEL, _COLLECTION_LEVELS = "01", ("02", "03")
_NUMBER = re.compile(r"\d+")


def title(product: Element) -> str:
    stated = _titles(product, "01", "00", "", "10")
    # Release 2 may also put the title's parts straight in the product.
    return stated[0] if stated else _with_subtitle(product)


def other_titles(product: Element) -> list[str]:
    older = values(product, "translationoftitle") + values(product, "formertitle")
    return _titles(product, *_OTHER_TYPES) + older


def series_and_volume(product: Element) -> tuple[str, str]:
    # Type 11 is a publisher's line, such as its pocket classics, whose numbers are no order.
    collections = having(product, "collection", "collectiontype", "10", "20", "00", "")
    details = [detail for each in collections for detail in each.findall("titledetail")]
    for detail in details + having(product, "titledetail", "titletype", "01"):
        for element in having(detail, "titleelement", "titleelementlevel", *_COLLECTION_LEVELS):
            if name := _text(element):
                return name, _number(value(detail, "titleelement/partnumber"))
    for series in product.findall("series"):
        names = values(series, "titleofseries") + [_text(each) for each in series.findall("title")]
        if names:
            return names[0], _number(value(series, "numberwithinseries"))
    return "", ""


def _titles(product: Element, *types: str) -> list[str]:
    found = [_with_subtitle(each) for each in having(product, "title", "titletype", *types)]
    found += [_whole(each) for each in having(product, "titledetail", "titletype", *types)]
    return [each for each in found if each]


def _whole(detail: Element) -> str:
    """A volume with no title of its own goes by its collection's, and its number."""
    own = having(detail, "titleelement", "titleelementlevel", _PRODUCT_LEVEL)
    named = [each for each in own + detail.findall("titleelement") if _text(each)]
    if not named:
        return ""
    if named[0] in own:
        # Where the title names a collection too, the number is the book's place in that.
        part = value(named[0], "partnumber") if len(named) == 2 else ""
    else:
        part = value(detail, "titleelement/partnumber")
    return _with_subtitle(named[0], part)


def _with_subtitle(element: Element, part: str = "") -> str:
    text, subtitle = _text(element), value(element, "subtitle")
    if text and part and part not in text:
        text += f", Volume {part}" if part.isdecimal() else f", {part}"
    return f"{text}: {subtitle}" if text and subtitle and subtitle not in text else text


def _text(element: Element) -> str:
    prefix, rest = value(element, "titleprefix"), value(element, "titlewithoutprefix")
    if not rest:
        return value(element, "titletext", "distinctivetitle")
    return prefix + rest if prefix.endswith(("'", "’", "-")) else f"{prefix} {rest}".strip()


def _number(text: str) -> str:
    found = _NUMBER.search(text)
    return found[0] if found else ""
