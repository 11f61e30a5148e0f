"""What a merge does to the heir's description and subjects, and how an undo takes it back."""

from typing import Any

from catalog.books.models import Book, Merge

# What an heir can get from the other book: in the merge, or from its editions in a later import.
_INHERITED = ("description", "subjects", "year", "series", "volume", "cover_url")
_RECORDED = (*_INHERITED, "isbn", "title", "author_id", "is_edited")


def hand_on_details(merge: Merge, by_staff: bool) -> None:
    """The staff's merge keeps both books' texts. An import's fills only what the heir lacks."""
    book, heir = (Book.objects.get(id=each) for each in (merge.book_id, merge.heir_id))
    merge.heir_before = _details(heir)
    if by_staff:
        if book.description not in heir.description:
            heir.description = f"{heir.description}\n\n{book.description}".strip()
        known = {subject.casefold() for subject in heir.subject_list}
        if new := [subject for subject in book.subject_list if subject.casefold() not in known]:
            heir.subjects = "; ".join(heir.subject_list + new)
        if _details(heir) != merge.heir_before:
            # Otherwise the next import would write one book's texts over them.
            heir.is_edited = True
    elif not book.is_added:
        heir.description = heir.description or book.description
        heir.subjects = heir.subjects or book.subjects
    heir.save(update_fields=["description", "subjects", "is_edited"])
    merge.heir_after = _details(heir)
    merge.save()


def put_back_details(merge: Merge) -> None:
    """What has been written since, and does not come from the other book, stays."""
    before, after, heir = merge.heir_before, merge.heir_after, Book.objects.get(id=merge.heir_id)
    if not before:
        return
    changed = {name for name, value in _details(heir).items() if value != after[name]}
    for name in _INHERITED:
        if name not in changed or getattr(heir, name) == getattr(merge.book, name):
            setattr(heir, name, before[name])
    if merge.book.editions.filter(code=heir.isbn).exists():
        heir.isbn, heir.cover_url = before["isbn"], before["cover_url"]
    # Imports change these two even in a book that the staff have edited.
    if changed <= {"isbn", "cover_url"}:
        heir.is_edited = before["is_edited"]
    heir.save()


def _details(book: Book) -> dict[str, Any]:
    return {name: getattr(book, name) for name in _RECORDED}
