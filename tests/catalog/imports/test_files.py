"""Reading files as people save them."""

import csv
import gzip
import io
import zipfile

import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.books.models import Book, Edition
from catalog.imports.reading import limits
from catalog.imports.reading.cleaning import clean
from catalog.imports.reading.layout import decode_lines
from catalog.imports.reading.recognition import recognise
from catalog.ratings.models import Rating
from tests.support.data import (
    BOOKS,
    RATINGS,
    books_file,
    catalog_rows,
    code,
    import_files,
    import_paths,
    outcomes,
    ratings_file,
    table,
    workbook,
)
from tests.support.fuzz import damaged

ROWS = [
    ("0140449132", 'The "Idiot"; or, a Prince', "Émile Zola", "1999", "Folio"),
    ("080701429X", "NA", "None", "2001", "null"),
]
ORIGINAL = {"delimiter": ";", "quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"}
CLEAN = table(BOOKS, *ROWS)
SAVED_AS = {
    "kaggle": CLEAN.encode(),
    "original": table(BOOKS, *ROWS, **ORIGINAL).encode("latin-1"),
    "semicolons, all quoted": table(BOOKS, *ROWS, delimiter=";", quoting=csv.QUOTE_ALL).encode(),
    "tabs in UTF-16": table(BOOKS, *ROWS, delimiter="\t").encode("utf-16"),
    "byte order mark": table(BOOKS, *ROWS, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\r\n", "\r").encode(),
    "title above": f"Our books,,,\n\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\r\n", "\n,,,,\n\n  \n").encode(),
    "other header case": table([h.upper().replace("-", " ") for h in BOOKS], *ROWS).encode(),
    "reordered": table(["", *BOOKS[::-1]], *[(0, *row[::-1]) for row in ROWS]).encode(),
    "spreadsheet numbers": CLEAN.replace("0140", "140").replace("1999", "1999.0").encode(),
    "encoded twice": CLEAN.encode().decode("latin-1").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "workbook": workbook(
        [["Our books"], [], BOOKS, [140449132, *ROWS[0][1:3], 1999.0, "Folio"], ROWS[1]]
    ),
    "no header": table(*ROWS).encode(),
    "no header, an index": table(*[(at, *row) for at, row in enumerate(ROWS)]).encode(),
    "row names": table(BOOKS, *[(at, *row) for at, row in enumerate(ROWS, 1)]).encode(),
    "renamed": table(["item_id", "title", "authors", "year", "publisher"], *ROWS).encode(),
    "lines split at commas": table(
        *[line.split(",") for line in table(BOOKS, *ROWS, **ORIGINAL).splitlines()]
    ).encode(),
    "some lines in one cell": table(BOOKS, [table(ROWS[0]).strip()], ROWS[1]).encode(),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_every_way_of_saving_gives_the_same_editions(site, how):
    assert outcomes(*import_files(SAVED_AS[how])) == (2, 0, 0, 0)
    stored = Edition.objects.order_by("code").values_list(
        "code", "title", "author_name", "year", "publisher"
    )
    assert [tuple(map(str, row)) for row in stored] == ROWS


def test_damaged_text_is_repaired(site):
    rows = [
        "0000000001,Salt &amp; Pepper,AmÃ?Â©lie Nothomb,0,",
        '0000000002,"A \\Tale\\"" Told""",Ann Author,2050,',
        '0000000003,"Rocks (Level 4)\\"";Ann Author""",2000,Test Press,http://example.com/s.jpg',
        "0000000004,Nul\x00l,Ann Author,,",
    ]
    import_files("\n".join([",".join(BOOKS), *rows]))
    assert list(Book.objects.order_by("isbn").values_list("title", "author__name", "year")) == [
        ("Salt & Pepper", "Amélie Nothomb", None),
        ('A "Tale" Told', "Ann Author", None),
        ("Rocks", "Ann Author", 2000),
        ("Null", "Ann Author", None),
    ]


def test_bad_rows_are_reported_by_line_and_cause_and_the_rest_are_kept(site):
    lines = [
        ",".join(RATINGS),
        "1,0486424499,8",
        '2,"0486424499,8',
        "3,0486424499,8",
        "",
        "4,0486424499,11",
        "5,9.78049E+12,7",
        ",0486424499,5",
        "=1+1,0486424499",
        "6,0486424499,8,surplus",
        '"7","0486424499",good',
        "8,0486424499,8",
    ]
    assert outcomes(*import_files("\n".join(lines))) == (3, 0, 0, 7)
    assert set(Rating.objects.values_list("reader__external_id", flat=True)) == {"1", "3", "8"}
    [report] = (site / "files/reports").iterdir()
    rejected = list(csv.DictReader(io.StringIO(report.read_text("utf-8-sig"))))
    assert [(row["Line"], row["Cause"]) for row in rejected] == [
        ("3", "a quotation mark is misplaced or never closed"),
        ("6", "the rating is outside 0 to 10"),
        ("7", "a spreadsheet rounded the ISBN to scientific notation"),
        ("8", "no reader id"),
        ("9", "2 cells where the header has 3"),
        ("10", "4 cells where the header has 3"),
        ("11", "the rating is not a number"),
    ]
    assert rejected[4]["Row"] == "'=1+1,0486424499"


def test_shifted_and_contradictory_books_are_rejected(site):
    rows = [
        ROWS[0],
        (ROWS[0][0], "Another", "A", 1, ""),
        ("0000000009", "T A", "2000", "Press", ""),
    ]
    rows.append(("0000000008", "Tones", "A Novel", "M. J. Rose", "2002", ""))
    assert outcomes(*import_files(table(BOOKS, *rows))) == (1, 0, 0, 3)


def test_a_footer_is_not_a_reader(site):
    assert outcomes(*import_files("User-ID,Age\n1,20\n2,30\nTotal,50")) == (2, 0, 0, 1)
    assert outcomes(*import_files("User-ID,Age\nann,20\nbob,30\n7,50")) == (3, 0, 0, 0)


@given(st.lists(st.text('12,;"\\ x\x00', max_size=12), max_size=8))
def test_a_damaged_line_never_takes_a_good_one_with_it(damaged):
    lines = [line for at, junk in enumerate(damaged) for line in (junk, f"{at},0486424499,5")]
    lines = decode_lines("\n".join([",".join(RATINGS), *lines]).encode())
    [found] = recognise("ratings.csv", lines, {}).tables(lines)
    clean(found, "", 10)
    good = found.rows[found.rows.code == "0486424499"]
    assert good.reader.tolist() == [str(at) for at in range(len(damaged))]
    assert not found.rejected.keys() & set(found.rows.index)


@pytest.mark.parametrize(
    "content", ["<html><body>Sign in</body></html>", "", b"\x89PNG\x00\xff\xfe"]
)
def test_one_wrong_file_refuses_the_import_and_names_the_columns(site, content):
    before = catalog_rows()
    with pytest.raises(CommandError, match=r"1\.csv.*User-ID, ISBN, Book-Rating"):
        import_files(CLEAN, content)
    assert catalog_rows() == before
    assert not list((site / "files/uploads").iterdir())


def test_a_zip_or_a_folder_may_hold_other_things(site, tmp_path):
    members = {"r.csv": ratings_file((1, 0, 8)), "b.csv": books_file(("Emma", "Jane Austen"))}
    members |= {"README.txt": "Cite us.", "chart.png": "", "._b.csv": "\x00"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(f"dump/{name}", content)
        archive.extractall(tmp_path)
    assert [each["created"] for each in import_paths(tmp_path / "all.zip")] == [1, 1]
    assert [each["unchanged"] for each in import_paths(tmp_path / "dump")] == [1, 1]


def test_a_broken_zip_and_a_missing_path_are_refused(site, tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(CommandError, match="cannot be unpacked"):
        import_paths(tmp_path / "cut.zip")
    with pytest.raises(CommandError, match="Cannot read"):
        import_paths(tmp_path / "absent.csv")


def test_limits_refuse_before_anything_is_read(site, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    monkeypatch.setattr(limits, "MAX_LINES", 10)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ratings.csv", "0" * 2**21)
    with pytest.raises(CommandError, match="at most 1 MB"):
        import_paths(tmp_path / "bomb.zip")
    with pytest.raises(CommandError, match="at most 10 lines"):
        import_files(CLEAN * 10)


def test_an_unstated_scale_is_never_guessed(site):
    stars = table(["user", "isbn", "rating"], (1, "0486424499", 5), (2, "0486424499", "3,75"))
    with pytest.raises(CommandError, match="--scale"):
        import_files(stars)
    import_files(stars, options=["--scale", "5"])
    assert sorted(Rating.objects.values_list("score", flat=True)) == [8, 10]


@pytest.mark.parametrize("header", [RATINGS, ["", "", ""], ["user", "isbn", "stars"]])
@pytest.mark.parametrize("scale", [5, 100])
def test_another_scale_is_never_read_as_ten(site, header, scale):
    rows = [(100 + at, "0486424499", (1 + at % 5) * scale // 5) for at in range(30)]
    cause = "--scale" if any(header) or scale == 5 else "has no header row"
    with pytest.raises(CommandError, match=cause):
        import_files(table(header, *rows))


def test_books_ratings_and_users_in_one_table(site):
    rows = [(1, 8, 30, *ROWS[0]), (2, 0, "", *ROWS[0]), (2, 5, "", "0486424499", "", "", "", "")]
    reports = import_files(table(["User-ID", "Book-Rating", "Age", *BOOKS], *rows))
    assert {each["kind"]: each["created"] for each in reports} == {
        "books": 1,
        "users": 2,
        "ratings": 3,
    }
    assert Rating.objects.votes().count() == 2


def test_a_librarys_own_catalog_and_loans(site):
    catalog = table(
        ["Nr", "Titel", "Verfasser"],
        ("b7", "Emma", "Austen, Jane"),
        ("b8", "Ulysses", "James Joyce"),
    )
    loans = table(["Ausweis", "Nr", "Datum"], (7, "b7", "1.2.2026"), (7, "b9", "1.2.2026"))
    names = ["Nr=Book-ID", "Titel=title", "Verfasser=Author", "ausweis=User-ID"]
    options = [part for name in names for part in ("--column", name)]
    with pytest.raises(CommandError, match="has the columns Nr, Titel, Verfasser"):
        import_files(catalog)
    with pytest.raises(CommandError, match="--unrated"):
        import_files(loans, options=options)
    import_files(ratings_file((7, 0, 8)))
    for each in (loans, catalog):
        import_files(each, options=[*options, "--unrated", "loans"])
    vote = Rating.objects.reads().get()
    assert (vote.book.title, vote.book.isbn, vote.score) == ("Emma", "", None)
    assert vote.reader.ratings.count() == 2 and vote.reader.source.name == "library"


def test_another_files_user_7_is_not_taken_for_book_crossings(site):
    import_files(ratings_file((7, 0, 8)))
    club = table(["member", "isbn", "score"], (7, "0486424499", 9))
    with pytest.raises(CommandError, match="--source"):
        import_files(club)
    import_files(club, options=["--source", "club"])
    assert Rating.objects.values("reader").distinct().count() == 2


def test_to_read_rows_count_for_nothing_and_give_way(site):
    wishes = table(RATINGS[:2], (1, code(0)), (2, code(0)), (3, code(0)))
    import_files(books_file(("Emma", "Jane Austen")), ratings_file((1, 0, 8)))
    import_files(wishes, options=["--unrated", "to-read"])
    import_files(ratings_file((2, 0, 0)))
    stored = Rating.objects.order_by("reader__external_id").values_list("shelf", "score")
    assert list(stored) == [("read", 8), ("read", None), ("to-read", None)]


SEEDS = [*SAVED_AS.values(), ratings_file((1, 0, 8), (2, 1, 0)).encode()]


@settings(max_examples=150)
@given(damaged(SEEDS))
def test_a_damaged_file_is_imported_or_refused_whole(site, content):
    before = catalog_rows()
    try:
        import_files(content)
    except CommandError as refusal:
        assert "0.csv" in str(refusal) and catalog_rows() == before


def test_a_header_with_a_nul_can_be_quoted_in_a_report_or_a_refusal(site):
    [report] = import_files(b"Title,Author,Sh\0elf\nEmma,Jane Austen,A")
    assert report["left_out_columns"] == ["Shelf"]
    with pytest.raises(CommandError, match="has the columns"):
        import_files(b"ISBN,Title,Ye\0ar")


def test_loans_link_by_isbn_unless_their_own_id_is_known(site):
    catalog = table(["Barcode", "Title", "Author"], (2, "Ulysses", "James Joyce"))
    loans = table(["Patron", "Barcode", "ISBN"], (7, 1, code(0)), (7, 2, "0486424499"))
    import_files(books_file(("Emma", "Jane Austen")), loans, catalog)
    assert set(Rating.objects.values_list("book__title", flat=True)) == {"Emma", "Ulysses"}


def test_a_file_that_could_be_anybodys_is_not_given_to_a_source(site):
    import_files(ratings_file((7, 0, 8)))
    import_files(table(["Patron", "Age"], (7, 71)))
    assert Rating.objects.get().reader.age is None
    for content in (table(["Member", "Age"], (7, 71)), "user_id,book_id,rating\n1,1,5"):
        with pytest.raises(CommandError, match="--source"):
            import_files(content)
