"""Working out what a file holds, from its header, its first rows and the operator's word."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from catalog.books.codes import is_genuine
from catalog.imports.formats import registry
from catalog.imports.formats.base import RAW, ImportFormat
from catalog.imports.formats.columns import (
    BOOKS,
    EXPECTED_COLUMNS,
    HEADERS,
    LOANS,
    RATINGS,
    TO_READ,
    USERS,
    TableKind,
    header_key,
)
from catalog.imports.reading import cells
from catalog.imports.reading.layout import Layout, columns_named, find_header, guess_layout
from catalog.imports.reading.limits import MAX_COLUMNS, ImportRefused
from catalog.imports.reading.stating import by_position
from catalog.imports.reading.tables import ImportTable, read_rows

_LOAN_WORDS = re.compile(
    r"loan|borrow|patron|cardn|checkout|checkedout|issuedate|duedate|datedue|purchase"
)
_WISH_WORDS = re.compile(r"toread|wishlist")
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(19|20)\d\d[01]\d[0-3]\d")
_BOOK_CROSSING_BOOKS = ["code", "title", "author", "year", "publisher", "", "", "cover_url"]


class NotATable(ImportRefused):
    pass


@dataclass
class RecognisedFile:
    name: str
    layout: Layout
    sample: list[list[str]]
    # The position of each of our columns that the file has.
    columns: dict[str, int]

    @property
    def kinds(self) -> list[TableKind]:
        kinds = registry.kinds_in(self.columns)
        if not kinds and "title" in self.columns and self.own_format:
            return [BOOKS]
        return kinds

    @property
    def own_format(self) -> ImportFormat | None:
        return _catalog_format(self.layout.header)

    @property
    def is_unrated(self) -> bool:
        return RATINGS in self.kinds and "score" not in self.columns

    @property
    def unrated_kind(self) -> str:
        """What its rows are, if they have no ratings and the file says."""
        name, header = header_key(self.name), " ".join(map(header_key, self.layout.header))
        if _WISH_WORDS.search(name):
            return TO_READ
        return LOANS if _LOAN_WORDS.search(f"{name} {header}") else ""

    @property
    def held(self) -> list[str]:
        """Which of our columns each of the file's is imported as, or ""."""
        used = {name for kind in self.kinds for name in registry.columns_of(kind)}
        if BOOKS in self.kinds:
            used.update(name for name in self.columns if name.startswith(RAW))
        names = {at: name for name, at in self.columns.items() if name in used}
        return [names.get(at, "") for at in range(len(self.layout.header))]

    @property
    def left_out_columns(self) -> list[str]:
        """Without the unnamed ones that are blank or only number the rows."""
        left_out = []
        for at, (header, held) in enumerate(zip(self.layout.header, self.held, strict=True)):
            values = [row[at].strip() for row in self.sample]
            if not held and (header.strip() or (any(values) and not _is_index(values))):
                left_out.append(header.strip()[:60] or f"column {at + 1}")
        return left_out

    def restated(self, stated: Mapping[int, str]) -> RecognisedFile:
        """`stated` gives our column, or "" for none, by position from 0."""
        columns = self.columns
        for at, column in sorted(stated.items()):
            columns = {other: place for other, place in columns.items() if place != at}
            columns |= {column: at} if column else {}
        if columns.get("other_code") == columns.get("code"):
            columns = {name: at for name, at in columns.items() if name != "other_code"}
        return replace(self, columns=columns)

    def tables(self, lines: list[str], unrated: str = "") -> list[ImportTable]:
        """One for each kind of thing in the file."""
        self._check(unrated)
        kinds, columns = self.kinds, self.columns
        needed = [name for kind in kinds for name in kind.needed(columns)] + ["score"]
        if kinds == [USERS]:
            needed = ["reader"]
        fewest = 1 + max(columns.get(name, 0) for name in needed)
        present = {kind: [c for c in registry.columns_of(kind) if c in columns] for kind in kinds}
        if BOOKS in present:
            present[BOOKS] += [name for name in columns if name.startswith(RAW)]
        wanted = {name: columns[name] for names in present.values() for name in names}
        whole = read_rows(self.name, lines, self.layout, wanted, fewest, self.own_format)
        whole.left_out_columns = self.left_out_columns

        tables = []
        for kind in kinds:
            table = replace(whole, kind=kind.name, rows=whole.rows[present[kind]])
            if kind is RATINGS and self.is_unrated:
                table.kind = unrated or self.unrated_kind
            if kind is not kinds[-1]:
                # A merged table repeats a book or a reader for each rating, or leaves it blank.
                table.rows, table.rejected = table.rows.drop_duplicates(), {}
                if kind is BOOKS:
                    table.rows = table.rows[table.rows.title.ne("")]
            tables.append(table)
        return tables

    def _check(self, unrated: str) -> None:
        how = "Say what each column holds (--column HEADER=User-ID)."
        if not self.kinds:
            header = ", ".join(filter(None, self.layout.header))[:300]
            has = f"has the columns {header}" if header else "has no header row"
            raise NotATable(f"{self.name} {has}, and {EXPECTED_COLUMNS}. {how}")
        if self.is_unrated and not (unrated or self.unrated_kind):
            raise ImportRefused(
                f"{self.name} has no Book-Rating column. Say which column holds the ratings "
                "(--column HEADER=Book-Rating), or that its rows are loans or books to read "
                "(--unrated)."
            )


