"""Finding authors by name, for the staff."""

from catalog.books.models import Author
from catalog.core.scripts import search_text, search_words
from catalog.search.books import MAX_QUERY, MAX_RESULTS


def search_authors(text: str) -> list[int]:
    """The ids of those whose names hold its every word. It reads all the names."""
    parts = search_words(text[:MAX_QUERY])
    names = Author.objects.order_by("id").values_list("id", "name").iterator() if parts else ()
    folded = ((pk, search_text(name)) for pk, name in names)
    return [pk for pk, name in folded if all(part in name for part in parts)][:MAX_RESULTS]
