import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.books.models import Book, Edition, Merge
from catalog.books.writes import save_edited_book
from catalog.collections import writes as collections
from catalog.collections.models import Item
from catalog.ratings.models import Dismissal, Rating
from catalog.ratings.writes import set_dismissed, update_rating
from catalog.readers.models import Reader
from catalog.site.models import Site
from catalog.workflows.merging import merge_books, undo_merge
from tests.support.data import account, book, books_file, code, import_files, ratings_file, run_jobs

TWINS = [("Dune", "Frank Herbert"), ("Dune", "Frank Herbret"), ("Dune", "Herbert Frank")]
BOOKS = "/admin/books/book/"


def holdings():
    return (
        list(Rating.objects.order_by("id").values()),
        set(Dismissal.objects.values_list("reader", "book")),
        set(Item.objects.values_list("collection", "book", "position")),
        set(Edition.objects.values_list("code", "book")),
    )


entry = st.fixed_dictionaries(
    {"score": st.none() | st.integers(1, 10), "note": st.sampled_from(["", "a", "b"])},
    optional={"shelf": st.just("to-read"), "is_private": st.booleans()},
)
imported = st.dictionaries(
    st.tuples(st.integers(1, 2), st.integers(0, 2)), st.integers(1, 10), min_size=1
)


@settings(max_examples=15)
@given(
    imported,
    st.dictionaries(st.integers(0, 2), entry | st.none()),
    st.permutations(range(3)),
    st.booleans(),
)
def test_merging_loses_nothing_and_is_undone_exactly(site, imported, kept, order, is_chain):
    Reader.objects.all().delete()
    Book.with_merged.all().delete()
    import_files(
        books_file(*TWINS),
        ratings_file(*[(*key, score) for key, score in imported.items()]),
        options=["--scale", "10"],
    )
    reader, books = account("ann"), [Edition.objects.get(code=code(at)).book for at in range(3)]
    shelf = collections.create_collection(reader, "Shelf")
    for at, fields in kept.items():
        collections.put_book(shelf, books[at])
        if fields:
            update_rating(reader, books[at], **fields)
        else:
            set_dismissed(reader, books[at], True)
    before, (first, second, last) = holdings(), (books[at] for at in order)

    merges = [merge_books(first, second if is_chain else last), merge_books(second, last)]
    assert Rating.objects.filter(book=last).count() == len(before[0])
    for who in {who for who, _ in imported}:
        best = max(score for (other, _), score in imported.items() if other == who)
        assert Rating.objects.votes().get(reader__external_id=who).score == best
    for fields in filter(None, kept.values()):
        own = Rating.objects.of(reader).get()
        assert fields["note"] in own.note and own.is_private >= fields.get("is_private", False)

    for merge in reversed(merges):
        undo_merge(merge)
    assert holdings() == before


def test_the_operator_finds_merges_and_undoes_and_imports_respect_it(operator):
    files = (
        books_file(*TWINS[:2], ("Dune Messiah", "Frank Herbert")),
        ratings_file((1, 0, 8), (2, 1, 6)),
    )
    import_files(*files)
    right, wrong = (Edition.objects.get(code=code(at)).book for at in (0, 1))
    operator.post(f"{BOOKS}duplicates/")
    run_jobs()
    assert [pair[:2] for pair in operator.get(f"{BOOKS}duplicates/").context["pairs"]] == [
        (right, wrong)
    ]

    operator.post(f"{BOOKS}duplicates/", {"choice": f"keep-{right.id}-{wrong.id}"})
    assert operator.get(wrong.get_absolute_url()).url == right.get_absolute_url()
    import_files(
        books_file(
            TWINS[0], ("Dune (Ace)", "Frank Herbret"), ("Dune Messiah", "Frank Herbert"), TWINS[1]
        ),
        files[1],
    )
    assert (book("Dune").author_name, book("Dune").editions.count()) == ("Frank Herbert", 3)
    assert right.ratings.votes().count() == 2

    operator.post(
        "/admin/books/merge/", {"action": "undo", "_selected_action": Merge.objects.get().id}
    )
    assert (
        wrong.ratings.get().score == 6 and operator.get(wrong.get_absolute_url()).status_code == 200
    )
    assert operator.get(f"{BOOKS}duplicates/").context["pairs"] == []


def test_a_split_takes_its_ratings_and_stays(operator):
    files = books_file(TWINS[0], TWINS[0]), ratings_file((1, 0, 4), (1, 1, 9))
    import_files(*files)
    assert "Split off" in operator.get(f"{BOOKS}{book('Dune').id}/change/").text
    for at in (0, 1):
        operator.post(f"{BOOKS}split/{Edition.objects.get(code=code(at)).id}/")
    import_files(books_file(("Dune (Ace)", "Frank Herbert"), TWINS[0]), files[1])
    assert set(Rating.objects.votes().values_list("book__isbn", "score")) == {
        (code(0), 4),
        (code(1), 9),
    }

    chosen = {
        "action": "merge",
        "_selected_action": list(Book.objects.values_list("id", flat=True)),
    }
    assert "Which title" in operator.post(BOOKS, chosen).text
    operator.post(BOOKS, chosen | {"heir": chosen["_selected_action"][0]})
    assert Rating.objects.votes().get().score == 9


