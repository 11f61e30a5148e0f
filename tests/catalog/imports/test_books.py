from catalog.books import writes
from catalog.books.models import Book, Edition
from catalog.ratings.models import Rating
from catalog.ratings.writes import rate, update_rating
from catalog.workflows.deleting import delete_books
from tests.support.data import (
    BOOKS,
    book,
    books_file,
    catalog_rows,
    code,
    import_files,
    outcomes,
    ratings_file,
    table,
)

EMMAS = [("Emma", "Jane Austen", 1996), ("Emma (Penguin Classics)", "JANE AUSTEN", 1966)]


def test_editions_merge_within_and_across_imports(site):
    import_files(books_file(EMMAS[0]))
    assert outcomes(*import_files(books_file(*EMMAS, ("Emma", "Anonymous")))) == (2, 0, 1, 0)
    emma = Book.objects.get(author__name="Jane Austen")
    assert (emma.year, emma.editions.count(), Book.objects.count()) == (1966, 2, 2)


def test_a_second_volume_does_not_join_the_first(site):
    volumes = [("Ladder (Volume 1)", "Ann Author"), ("Ladder (Volume 4)", "Ann Author")]
    import_files(books_file(volumes[0]))
    import_files(books_file(*volumes))
    assert sorted(Book.objects.values_list("title", "volume")) == [
        ("Ladder (Volume 1)", 1),
        ("Ladder (Volume 4)", 4),
    ]


def test_a_corrected_title_keeps_the_book(site):
    import_files(books_file(("Emam", "Jane Austen")))
    book_id = book("Emam").id
    assert outcomes(*import_files(books_file(("Emma", "Jane Austen")))) == (0, 1, 0, 0)
    assert Book.objects.get(title="Emma").id == book_id


def test_an_edition_that_turns_out_to_be_another_book_takes_its_ratings_along(site):
    import_files(books_file(*EMMAS), ratings_file((1, 0, 9), (1, 1, 4)))
    import_files(books_file(EMMAS[0], ("Persuasion", "Jane Austen")))
    assert dict(Rating.objects.votes().values_list("book__title", "score")) == {
        "Emma": 9,
        "Persuasion": 4,
    }


def test_blank_cells_erase_nothing(site):
    import_files(books_file(EMMAS[0]))
    before = catalog_rows()
    assert outcomes(*import_files(table(BOOKS, (code(0), "Emma", "", "", "")))) == (0, 0, 1, 0)
    assert catalog_rows() == before


def test_a_book_may_have_details_and_no_isbn(site):
    file = table(
        ["ISBN", "Title", "Author", "Subjects", "Description"],
        ("", "Emma", "Jane Austen", "Classics; Romance", "A matchmaker.\nShe errs."),
    )
    assert outcomes(*import_files(file)) == (1, 0, 0, 0)
    assert outcomes(*import_files(file)) == (0, 0, 1, 0)
    import_files(books_file(*EMMAS))
    emma = Book.objects.get()
    assert (emma.subject_list, emma.description) == (
        ["Classics", "Romance"],
        "A matchmaker.\nShe errs.",
    )
    assert emma.isbn == code(0)


def test_an_import_leaves_the_operators_corrections(site):
    import_files(books_file(EMMAS[0]))
    emma = book("Emma")
    emma.year = 1815
    writes.save_edited_book(emma)
    import_files(books_file(*EMMAS))
    assert (book("Emma").year, Edition.objects.count()) == (1815, 2)


def test_a_book_shows_its_most_read_edition(site):
    import_files(books_file(*EMMAS), ratings_file(*[(reader, 1, 8) for reader in range(3)]))
    assert book("Emma").isbn == code(1)


def test_a_corrected_author_merges_the_books_and_keeps_every_vote(site, reader):
    dune = ("Dune", "Frank Herbert")
    import_files(books_file(dune, ("Dune", "Frank Hebert")), ratings_file((1, 0, 4), (1, 1, 9)))
    rate(reader, Book.objects.get(isbn=code(1)), 7)
    import_files(books_file(dune, dune))
    assert sorted(Book.objects.get().ratings.votes().values_list("score", flat=True)) == [7, 9]
    assert Rating.objects.count() == 3


def test_a_book_forgets_an_edition_that_moved_to_another_author(site):
    import_files(books_file(("Emma", "Jane Austen", 1922), EMMAS[0]))
    import_files(books_file(("Ulysses", "James Joyce", 1922), EMMAS[0]))
    assert (book("Emma").isbn, book("Emma").year, book("Ulysses").isbn) == (code(1), 1996, code(0))


def test_ratings_outlive_their_book(site):
    import_files(books_file(*EMMAS), ratings_file((1, 0, 9), (1, 1, 4)))
    delete_books(Book.objects.all())
    import_files(books_file(*EMMAS))
    assert book("Emma").ratings.votes().get().score == 9


def test_the_isbn_may_be_in_either_column_or_marked_as_missing(site):
    rows = [("", "9780486424491", "Jane Eyre", "C Bronte"), ("N/A", "", "Emma", "Jane Austen")]
    import_files(table(["ISBN", "ISBN13", "Title", "Author"], *rows))
    assert (book("Jane Eyre").isbn, book("Emma").isbn) == ("0486424499", "")


def test_a_merge_joins_a_readers_two_entries(site, reader):
    dune = ("Dune", "Frank Herbert")
    import_files(books_file(dune, ("Dnue", "Frank Herbert")))
    update_rating(reader, book("Dune"), shelf="to-read", note="One.")
    update_rating(reader, book("Dnue"), score=9, review="Fine.", note="Two.", is_private=True)
    import_files(books_file(dune, dune))
    joined = Rating.objects.reviews().values_list("score", "shelf", "review", "note", "is_private")
    assert joined.get() == (9, "read", "Fine.", "One.\n\nTwo.", True)
