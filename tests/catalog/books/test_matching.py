from catalog.books.matching import Citation, find_books
from catalog.books.models import Book
from tests.support.data import import_files, table, upload_library

HEADER = ["Title", "Author", "Other titles", "Contributors", "Format"]
NEAR = [
    (
        "The Tin Stair (Tales of Ur, Book 6)",
        "Ivo Marsh",
        "The Tin Stair (Tales of Ur, #4)",
        "Ivo Marsh",
    ),
    ("The Tide: And Other Tales", "Ada Fenn", "The Tide and Other Tales", "Ada Fenn"),
    ("Reef: The Log of Ann Roe", "Ada Fenn", "Reef: The Log of Ann Roe, Maine, 1896", "Ada Fenn"),
    ("Ropes Definitive Guide", "Tom Lowe", "Ropes: The Definitive Guide", "Tom Lowe"),
    ("Lost Quay", "Sir Arthur Penn Brandt", "Lost Quay", "Arthur Penn Brandt"),
    ("Five Vows", "Don Miguel Ortega", "Five Vows", "Miguel Ortega"),
    ("Into the Grey", "BRANDT", "Into the Grey", "Uwe Brandt"),
    (
        "Ur Lords: All Ships (Ur Lords; Book One)",
        "Uwe Brandt",
        "All Ships (Ur Lords, #1)",
        "Uwe Brandt",
    ),
    ("The Gambler", "Fyodor Dostoyevsky", "The Gambler", "Fyodor Dostoevsky"),
    ("Three Suns", "Cixin Liu", "Three Suns", "Liu Cixin"),
]


def found(*citations):
    matches = find_books([Citation(*each) for each in citations], None)
    return [match and Book.objects.get(id=match.book_id).title for match in matches]


def test_an_export_finds_books_that_the_catalog_words_otherwise(reader):
    import_files(table(HEADER[:2], *(row[:2] for row in NEAR)))
    rows = [(*row[2:], 4, "read") for row in NEAR]
    upload_library(reader, table(["Title", "Author", "My Rating", "Exclusive Shelf"], *rows))
    assert Book.objects.count() == len(NEAR)
    assert reader.ratings.filter(book__is_added=False).count() == len(NEAR)


def test_other_books_are_not_matched(site):
    books = [
        ("Iron Rivers", "Nora Quill"),
        ("Ladder (Ladder, #1)", "Nora Quill"),
        ("Maps (Volume 1)", "Nora Quill"),
        ("Port: The Complete Guide to Ships and Engines", "Nora Quill"),
        ("Poems", "James Wright"),
        ("Poems", "Judith Wright"),
        ("Odes", "Ivo Marsh"),
        ("Annual (Yearbooks, #1)", "Ivo Marsh"),
        ("Atlas", ""),
        ("The Reef and Other Stories", "Ivo Marsh"),
    ]
    import_files(table(HEADER[:2], *books))
    others = [
        ("Iron Rivers: The Finale", "Nora Quill"),
        ("Iron Rivers: The Graphic Novel", "Nora Quill"),
        ("Iron Rivers", "Ada Quill"),
        ("Ladder (Ladder, #2)", "Nora Quill"),
        ("Maps (Volume 2)", "Nora Quill"),
        ("Port: The Complete Guide to Moons and Docks", "Nora Quill"),
        ("Poems", "Wright"),
        ("Odes", "Ivo March"),
        ("The Reef", "Ivo Marsh"),
        ("Atlas", ""),
    ]
    assert [found(each) for each in others] == [[None]] * len(others)
    annuals = [(f"Annual (Yearbooks, #{number})", "Ivo Marsh") for number in (1, 2)]
    assert found(*annuals) == ["Annual", None]
    assert found(*annuals[1:], ("Annual (Yearbooks, #3)", "Ivo Marsh")) == [None, None]


def test_a_book_is_found_by_its_other_titles_and_any_of_its_authors(site):
    import_files(
        table(
            HEADER,
            ("Nineteen Ninety", "Nora Quill", "1990; Mil novecientos noventa", "", ""),
            ("Good News", "Nora Quill; Ivo Marsh", "", "Fenn, Ada [translator]", ""),
            ("First Light", "Tom Lowe", "Dawn", "", ""),
            ("Last Light", "Tom Lowe", "Dawn", "", ""),
        )
    )
    assert found(("1990", "Nora Quill"), ("Good News", "Ivo Marsh")) == [
        "Nineteen Ninety",
        "Good News",
    ]
    assert found(("Good News", "Ada Fenn"), ("Dawn", "Tom Lowe")) == [None, None]


def test_a_title_means_the_prose_book_unless_it_names_the_graphic_one(site):
    rows = [("Kindred", "Nora Quill", "", "", form) for form in ("comic", "print")]
    import_files(table([*HEADER, "ISBN"], (*rows[0], "0306406152"), (*rows[1], "080442957X")))
    cited = [Citation(title, "Nora Quill") for title in ("Kindred", "Kindred: The Graphic Novel")]
    forms = [Book.objects.get(id=each.book_id).format for each in find_books(cited, None)]
    assert forms == ["print", "comic"]
