"""What the search index holds for a book."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import tantivy
from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Coalesce

from catalog.books.models import Book, Edition
from catalog.books.titles import ARTICLES
from catalog.core.text import words


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", fast=True, indexed=True)
    builder.add_integer_field("readers", fast=True)
    builder.add_integer_field("is_added", fast=True)
    # Text is folded before it gets here, in the same way as queries.
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("other_words", tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("title", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("author", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("names", tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def phrase(parts: list[str]) -> str:
    """A whole title or name as one term."""
    return "".join(parts[1:] if len(parts) > 1 and parts[0] in ARTICLES else parts)


def documents(books: QuerySet[Book], readers: Mapping[int, int]) -> Iterator[tantivy.Document]:
    other_titles = defaultdict(list)
    editions = Edition.objects.filter(book__in=books)
    for book_id, title in editions.exclude(title=F("book__title")).values_list("book", "title"):
        other_titles[book_id].append(title)
    authors: dict[str | None, tuple[str, str]] = {}
    rows = books.values_list(
        "id",
        "title",
        Coalesce("author__name", "added_author", output_field=TextField()),
        "series",
        "subjects",
        "is_added",
    )
    for book_id, title, author, series, subjects, is_added in rows:
        if author not in authors:
            parts = words(author or "")
            initials = "".join(part for part in parts if len(part) == 1)
            authors[author] = " ".join([*parts, initials]), phrase(parts)
        title_words = words(title)
        document = tantivy.Document()
        document.add_integer("id", book_id)
        document.add_integer("readers", readers.get(book_id, 0))
        document.add_integer("is_added", is_added)
        document.add_text("words", " ".join([*title_words, authors[author][0]]))
        main_words = words(title.partition(":")[0]) if ":" in title else title_words
        document.add_text("title", phrase(main_words))
        # "Harry Potter" means the series before it means "Harry Potter: Film Wizardry".
        document.add_text("names", phrase(title_words))
        if series:
            document.add_text("names", phrase(words(series)))
        document.add_text("author", authors[author][1])
        if series or subjects or book_id in other_titles:
            others = " ".join([series, subjects, *other_titles.get(book_id, ())])
            document.add_text("other_words", " ".join(words(others)))
        yield document


def write_index(index: tantivy.Index, books: Iterator[tantivy.Document]) -> None:
    writer = index.writer(heap_size=100_000_000, num_threads=1)
    for document in books:
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
