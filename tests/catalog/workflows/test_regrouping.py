"""Sites whose books were grouped, and whose authors were named, by older rules."""

import io

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from catalog.books.matching import Citation
from catalog.books.models import Author, Book, Distinction, Edition
from catalog.ratings.writes import rate
from catalog.workflows import duplicates
from catalog.workflows.adding import add_book
from catalog.workflows.merging import merge_books
from tests.support.data import book, books_file, code, import_files, ratings_file


def regroup(*arguments):
    output = io.StringIO()
    call_command("regroup", *map(str, arguments), stdout=output)
    return output.getvalue()


def catalog():
    return sorted((each.title, each.author_name) for each in Book.objects.for_lists())


def test_a_wrongly_merged_book_is_split_with_its_ratings(reader):
    titles = ["Iron Rivers", "Iron Rivers: The Finale", "Iron Rivers: the Finale"]
    books = books_file(*((title, "Nora Quill") for title in titles))
    ratings = ratings_file((1, 0, 4), (1, 1, 10), (2, 2, 9))
    import_files(books)
    first = book("Iron Rivers")
    Edition.objects.update(book=first)
    Book.objects.exclude(id=first.id).delete()
    import_files(ratings)
    rate(reader, first, 6)

    assert f"Split {first.id}: Iron Rivers | Iron Rivers: The Finale" in regroup()
    assert Book.objects.count() == 1
    regroup("--apply")
    import_files(books, ratings)
    scores = {
        each.title: sorted(each.ratings.filter(is_vote=True).values_list("score", flat=True))
        for each in Book.objects.all()
    }
    assert scores == {"Iron Rivers": [4, 6], "Iron Rivers: The Finale": [9, 10]}
    assert regroup().startswith("0 to split and 0 to merge.")


def test_split_books_are_merged_and_the_operators_decisions_stand(site):
    titles = ["Salt", "Salt 2", "Tide", "Tide 2", "Reef", "Reef 2", "Quay", "Quay: The Finale"]
    import_files(books_file(*((title, "Nora Quill") for title in titles)))
    for at in (1, 3, 5):
        Edition.objects.filter(code=code(at)).update(title=f"{titles[at - 1]} / by Nora Quill.")
    Distinction.objects.create(book=book("Tide"), other=book("Tide 2"))
    merge_books(book("Quay: The Finale"), book("Quay"))

    with pytest.raises(CommandError, match="not among"):
        regroup("--apply", book("Tide").id)
    regroup("--apply", book("Salt").id)
    assert Book.objects.filter(title="Reef 2").exists()
    regroup("--apply")
    assert [title for title, _ in catalog()] == ["Quay", "Reef", "Salt", "Tide", "Tide 2"]


def test_the_upgrade_gives_authors_todays_keys(reader):
    # For each book: its author in the file, and the name and key that were stored for it.
    stored = {
        "Salt": ("Quill, Nora", "Nora Quill", "nora quill"),
        "Tide": ("Quill, Nora 1978-....", "Nora 1978-.... Quill", "nora 1978 quill"),
        "Reef": ("Ruiz Ortega, Ana María", "Ruiz Ortega", "ruiz ortega"),
        "Quay": ("Ruiz Ortega, Juan José", "Ruiz Ortega", "ruiz ortega"),
        "Cove": ("Marsh, Ivo 1950-", "Ivo P. Marsh", "ivo 1950 marsh"),
    }
    file = books_file(*((title, author) for title, (author, _, _) in stored.items()))
    import_files(file)
    own, _ = add_book(reader, Citation("Stripes / by Zed Zebra", "Zed Zebra"))
    Book.objects.update(author=None, exact_key=None)
    Author.objects.all().delete()
    for title, (_, name, key) in stored.items():
        author, _ = Author.objects.get_or_create(name=name, key=key)
        Book.objects.filter(title=title).update(author=author)
    page = book("Cove").author_id

    MigrationExecutor(connection).migrate([("books", "0009_listings")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    upgraded = catalog()
    import_files(file)

    assert upgraded == catalog()
    assert upgraded == [
        ("Cove", "Ivo P. Marsh"),
        ("Quay", "Juan José Ruiz Ortega"),
        ("Reef", "Ana María Ruiz Ortega"),
        ("Salt", "Nora Quill"),
        ("Stripes", "Zed Zebra"),
        ("Tide", "Nora Quill"),
    ]
    assert (Author.objects.count(), book("Cove").author_id) == (4, page)
    assert book("Stripes").exact_key == own.exact_key


def test_what_is_kept_apart_in_doubt_is_a_likely_duplicate(site):
    series = [(f"Bat: {name}", "Ivo Marsh") for name in ("Hush", "Dawn", "Ash", "Fog")]
    doubtful = [("Rivers", "Nora Quill"), ("Rivers: The Finale", "Nora Quill")]
    import_files(books_file(*series, *doubtful, ("Atlas", ""), ("Atlas", "Ada Fenn")))
    pairs = duplicates.run_search(None, lambda *_: None)["pairs"]
    assert sorted((Book.objects.get(id=pair.book).title, pair.why) for pair in pairs) == [
        ("Atlas", duplicates.NO_AUTHOR),
        ("Rivers", duplicates.SUBTITLE),
    ]