def recognise(
    name: str,
    lines: list[str],
    stated: Mapping[str, str],
    is_other_header: Callable[[list[str]], bool] = lambda header: False,
) -> RecognisedFile:
    """`stated` gives our column, or "" for none, by a header or by a position from 1."""
    layout = find_header(lines, lambda header: _is_header(header) or is_other_header(header))
    layout = layout or guess_layout(lines, _is_data)
    if layout is None:
        raise NotATable(
            f"{name} has no header row that names the columns expected: {EXPECTED_COLUMNS}."
        )
    if len(layout.header) > MAX_COLUMNS:
        raise ImportRefused(f"{name} has more than {MAX_COLUMNS} columns.")
    sample = layout.sample(lines)
    values = [[row[at].strip() for row in sample] for at in range(len(layout.header))]
    if any(layout.header):
        columns = _by_header(layout.header)
        _find_isbns(columns, values)
    else:
        columns = _by_content(values)

    places = by_position(name, layout.header, stated, lambda at: _holds_isbns(values[at]))
    return RecognisedFile(name, layout, sample, columns).restated(places)


def _is_header(header: list[str]) -> bool:
    return bool(registry.kinds_in(_by_header(header)) or _catalog_format(header))


def _catalog_format(header: list[str]) -> ImportFormat | None:
    """None too if somebody has joined readers' ratings to its table."""
    if columns_named(header, {"reader": HEADERS["reader"]}):
        return None
    return next((each for each in registry.formats() if each.catalog_headers(header)), None)


def _by_header(header: list[str]) -> dict[str, int]:
    if own_format := _catalog_format(header):
        return columns_named(header, own_format.catalog_headers(header))
    columns = columns_named(header, registry.headers())
    for each in registry.formats():
        if own := columns_named(header, each.own_headers(header)):
            return {name: at for name, at in columns.items() if at not in own.values()} | own
    return columns


def _is_data(row: list[str]) -> bool:
    # Pandas heads unnamed columns 0, 1, 2.
    is_numbering = list(filter(None, row)) == list(map(str, range(sum(map(bool, row)))))
    return not is_numbering and any(is_genuine(c) or cells.number(c) is not None for c in row)


def _holds_isbns(values: Sequence[str]) -> bool:
    filled = [value for value in values if value]
    # One date in eleven passes for an ISBN that lost its zeros, and a column may hold just one.
    isbns = [value for value in filled if is_genuine(value) and not _DATE.fullmatch(value)]
    return len(isbns) > 0.6 * len(filled)


def _find_isbns(columns: dict[str, int], values: Sequence[Sequence[str]]) -> None:
    """Under a header that is unknown, or that says only "book id" or "barcode"."""
    if "code" in columns:
        return
    taken = {at for column, at in columns.items() if column not in ("record", "barcode")}
    found = [at for at, each in enumerate(values) if at not in taken and _holds_isbns(each)]
    if found:
        columns["code"] = found[0]
        for column in ("record", "barcode"):
            if columns.get(column) == found[0]:
                del columns[column]


def _by_content(values: Sequence[Sequence[str]]) -> dict[str, int]:
    """Book-Crossing's tables, where their cells leave no doubt."""

    def are_numbers(at: int, highest: float = float("inf")) -> bool:
        numbers = [cells.number(cell) for cell in values[at] if not cells.is_missing(cell)]
        return sum(n is not None and n <= highest for n in numbers) >= 0.9 * len(numbers)

    places = [at for at in range(len(values)) if any(values[at])]
    if len(places) in (4, 6, 9) and _is_index(values[places[0]]):
        del places[0]
    isbns = [at for at in places if _holds_isbns(values[at])]
    if len(places) == 3 and len(isbns) == 1:
        others = [at for at in places if at != isbns[0]]
        scores = [at for at in others if are_numbers(at, 10)]
        if len(scores) == 1 or (scores and isbns == places[1:2]):
            others.remove(scores[-1])
            return {"reader": others[0], "code": isbns[0], "score": scores[-1]}
    elif len(places) in (5, 8) and isbns == places[:1] and are_numbers(places[3]):
        return {name: at for name, at in zip(_BOOK_CROSSING_BOOKS, places, strict=False) if name}
    elif len(places) == 3 and are_numbers(places[0]) and are_numbers(places[2], 250):
        are_places = sum("," in cell for cell in values[places[1]]) > len(values[0]) / 2
        return dict(zip(("reader", "location", "age"), places, strict=True)) if are_places else {}
    return {}


def _is_index(values: Sequence[str]) -> bool:
    return any(list(values) == [str(first + at) for at in range(len(values))] for first in (0, 1))
