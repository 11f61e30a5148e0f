"""Finding the authors of a shop's books, which have no column for one.

"Death by Chocolate Cake" names no author, and Alfred Knopf wrote nothing. So a title or a vendor
is believed only where the shop's other books show that this is its habit.
"""

import re
from collections.abc import Sequence

from catalog.books.given_names import is_given_name
from catalog.core.text import words

_COMPANY = re.compile(
    r"\b(books?|book(shop|store|sellers)|press|publish\w+|publications|editions?|editorial|verlag"
    r"|house|group|media|library|store|shop|university|classics|comics|sons|co|company|inc|ltd"
    r"|llc|gmbh)\b"
)
_BINDING = re.compile(
    r"(?i) ?(?:[(\[]|[-–] )((?:trade |mass market )?paperback|hardback|hardcover|e-?book"
    r"|audiobook)[)\]]?$"
)
_BYLINE = re.compile(r"(?im)^(?:(?:written )?by:? |authors?(?:\(s\))?: ?)(.{3,200})$")
_BETWEEN_NAMES = re.compile(r", | and | & |; ")
_LONGEST_TITLE = 1000


def fill_in(books: Sequence[tuple[dict[str, str], str]]) -> None:
    """Each book is its facts, which are changed, and its vendor."""
    for facts, _ in books:
        if binding := _BINDING.search(facts["title"][:_LONGEST_TITLE]):
            facts["title"] = facts["title"][: binding.start()]
            facts["format"] = facts.get("format") or binding[1]
    lacking = [(facts, vendor) for facts, vendor in books if not facts.get("author")]
    bylines = [_byline(facts["title"]) for facts, _ in lacking]
    titles_have_authors = 2 * sum(map(bool, bylines)) > len(lacking)
    vendors = {vendor for _, vendor in books if vendor}
    vendors_are_authors = 2 * len(lacking) > len(books) and _are_people(vendors)

    for facts, vendor in books:
        author, byline = facts.get("author", ""), _byline(facts["title"])
        is_confirmed = words(byline) in (words(author), words(vendor))
        if byline and (is_confirmed or (not author and titles_have_authors)):
            facts["title"] = facts["title"].rpartition(" by ")[0].rstrip(" ,-–")
            author = author or byline
        author = author or byline_in(facts.get("description", ""))
        if not author and vendors_are_authors and not _is_company(vendor):
            author = vendor
        facts["author"] = author
        # A shop that names no vendors is itself the vendor of everything.
        is_shop = len(vendors) == 1 or re.search(r"(?i)(shop|store)\b", vendor)
        if not is_shop and words(vendor) != words(author):
            facts["publisher"] = facts.get("publisher") or vendor


def _byline(title: str) -> str:
    before, _, names = title[:_LONGEST_TITLE].rpartition(" by ")
    return names if before and _are_names(names) else ""


def byline_in(description: str) -> str:
    """From a line of its own, such as "By Nora Quill"."""
    return next((names for names in _BYLINE.findall(description) if _are_names(names)), "")


def _are_names(text: str) -> bool:
    names = [name.split() for name in _BETWEEN_NAMES.split(text)]
    return not _is_company(text) and all(
        2 <= len(name) <= 5 and name[0][0].isupper() and name[-1][0].isupper() for name in names
    )


def _is_company(text: str) -> bool:
    return bool(_COMPANY.search(" ".join(words(text))))


def _are_people(vendors: set[str]) -> bool:
    # "Quill, Nora" is turned round.
    names = [" ".join(reversed(vendor.split(", ", 1))) for vendor in vendors]
    people = [name for name in names if _are_names(name)]
    known = [name for name in people if is_given_name(name.split()[0])]
    return 2 * len(people) > len(names) and 4 * len(known) >= len(people)
