"""What the search index holds for a book."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import tantivy
from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Coalesce

from catalog.books.models import Book, Contribution, Edition
from catalog.books.titles import ARTICLES
from catalog.core.scripts import (
    elided_words,
    has_other_script,
    search_words,
    unspaced_runs,
    without_prefixes,
)


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", fast=True, indexed=True)
    builder.add_integer_field("readers", fast=True)
    builder.add_integer_field("is_added", fast=True)
    builder.add_integer_field("is_withdrawn", indexed=True)
    # Text is folded before it gets here, in the same way as queries.
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("other_words", tokenizer_name="whitespace", index_option="basic")
    # Scripts without spaces, a character at a time, so that a phrase finds any stretch of them.
    builder.add_text_field("letters", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("other_letters", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("title", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("author", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("names", tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def phrase(parts: list[str]) -> str:
    """A whole title or name as one term."""
    return "".join(parts[1:] if len(parts) > 1 and parts[0] in ARTICLES else parts)


def documents(books: QuerySet[Book], readers: Mapping[int, int]) -> Iterator[tantivy.Document]:
    editions = Edition.objects.filter(book__in=books).exclude(title=F("book__title"))
    printed_titles = _by_book(editions.values_list("book", "title"))
    credits = Contribution.objects.filter(book__in=books).order_by()
    contributors = _by_book(credits.values_list("book", "author__name"))
    read_name = cache(_read_name)
    rows = books.values_list(
        "id",
        "title",
        Coalesce("author__name", "added_author", output_field=TextField()),
        "series",
        "subjects",
        "other_titles",
        "is_added",
        "is_withdrawn",
    )
    for book_id, title, author, series, subjects, other_titles, is_added, is_withdrawn in rows:
        document = tantivy.Document()
        document.add_integer("id", book_id)
        document.add_integer("readers", readers.get(book_id, 0))
        document.add_integer("is_added", is_added)
        document.add_integer("is_withdrawn", is_withdrawn)
        title_words, name = search_words(title), read_name(author)
        _add_words(document, "words", "letters", title, title_words)
        _add_words(document, "words", "letters", author, name.words)
        _add_title(document, title, title_words)
        # "Harry Potter" means the series before it means "Harry Potter: Film Wizardry".
        document.add_text("names", phrase(title_words))
        if series:
            document.add_text("names", phrase(search_words(series)))
        document.add_text("author", name.phrase)
        for other in other_titles.splitlines():
            _add_title(document, other, search_words(other))
        for person in contributors.get(book_id, ()):
            _add_words(document, "other_words", "other_letters", person, read_name(person).words)
            document.add_text("author", read_name(person).phrase)
        for text in (series, subjects, other_titles, *printed_titles.get(book_id, ())):
            if text:
                _add_words(document, "other_words", "other_letters", text, search_words(text))
        yield document


class _Name(NamedTuple):
    # With its initials run together as one more.
    words: list[str]
    phrase: str


def _read_name(name: str) -> _Name:
    parts = search_words(name)
    initials = "".join(part for part in parts if len(part) == 1 and not has_other_script(part))
    return _Name([*parts, initials], phrase(parts))


def _by_book(rows: Iterable[tuple[int, str]]) -> dict[int, list[str]]:
    texts = defaultdict(list)
    for book_id, text in rows:
        texts[book_id].append(text)
    return texts


def _add_words(
    document: tantivy.Document, words_field: str, letters_field: str, text: str, parts: list[str]
) -> None:
    inner = elided_words(text)
    if has_other_script(text):
        inner += [bare for part in parts for bare in without_prefixes(part)]
        for run in unspaced_runs(parts):
            document.add_text(letters_field, " ".join(run))
    document.add_text(words_field, " ".join([*parts, *inner]))


def _add_title(document: tantivy.Document, title: str, parts: list[str]) -> None:
    """As a whole, without its subtitle. "L'Étranger" is also "Étranger"."""
    main = search_words(title.partition(":")[0]) if ":" in title else parts
    document.add_text("title", phrase(main))
    if title.startswith(("L'", "L’")):
        document.add_text("title", phrase(main)[1:])


def write_index(index: tantivy.Index, books: Iterator[tantivy.Document]) -> None:
    writer = index.writer(heap_size=100_000_000, num_threads=1)
    for document in books:
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
