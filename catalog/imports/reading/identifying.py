"""Which book a row means: by ISBN, by the source's own id, by a copy's barcode, or by title."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial

import pandas as pd

from catalog.books.code_lists import CodeList, read_codes
from catalog.books.codes import (
    EXPORT_PREFIX,
    code_or_none,
    copy_code,
    is_genuine,
    is_stand_in,
    record_code,
    title_code,
)
from catalog.books.titles import display_title
from catalog.core.text import words
from catalog.imports.reading import cells
from catalog.imports.reading.tables import ImportTable

_NO_CODES = CodeList(())
_BETWEEN_BARCODES = re.compile(r"[;|\n]|,(?!\d+[Ee]\+|0$)|(?<=\w{8}) (?=\w{8})")


def identify_books(table: ImportTable, source: str) -> None:
    """Give each row of books its `code`, and `more_codes` for all else that leads to its book.

    A damaged ISBN or barcode does not lose the book, and gets a remark.
    """
    table.parse(record=partial(_record, source=source))
    written = table.rows.code
    isbns = _isbns(table, source)
    table.parse(barcode=partial(_copies, source=source))
    rows = table.rows
    for lists in (isbns, rows.barcode.tolist()):
        table.remark({line: each.problem for line, each in zip(rows.index, lists, strict=True)})
    codes, more_codes, former_codes = [], [], []
    columns = (written, rows.record, rows.barcode, rows.title, rows.author)
    for (found, _), cell, record, copies, title, author in zip(
        isbns, *(column.tolist() for column in columns), strict=True
    ):
        codes.append(found[0] if found else record or title_code(title, author))
        more_codes.append(found[1:] + ((record,) if found and record else ()) + copies.codes)
        former_codes.append(_joined_code(cell, found) if len(cell) > 10 else "")
    for name, column in (("code", codes), ("more_codes", more_codes), ("joined", former_codes)):
        rows[name] = pd.Series(column, rows.index, dtype=object)


def identify_rated_books(table: ImportTable, source: str, known: Collection[str]) -> None:
    """By an id or barcode that is `known`, or else by ISBN, id, barcode, or title and author."""
    if not {"record", "barcode", "title", "other_code"} & set(table.rows):
        table.parse(code=partial(_first_isbn, source=source))
        return
    table.parse(record=partial(_record, source=source), barcode=partial(_copies, source=source))
    table.add_blank("code", "other_code", "title", "author")
    rows, codes, causes = table.rows, [], {}
    columns = (rows.index, rows.record, rows.barcode)
    for isbns, line, record, copies in zip(
        _isbns(table, source), *(column.tolist() for column in columns), strict=True
    ):
        own = (record, *copies.codes) if record else copies.codes
        ranked = [code for code in own if code in known] or isbns.codes or own
        codes.append(ranked[0] if ranked else "")
        if not ranked and (problem := isbns.problem or copies.problem):
            causes[line] = problem
    rows["code"] = pd.Series(codes, rows.index, dtype=object)
    rows.loc[rows.code.ne(""), ["title", "author"]] = ""
    table.parse(title=cells.text, author=cells.people)
    add_subtitles(table)
    rows = table.rows
    lacking = rows[rows.code.eq("")]
    named = lacking[lacking.title.ne("")]
    if len(named):
        rows.loc[named.index, "code"] = list(
            map(title_code, named.title, named.author, strict=True)
        )
    nameless = lacking.index[lacking.title.eq("")]
    table.reject(pd.Series([causes.get(line, "no book") for line in nameless], nameless, object))


def add_subtitles(table: ImportTable) -> None:
    if "subtitle" in table.rows:
        table.parse(subtitle=cells.text)
        rows = table.rows
        titles = list(map(cells.with_subtitle, rows.title, rows.subtitle, strict=True))
        rows["title"] = pd.Series(titles, rows.index, dtype=object)


def settle_shared_codes(tables: Sequence[ImportTable]) -> None:
    """A code belongs to the first title that has it, as the ISBN of a set is on every volume.

    A later row with another title goes by its other codes, and is rejected if it has none.
    """
    titles: dict[str, str] = {}
    for table in tables:
        rows = table.rows
        codes, more_codes = rows.code.tolist(), rows.more_codes.tolist()
        causes, remarks = {}, {}
        for at, (line, title) in enumerate(zip(rows.index, rows.title.tolist(), strict=True)):
            given = (codes[at], *more_codes[at])
            own = [code for code in given if _is_same(titles.setdefault(code, title), title)]
            if len(own) == len(given):
                continue
            what = "id" if all(map(is_stand_in, set(given).difference(own))) else "ISBN"
            cause = f"an earlier row gives this {what} another title"
            if own:
                codes[at], more_codes[at], remarks[line] = own[0], tuple(own[1:]), cause
            else:
                causes[line] = cause
        rows["code"] = pd.Series(codes, rows.index, dtype=object)
        rows["more_codes"] = pd.Series(more_codes, rows.index, dtype=object)
        table.remark(remarks)
        table.reject(pd.Series(causes, dtype=object))


def rejected_books(table: ImportTable, source: str) -> Iterator[tuple[set[str], set[str]]]:
    """For each rejected row, the codes and the titles of the books that it may have meant."""
    for line in table.rejected.keys() - table.unlisted:
        codes: set[str] = set()
        for cell in table.rejected_cells(line, "code", "other_code"):
            codes.update(_codes(cell, source).codes)
        for cell in table.rejected_cells(line, "barcode"):
            codes.update(_copies(cell, source).codes)
        for cell in table.rejected_cells(line, "record"):
            codes.add(record_code(source, cell.strip().removesuffix(".0")))
        yield codes, set(table.rejected_cells(line, "title"))


def _is_same(title: str, other: str) -> bool:
    return title == other or words(display_title(title)) == words(display_title(other))


def _isbns(table: ImportTable, source: str) -> list[CodeList]:
    """Those of both columns, for each row."""
    table.parse(code=partial(_codes, source=source))
    if "other_code" not in table.headers:
        return table.rows.code.tolist()
    table.parse(other_code=partial(_codes, source=source))
    return list(map(_together, table.rows.code, table.rows.other_code, strict=True))


def _together(first: CodeList, other: CodeList) -> CodeList:
    if not first.codes:
        return other if other.codes or not first.problem else first
    if len(other.codes) == 1 and not is_genuine(other.codes[0]):
        # Most likely the first again, with its last digits rounded off.
        return first
    return CodeList(tuple(dict.fromkeys(first.codes + other.codes)), first.problem)


def _codes(cell: str, source: str) -> CodeList:
    if cells.is_missing(cell.strip('=" []')):
        return _NO_CODES
    if EXPORT_PREFIX in cell.upper() and (code := code_or_none(cell)):
        return CodeList((record_code(source, code),))
    return read_codes(cell)


def _first_isbn(cell: str, source: str) -> str:
    codes, problem = _codes(cell, source)
    if not codes:
        raise ValueError(problem or "no ISBN")
    return codes[0]


def _joined_code(cell: str, codes: tuple[str, ...]) -> str:
    """The false ISBN that the whole cell makes, which a site may have stored."""
    whole = code_or_none(cell)
    is_false = whole and whole not in codes and not whole.startswith(EXPORT_PREFIX)
    return whole if whole and is_false else ""


def _record(cell: str, source: str) -> str:
    return "" if cells.is_missing(cell) else record_code(source, cells.identifier(cell, "book"))


def _copies(cell: str, source: str) -> CodeList:
    codes, problem = [], ""
    is_one = cells.GROUPED_NUMBER.fullmatch(cell.strip())
    for barcode in [cell] if is_one else _BETWEEN_BARCODES.split(cell):
        try:
            if not cells.is_missing(barcode):
                codes.append(copy_code(source, cells.identifier(barcode.strip(), "copy")))
        except ValueError as error:
            problem = str(error)
    return CodeList(tuple(dict.fromkeys(codes)), problem)
