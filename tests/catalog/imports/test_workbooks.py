"""Workbooks are read as their author saw them, and a small file cannot cost much."""

import csv
import gzip
import io
import tracemalloc
import zipfile
from datetime import date, datetime, time

import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.workbooks import EXPORT, many_styles, many_texts, raw_workbook, text_row
from catalog.books.models import Book
from catalog.imports.reading import containers, workbooks
from catalog.imports.reading.containers import parts_of
from catalog.imports.reading.limits import ImportRefused
from catalog.reader_imports.importing import start_import
from tests.support.data import account, import_files, workbook

BOOK = [["Title", "Author", "My Rating"], ["Emma", "Jane Austen", "5"]]


def rows_of(content, **options):
    [part] = parts_of("books.xlsx", io.BytesIO(content), **options)
    return list(csv.reader(io.StringIO(part.read().decode())))


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.fixture
def peak_megabytes():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()


@pytest.mark.parametrize(("name", "books"), [("blank-last-cell.xlsx", 2), ("strict.xlsx", 1)])
def test_other_programs_workbooks(site, shared, name, books):
    import_files((shared / "cases" / name).read_bytes())
    assert Book.objects.count() == books


def test_values_of_every_kind():
    values = [9780306406157, 4.0, 3.5, True, date(2024, 2, 29), datetime(2020, 1, 2, 9), time(8)]
    shown = ["9780306406157", "4", "3.5", "True", "2024-02-29", "2020-01-02", "08:00:00"]
    assert rows_of(workbook([values, [], [None, "x"]])) == [shown, [], ["", "x", *[""] * 5]]


def test_what_excel_writes_beside_a_value():
    texts = "<si><r><t>Em</t></r><r><t>ma_x000A_</t></r><rPh><t>エマ</t></rPh></si>"
    cells = '<c t="s"><v>0</v></c><c><f>1+1</f><v>2</v></c><c s="1"><v>1</v></c>'
    cells += '<c t="d"><v>2024-03-01T00:00:00</v></c><c><v>9.780306406157E+12</v></c><c r="XFD1"/>'
    styles = '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/></cellXfs>'
    content = raw_workbook(f"<row>{cells}</row>", styles, texts, '<workbookPr date1904="1"/>')
    assert rows_of(content) == [["Emma\n", "2", "1904-01-02", "2024-03-01", "9780306406157"]]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(
        st.lists(st.text("aé本 ,\"<&\n'", min_size=1) | st.integers(0, 10**14), min_size=1),
        min_size=1,
        max_size=5,
    )
)
def test_rows_come_back_as_written(rows):
    width = max(map(len, rows))
    padded = [[*map(str, row), *[""] * (width - len(row))] for row in rows]
    assert rows_of(workbook(rows)) == padded


def test_styles_and_texts_that_no_cell_uses_are_not_read(peak_megabytes):
    styled = many_styles(200_000)
    wordy = raw_workbook(texts="<si><t>a</t></si>" * 200_000)
    tracemalloc.reset_peak()
    assert rows_of(styled) == rows_of(wordy) == BOOK
    assert peak_megabytes() < 5


def test_a_far_away_cell_costs_only_its_line():
    far = '<row r="1048576"><c r="CV1048576"><v>7</v></c></row>'
    [part] = parts_of("far.xlsx", io.BytesIO(raw_workbook(EXPORT + far)))
    lines = part.read().splitlines()
    assert (len(lines), set(lines[2:-1]), lines[-1]) == (2**20, {b""}, b"," * 99 + b"7")


def test_formatted_empty_rows_are_no_excess():
    assert (
        rows_of(raw_workbook(EXPORT + ("<row>" + '<c s="1"/>' * 30 + "</row>") * 7000))[:2] == BOOK
    )


STYLED = '<row><c s="999999"><v>1</v></c></row>'
REPEATED = "<row>" + '<c t="s"><v>0</v></c>' * 1000 + "</row>"
EXCESSIVE = {
    "too many styles": lambda: raw_workbook(STYLED, f"<cellXfs>{'<xf/>' * 50_000}</cellXfs>"),
    "too many texts": lambda: many_texts(100_000),
    "at most 1 MB": lambda: many_texts(300_000),
    "too much besides": lambda: raw_workbook("<x/>" * 300_000 + EXPORT),
    "200 columns": lambda: raw_workbook('<row><c r="XFD1"><v>1</v></c></row>'),
    "row past": lambda: raw_workbook('<row r="4000000000"/>'),
    "250,000 characters": lambda: raw_workbook(REPEATED, texts=f"<si><t>{'a' * 30_000}</t></si>"),
    "more than 1 MB": lambda: raw_workbook(text_row("a" * 2**21)),
    "not a spreadsheet's": lambda: raw_workbook("<x>" * 30_000 + "</x>" * 30_000),
    "text is missing": lambda: raw_workbook('<row><c t="s"><v>-1</v></c></row>'),
    "DOCTYPE": lambda: zipped(
        {"xl/workbook.xml": "", "xl/_rels/workbook.xml.rels": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}
    ),
    "too many parts": lambda: raw_workbook(options="<x/>" * 100_000),
}


@pytest.mark.parametrize("cause", EXCESSIVE)
def test_an_excess_is_named(cause, monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_STYLE_TAGS", 10_000)
    with pytest.raises(ImportRefused, match=cause):
        rows_of(EXCESSIVE[cause](), most_held=2**20)


def test_inner_zips_share_one_limit():
    inner = zipped({"books.csv": "a,b"}) + bytes(60_000)
    assert rows_of(gzip.compress(raw_workbook()), most_held=2**20) == BOOK
    with pytest.raises(ImportRefused, match="at most 1 MB"):
        rows_of(zipped({f"{at}.zip": inner for at in range(20)}), most_held=2**20)


def test_a_zip_of_very_many_files_is_not_opened(monkeypatch):
    monkeypatch.setattr(containers, "MOST_MEMBERS", 100)
    with pytest.raises(ImportRefused, match="more than 100 files"):
        rows_of(zipped({f"{at}.png": "" for at in range(101)}))


def test_a_reader_has_a_lower_limit(site):
    bomb = ContentFile(gzip.compress(b"PK\x03\x04" + bytes(51 * 2**20), 1), "books.gz")
    with pytest.raises(ValidationError, match="at most 50 MB"):
        start_import(account("ann"), bomb)
