"""What a merge does to the heir's facts and credits, and how an undo takes it back."""

from typing import Any

from rapidfuzz import fuzz

from catalog.books.models import Author, Book, Merge
from catalog.books.writes import StoredCredit, set_credits, stored_credits
from catalog.core.text import words

# Where the two books disagree on one of these, the heir's stands.
_SINGLE = ("pages", "language", "audience", "format", "call_number")
_LISTS = ("description", "subjects", "class_numbers", "other_titles")
_HOLDINGS = ("is_withdrawn", "is_available")
# What an heir can get from the other book: in the merge, or from its editions in a later import.
_INHERITED = (*_SINGLE, *_LISTS, *_HOLDINGS, "year", "series", "volume", "cover_url")
_RECORDED = (*_INHERITED, "isbn", "title", "author_id", "is_edited")
# Imports change these even in a book that the staff have edited.
_KEPT_CURRENT = {"isbn", "cover_url", *_HOLDINGS}
# Out of 100. Two names that agree this far are one person's, misspelt.
_SAME_NAME = 80


def hand_on_details(merge: Merge, by_staff: bool) -> None:
    """The staff's merge keeps both books' facts. An import's fills only what the heir lacks."""
    book, heir = (Book.objects.get(id=each) for each in (merge.book_id, merge.heir_id))
    merge.heir_before = _details(heir)
    if by_staff:
        _join_facts(book, heir)
        # A reader's own title and spelling of a name are not for the catalog.
        if not book.is_added:
            titles = [heir.title, *heir.other_title_list, book.title, *book.other_title_list]
            heir.other_titles = "\n".join(_distinct(titles)[1:])
            _join_credits(book, heir)
        if _details(heir) != merge.heir_before:
            # Otherwise the next import would write one book's facts over them.
            heir.is_edited = True
    if not book.is_added:
        _fill_blanks(book, heir, (*_SINGLE, *_LISTS))
        _join_holdings(book, heir)
    heir.save()
    merge.heir_after = _details(heir)
    merge.save()


def _join_facts(book: Book, heir: Book) -> None:
    if book.description not in heir.description:
        heir.description = f"{heir.description}\n\n{book.description}".strip()
    heir.subjects = _joined(heir.subjects, heir.subject_list, book.subject_list)
    heir.class_numbers = _joined(heir.class_numbers, heir.class_number_list, book.class_number_list)
    _fill_blanks(book, heir, _SINGLE)
    if not book.is_added:
        heir.year = min(filter(None, [heir.year, book.year]), default=None)
        if heir.series in ("", book.series):
            _fill_blanks(book, heir, ("series", "volume"))


def _joined(text: str, own: list[str], others: list[str]) -> str:
    known = {each.casefold() for each in own}
    new = [each for each in others if each.casefold() not in known]
    return "; ".join(own + new) if new else text


def _distinct(titles: list[str]) -> list[str]:
    found: dict[str, str] = {}
    for title in titles:
        found.setdefault(" ".join(words(title)) or title, title)
    return list(found.values())


def _fill_blanks(book: Book, heir: Book, names: tuple[str, ...]) -> None:
    """But for those that the staff have made."""
    for name in set(names).difference(heir.edited_fields.split()):
        setattr(heir, name, getattr(heir, name) or getattr(book, name))


def _join_holdings(book: Book, heir: Book) -> None:
    if book.is_withdrawn:
        return
    if heir.is_withdrawn or heir.is_available is None or book.is_available:
        heir.is_available = book.is_available
    heir.is_withdrawn = False


def _join_credits(book: Book, heir: Book) -> None:
    own, others = stored_credits(heir), stored_credits(book)
    authors = Author.objects.in_bulk([each.author_id for each in own + others])
    names = {pk: " ".join(words(author.name)) for pk, author in authors.items()}

    def is_credited(other: StoredCredit) -> bool:
        name = names[other.author_id]
        return any(fuzz.token_set_ratio(name, names[pk]) >= _SAME_NAME for pk, _ in own)

    if new := [each for each in others if not is_credited(each)]:
        set_credits(heir, own + new)


def put_back_details(merge: Merge) -> None:
    """What has been written since, and does not come from the other book, stays."""
    before, after, heir = merge.heir_before, merge.heir_after, Book.objects.get(id=merge.heir_id)
    if not before:
        return
    now = _details(heir)
    changed = {name for name in after if now[name] != after[name]}
    # An earlier release recorded fewer facts.
    for name in before.keys() & _INHERITED:
        is_the_others = name not in _HOLDINGS and now[name] == getattr(merge.book, name)
        if name not in changed or is_the_others:
            setattr(heir, name, before[name])
    if "is_withdrawn" in changed and heir.is_withdrawn:
        # The two were withdrawn as one.
        Book.objects.filter(id=merge.book_id).update(is_withdrawn=True)
    if "other_titles" in changed:
        brought = set(after["other_titles"].splitlines()) - set(before["other_titles"].splitlines())
        heir.other_titles = "\n".join(each for each in heir.other_title_list if each not in brought)
    if "credits" in before:
        joined = [each for each in after["credits"] if each not in before["credits"]]
        set_credits(heir, [StoredCredit(*each) for each in now["credits"] if each not in joined])
    if merge.book.editions.filter(code=heir.isbn).exists():
        heir.isbn, heir.cover_url = before["isbn"], before["cover_url"]
    if changed <= _KEPT_CURRENT:
        heir.is_edited = before["is_edited"]
    heir.save()


def _details(book: Book) -> dict[str, Any]:
    """As JSON gives them back."""
    credits = list(map(list, stored_credits(book)))
    return {name: getattr(book, name) for name in _RECORDED} | {"credits": credits}
