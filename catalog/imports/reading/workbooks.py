"""The rows of an Excel workbook (.xlsx), read only as far as they are asked for.

A request previews an upload, and a few kB of zip can declare millions of styles, texts or cells.
openpyxl makes an object of every style and text first. calamine holds a whole sheet as a rectangle,
so that one far-away cell takes gigabytes.
"""

import posixpath
from array import array
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice, repeat, takewhile
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string, escape
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from catalog.imports.reading.layout import HEADER_WITHIN_LINES
from catalog.imports.reading.limits import MAX_COLUMNS, SizeLimit
from catalog.imports.reading.xml_parts import Element, XmlPart

# Excel's own last row. A stray cell rejects only its row, unless it lies past the last column.
LAST_ROW, LAST_COLUMN = 2**20, 10 * MAX_COLUMNS
MOST_ROW_CHARACTERS = 250_000
MOST_INDEX_TAGS = 50_000
# Excel allows 65,490 styles, which have a few tags each.
MOST_STYLE_TAGS = 1_500_000
# A sheet earns more tags with each character that it yields, so its first rows come quickly.
FIRST_SHEET_TAGS, TAGS_A_CHARACTER = 200_000, 8
_SAVE_AS_CSV = "Save it as CSV"


class Workbook:
    """A damaged or excessive file raises ValueError, LookupError or ExpatError."""

    def __init__(self, archive: ZipFile, most_bytes: int) -> None:
        """`most_bytes` is for the texts that its cells share, and the time taken follows it."""
        self._archive, self._most_bytes = archive, most_bytes
        self._epoch = WINDOWS_EPOCH
        links = self._links()
        # The title and the path of each.
        self.sheets = [
            (title, links[link][1]) for title, link in self._tabs() if links[link][0] == "worksheet"
        ]
        SizeLimit().spend(files=len(self.sheets))
        paths = dict(links.values())
        self._unread_texts = self._read_texts(paths.get("sharedStrings"))
        self._unread_styles = self._read_styles(paths.get("styles"))
        # Packed, since a list of strings would take several times the room.
        self._texts, self._text_ends = bytearray(), array("I", [0])
        self._is_date_style = bytearray()

    def rows(self, path: str) -> Iterator[list[str]]:
        """A sheet leaves out a row's last cells if they are empty, and a CSV file does not."""
        rows = self._ragged_rows(path)
        first = list(islice(rows, HEADER_WITHIN_LINES))
        widths = (len(row) for row in first if any(row) and len(row) <= MAX_COLUMNS)
        width = max(widths, default=0)
        for row in chain(first, rows):
            yield row + [""] * (width - len(row)) if row else row

    def _ragged_rows(self, path: str) -> Iterator[list[str]]:
        excess = f"it holds too much besides its cells' values. {_SAVE_AS_CSV}"
        part = XmlPart(self._archive.open(path), FIRST_SHEET_TAGS, excess)
        row: list[str] = []
        text, number, column, cells, characters = "", 0, 0, 0, 0
        for element in part.elements({"v", "t", "c", "row", "sheetData"}):
            if element.name == "sheetData":
                return
            if element.name == "v" or _is_shown_text(element):
                text += element.text
            elif element.name == "c":
                letters = element.attributes.get("r", "").rstrip("0123456789")
                column = column_index_from_string(letters) if letters else column + 1
                if text and (value := self._value(text, element.attributes)):
                    _put(row, column, value)
                    characters += len(value)
                text, cells = "", cells + 1
            elif element.name == "row":
                stated = int(float(element.attributes.get("r", 0)))
                if stated > LAST_ROW:
                    raise ValueError(f"it has a row past number {LAST_ROW:,}")
                # So that a line's number is its row's.
                yield from repeat([], stated - number - 1)
                row = row or [""] * min(cells, LAST_COLUMN)
                yield row
                earned = TAGS_A_CHARACTER * (characters + len(row) + 1)
                part.most_tags = min(part.most_tags + earned, self._most_bytes // 2)
                row, number, column, cells, characters = [], max(stated, number + 1), 0, 0, 0
            _check_length(characters + len(text))

    def _value(self, text: str, cell: dict[str, str]) -> str:
        match cell.get("t", "n"):
            case "s":
                return self._shared_text(int(text))
            case "b":
                return str(text == "1")
            case "d":
                return text.partition("T")[0]
            case "n":
                return self._number(text, int(cell.get("s") or 0))
            case _:
                return escape.unescape(text)

    def _number(self, text: str, style: int) -> str:
        if self._is_date(style):
            with suppress(OverflowError, ValueError):
                moment = from_excel(float(text), self._epoch)
                return str(moment.date() if isinstance(moment, datetime) else moment)
        # An id may have more digits than a float.
        if text.isdecimal():
            return text
        number = float(text)
        return str(int(number) if number.is_integer() else number)

    def _shared_text(self, at: int) -> str:
        for text in islice(self._unread_texts, max(0, at + 2 - len(self._text_ends))):
            self._texts += text.encode()
            self._text_ends.append(len(self._texts))
        if not 0 <= at < len(self._text_ends) - 1:
            raise ValueError("a cell's text is missing")
        return escape.unescape(self._texts[self._text_ends[at] : self._text_ends[at + 1]].decode())

    def _is_date(self, style: int) -> bool:
        if style >= len(self._is_date_style):
            missing = style + 1 - len(self._is_date_style)
            self._is_date_style.extend(islice(self._unread_styles, missing))
        return 0 <= style < len(self._is_date_style) and bool(self._is_date_style[style])

    def _read_texts(self, path: str | None) -> Iterator[str]:
        if path is None:
            return
        SizeLimit(self._most_bytes).spend(size=self._archive.getinfo(path).file_size)
        excess = f"it holds too many texts. {_SAVE_AS_CSV}"
        text = ""
        part = XmlPart(self._archive.open(path), self._most_bytes // 25, excess)
        part.check_size()
        for element in part.elements({"t", "si"}):
            if element.name == "si":
                yield text
                text = ""
            elif _is_shown_text(element):
                text += element.text
                _check_length(len(text))

    def _read_styles(self, path: str | None) -> Iterator[bool]:
        """Whether each shows a number as a date."""
        if path is None:
            return
        is_date = {str(key): is_date_format(code) for key, code in BUILTIN_FORMATS.items()}
        excess = f"it holds too many styles. {_SAVE_AS_CSV}"
        part = XmlPart(self._archive.open(path), MOST_STYLE_TAGS, excess)
        for _, parent, attributes, _ in part.elements({"numFmt", "xf"}):
            key = attributes.get("numFmtId", "0")
            if parent == "cellXfs":
                yield is_date.get(key, False)
            elif parent == "numFmts":
                # Cut to what Excel allows, since the test is slow on a long one.
                is_date[key] = is_date_format(attributes.get("formatCode", "")[:255])
                if len(is_date) > 2**16:
                    raise ValueError(excess)

    def _links(self) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part, by its id."""
        links = {}
        for link in self._index("xl/_rels/workbook.xml.rels", {"Relationship"}):
            path = posixpath.normpath(posixpath.join("/xl", link.attributes["Target"]))
            kind = link.attributes["Type"].rpartition("/")[2]
            links[link.attributes["Id"]] = kind, path.lstrip("/")
        return links

    def _tabs(self) -> Iterator[tuple[str, str]]:
        """The title and the link of each. It also notes from which year the dates count."""
        elements = self._index("xl/workbook.xml", {"workbookPr", "sheet", "sheets"})
        for name, _, attributes, _ in takewhile(lambda each: each.name != "sheets", elements):
            if name == "workbookPr" and attributes.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            for key, link in attributes.items():
                if name == "sheet" and key.endswith(":id") and link:
                    yield attributes["name"][:100], link

    def _index(self, path: str, wanted: set[str]) -> Iterator[Element]:
        part = XmlPart(self._archive.open(path), MOST_INDEX_TAGS, "it has too many parts")
        return part.elements(wanted)


def _is_shown_text(element: Element) -> bool:
    """Japanese Excel keeps each text's pronunciation beside it."""
    return element.name == "t" and element.parent != "rPh"


def _put(row: list[str], column: int, value: str) -> None:
    if column > LAST_COLUMN:
        raise ValueError(f"it has more than {MAX_COLUMNS} columns")
    row += [""] * (column - len(row))
    row[column - 1] = value


def _check_length(characters: int) -> None:
    if characters > MOST_ROW_CHARACTERS:
        raise ValueError(f"it has a row of more than {MOST_ROW_CHARACTERS:,} characters")
