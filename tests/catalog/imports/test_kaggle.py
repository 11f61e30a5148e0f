import pytest

from catalog.books.models import Book
from catalog.ratings.models import Rating
from tests.support.data import book, code, import_files, outcomes, table


def test_7k_books(site):
    import_files(
        "isbn13,isbn10,title,authors,categories,thumbnail,description,published_year,"
        "average_rating,num_pages,title_and_subtitle\n"
        f',{code(1)},Reeds,Una Moss;Al Roe,"Body, Mind",http://example.org/r,'
        "Mud.,2004.0,3.85,247.0,Reeds: A Year of Floods"
    )
    reeds = book("Reeds: A Year of Floods")
    assert (reeds.author_name, reeds.year, reeds.pages) == ("Una Moss", 2004, 247)
    assert (reeds.subjects, reeds.description) == ("Body, Mind", "Mud.")
    assert reeds.cover_url == "https://example.org/r" and not Rating.objects.exists()


def test_the_real_7k_books(site, shared):
    lines = (shared / "data/described/books.csv").read_text().splitlines(keepends=True)
    assert outcomes(import_files("".join(lines[:101]))[0]) == (100, 0, 0, 0)
    assert not Book.objects.filter(description="") and book("Gilead").pages == 247


@pytest.mark.parametrize("end", ["", ","], ids=["as published", "saved again"])
def test_goodreads_books_with_its_broken_rows(site, end):
    [report] = import_files(
        "bookID,title,authors,average_rating,isbn,isbn13,language_code,  num_pages,"
        f"publication_date,publisher{end}\n"
        f"1,Reeds (Wetlands  #2),Una Moss/Al Roe,4.57,{code(1)},,en-US,652,9/16/2006,Fen{end}\n"
        f"2,Kelp,Bo Lund, Jr./Al Roe,3.58,{code(2)},,eng,236,4/20/2004,Sea\n"
        f'3,"Run " Said the Crab,Al Roe,4.39,{code(3)},,eng,32,4/23/1990,Sea{end}\n'
    )
    assert outcomes(report) == (3, 0, 0, 0)
    reeds, kelp = book("Reeds"), book("Kelp")
    assert (reeds.author_name, reeds.volume, reeds.language) == ("Una Moss", 2, "en")
    assert (kelp.isbn, kelp.pages, kelp.year) == (code(2), 236, 2004)
    assert kelp.author_name.startswith("Bo Lund")


def test_best_books_ever(site):
    header = "bookId title series author rating isbn genres publishDate firstPublishDate coverImg"
    people = "Una Moss (Goodreads Author), Al Roe (Illustrator), more…"
    genres = ["Fantasy", "Children's"]
    import_files(
        table(
            header.split(),
            (
                "1." + "Long_" * 20,
                "Reeds",
                "Wet #3",
                people,
                4.3,
                "9" * 13,
                genres,
                "09/14/98",
                "",
                "",
            ),
            ("2-kelp", "Kelp", "", "Bo Lund", 4, "9" * 13, [], "05/23/06", "May 1st 1851", ""),
        )
    )
    reeds, kelp = book("Reeds"), book("Kelp")
    assert (reeds.series, reeds.volume, reeds.year, reeds.isbn) == ("Wet", 3, 1998, "")
    assert set(reeds.contributions.values_list("author__name", "role")) == {
        ("Una Moss", "author"),
        ("Al Roe", "illustrator"),
    }
    assert (reeds.subjects, kelp.subjects, kelp.year) == ("Fantasy; Children's", "", 1851)
    assert not Rating.objects.exists()


def test_amazons_books(site):
    header = [
        "Title",
        "authors",
        "image",
        "publishedDate",
        "infoLink",
        "categories",
        "ratingsCount",
    ]
    people = ["Una O'Moss", "Al Roe"]
    import_files(
        table(header, ("Reeds", people, "http://example.org/r", "2005-02", "", ["Law"], 5))
    )
    reeds = book("Reeds")
    assert (reeds.author_name, reeds.year, reeds.subjects) == ("Una O'Moss", 2005, "Law")
    assert reeds.cover_url == "https://example.org/r"


def test_goodbooks_brings_original_titles_co_authors_and_languages(site):
    import_files(
        "book_id,goodreads_book_id,isbn,authors,original_title,title,language_code\n"
        f'1,11,{code(1)},"Homer, Al Roe",Les Roseaux,Reeds,en-GB'
    )
    reeds = book("Reeds")
    assert (reeds.author_name, reeds.other_titles, reeds.language) == ("Homer", "Les Roseaux", "en")
    assert reeds.contributions.count() == 2


def test_editions_that_spell_an_author_in_several_ways(site):
    people = ["Una Moss", "Una Bea Moss; Una Moss"]
    rows = [(code(at), "Reeds", names) for at, names in enumerate(people)]
    import_files(table(["ISBN", "Title", "Authors"], *rows))
    assert book("Reeds").author_name == "Una Moss"