@pytest.mark.parametrize("chosen", ["0441172717", ":7"])
def test_an_isbn_and_a_librarys_own_id_are_split_off_together(operator, chosen):
    import_files(
        "Book-ID,ISBN,Title,Author,Year\n7,0441172717,Dune,Frank Herbert,1965\n"
        "8,0486424499,Dune,Frank Herbert,1990"
    )
    operator.post(f"{BOOKS}split/{Edition.objects.get(code__endswith=chosen).id}/")
    found = {each.isbn: each.editions.count() for each in Book.objects.all()}
    assert found == {"0441172717": 2, "0486424499": 2}


def test_the_library_link(site, client):
    import_files("ISBN,Title,Author\n0486424499,Salt & Pepper,Ann Author\n,Emma,Jane Austen")
    Site.objects.update_or_create(
        id=1, defaults={"library_link": "https://example.org/?q={title}/{isbn13}"}
    )
    assert (
        "?q=Salt%20%26%20Pepper/9780486424491"
        in client.get(book("Salt & Pepper").get_absolute_url()).text
    )
    assert "example.org" not in client.get(book("Emma").get_absolute_url()).text


def test_an_undo_brings_back_no_deleted_review_and_imports_still_add_details(site):
    import_files(books_file(*TWINS[:2]))
    reader, (heir, twin) = account("ann"), Book.objects.order_by("id")
    update_rating(reader, heir, score=5)
    update_rating(reader, twin, review="Rash words")
    merge = merge_books(twin, heir)
    update_rating(reader, heir, review="")
    undo_merge(merge)
    assert list(reader.ratings.values_list("review", flat=True)) == ["", ""]
    import_files(f"ISBN,Title,Author,Subjects\n{code(1)},Dune,Frank Herbret,Deserts")
    assert Book.objects.get(id=twin.id).subjects == "Deserts"


DESCRIBED = (
    "ISBN,Title,Author,Year,Subjects,Description\n"
    f"{code(0)},Dune,Frank Herbert,1990,Deserts; Politics,A boy.\n"
    f"{code(1)},Dune,Frank Herbret,1965,politics; Worms,A planet."
)


def merge_in_admin(operator, twin, heir):
    chosen = {"action": "merge", "_selected_action": [twin.id, heir.id], "heir": heir.id}
    return operator.post(BOOKS, chosen, follow=True)


def undo_in_admin(operator):
    chosen = {"action": "undo", "_selected_action": Merge.objects.get().id}
    operator.post("/admin/books/merge/", chosen)


def described():
    return [each | {"revision": 0} for each in Book.objects.order_by("id").values()]


def test_a_merge_keeps_both_descriptions_and_an_undo_puts_both_books_back(operator):
    import_files(DESCRIBED)
    before, (heir, twin) = described(), Book.objects.order_by("id")
    merge_in_admin(operator, twin, heir)
    # The other book's edition is now the most read, and gives its ISBN to the heir.
    import_files(DESCRIBED, ratings_file(*[(reader, 1, 8) for reader in range(3)]))
    assert Book.objects.values_list("subjects", "description").get() == (
        "Deserts; Politics; Worms",
        "A boy.\n\nA planet.",
    )
    undo_in_admin(operator)
    assert described() == before


def test_an_undo_leaves_what_the_staff_have_written_since(operator):
    import_files(DESCRIBED)
    heir, twin = Book.objects.order_by("id")
    merge_in_admin(operator, twin, heir)
    heir.refresh_from_db()
    heir.description = "Better words."
    save_edited_book(heir)
    undo_in_admin(operator)
    heir.refresh_from_db()
    assert (heir.subjects, heir.description) == ("Deserts; Politics", "Better words.")
    assert heir.is_edited


@pytest.mark.parametrize("first", ["collected", "hidden"])
def test_an_undo_shows_no_private_book_through_a_collection(operator, reader, first):
    import_files(books_file(*TWINS[:2]))
    heir, twin = Book.objects.order_by("id")
    shelf = collections.create_collection(reader, "Open", visibility="public")
    steps = {
        "collected": lambda which: collections.put_book(shelf, which),
        "hidden": lambda which: update_rating(reader, which, score=5, is_private=True),
    }
    steps.pop(first)(twin)
    merge_in_admin(operator, twin, heir)
    steps.popitem()[1](heir)
    undo_in_admin(operator)
    assert shelf.items.get().book == reader.ratings.get(is_private=True).book


def test_an_undo_shows_no_words_that_the_reader_has_replaced(operator, reader):
    import_files(books_file(*TWINS[:2]))
    heir, twin = Book.objects.order_by("id")
    update_rating(reader, heir, score=5)
    update_rating(reader, twin, score=5, review="Rash words", note="Lent to Bob")
    merge_in_admin(operator, twin, heir)
    update_rating(reader, heir, review="Calm words")
    undo_in_admin(operator)
    assert set(reader.ratings.values_list("book", "review", "note")) == {
        (heir.id, "Calm words", "Lent to Bob"),
        (twin.id, "", "Lent to Bob"),
    }


def test_a_note_on_the_other_book_leaves_a_wanted_book_on_its_shelf(operator, reader):
    import_files(books_file(*TWINS[:2]))
    heir, twin = Book.objects.order_by("id")
    update_rating(reader, heir, shelf="to-read")
    update_rating(reader, twin, note="Ask Bob")
    merge_in_admin(operator, twin, heir)
    assert Rating.objects.of(reader).values_list("shelf", "note").get() == ("to-read", "Ask Bob")
