"""The indexed numbers by which a book outside the catalog is found from its title and author.

They are stored. A change to how titles or names are read needs a migration that sets them again.
"""

from hashlib import blake2b
from typing import NamedTuple

from catalog.books.names import parse_name
from catalog.books.titles import parse_title, title_key


class Keys(NamedTuple):
    # Tells the volumes of a series apart.
    exact_key: int
    # Shared by all that the rule for merging editions would compare.
    title_key: int
    # The `title_key` that its subtitle would have as a title.
    subtitle_key: int | None


def keys_of(title: str, author: str) -> Keys:
    parts, name = parse_title(title, author), parse_name(author)
    subtitle = title_key(parts.subtitle)
    return Keys(
        _digest(name.key, parts.key, subtitle, parts.number),
        _digest(name.family, parts.key),
        _digest(name.family, subtitle) if subtitle else None,
    )


def _digest(*parts: str) -> int:
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest(), signed=True)
