"""Random imports, corrections, merges, undos and deletions among a reader's own edits."""

import random
from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError

from catalog.books.models import Book, Merge
from catalog.ratings.models import Rating
from catalog.ratings.writes import update_rating
from catalog.reader_imports.correcting import correct_match
from catalog.workflows.deleting import delete_books
from catalog.workflows.merging import merge_books, undo_merge
from tests.support.data import books_file, code, import_files, table, upload_library

BOOKS = [(f"Title {word}", f"Ann {word}") for word in ("Ash", "Birch", "Cedar", "Elm", "Fir")]
HEADER = ["Title", "Author", "ISBN", "My Rating", "Date Read", "My Review", "Private Notes"]


def texts(ratings):
    joined = (text for pair in ratings.values_list("review", "note") for text in pair)
    return {paragraph for text in joined for paragraph in text.split("\n\n") if paragraph}


@pytest.mark.parametrize("seed", range(34, 40))
def test_no_text_is_lost_and_no_private_text_shows(reader, seed):
    import_files(books_file(*BOOKS))
    reader.visibility = "public"
    reader.save()
    dice, mine, secrets = random.Random(seed), Rating.objects.of(reader), set()

    def write(step, book, _):
        rating = mine.filter(book=book).first() or Rating()
        review = f"{rating.review}\n\nTyped {step}".strip()
        is_private = rating.is_private or dice.random() < 0.4
        update_rating(reader, book, review=review, is_private=is_private)
        if is_private:
            secrets.add(f"Typed {step}")

    def upload(step, *_):
        isbn, day = code(dice.randrange(7)), f"20{dice.randrange(10, 26)}/01/01"
        row = (f"Row {step}", "Zed Zebra", isbn, 3, day, f"Review {step}", f"Note {step}")
        report = str(upload_library(reader, table(HEADER, row)).report)
        assert all(text in texts(mine) or text in report for text in row[-2:])

    def correct(_, book, other):
        if matches := list(reader.matches.order_by("id")):
            correct_match(dice.choice(matches), dice.choice([book, None]))

    def merge(_, book, other):
        merge_books(book, other, by_staff=True)

    def undo(*_):
        if last := Merge.objects.filter(book__is_added=False).last():
            undo_merge(last)

    def delete(_, book, other):
        delete_books(Book.objects.filter(id=book.id))

    for step in range(40):
        books, before = list(Book.objects.order_by("id")), texts(mine)
        action = dice.choices([write, upload, correct, merge, undo, delete], [4, 5, 4, 2, 2, 1])[0]
        with suppress(ValidationError):
            action(step, dice.choice(books), dice.choice(books))
        assert before <= texts(mine), (step, action)
        assert secrets.isdisjoint(texts(mine.public())), (step, action)
