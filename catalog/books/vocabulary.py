"""Looking up the words of a subject in vocabulary.toml."""

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from catalog.core.text import words

# "Children" and "Young adults" are topics, where "Children's" and "Young adult" are audiences.
_NOT_PLURALS = ("childrens", "adults", "plays")


def section(name: str) -> dict[str, Any]:
    found: dict[str, Any] = _vocabulary()[name]
    return found


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def _nationalities() -> frozenset[str]:
    return frozenset(_stems(section("ignored")["nationalities"]))


def _stems(text: str) -> list[str]:
    """Without a plural's s, and so alike for "Roman policier" and "Romans policiers"."""
    return [
        word if len(word) <= 3 or word in _NOT_PLURALS else word.removesuffix("s")
        for word in words(text)
    ]


@lru_cache(maxsize=1024)
def term_key(text: str) -> str:
    """The same for "Poetry", "Poetry, American" and "English poetry"."""
    stems = [stem for stem in _stems(text) if stem not in ("and", "et", "und", "y")]
    return " ".join([stem for stem in stems if stem not in _nationalities()] or stems)


class Terms:
    """From lists of terms to their labels. A star at either end of a term stands for anything."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._whole: dict[str, str] = {}
        self._starts: dict[str, str] = {}
        self._ends: dict[str, str] = {}
        for label, terms in lists.items():
            for term in map(str.strip, terms.split(",")):
                key = term_key(term)
                self._whole[key] = label
                if term.endswith("*"):
                    self._starts[key + " " * term.endswith(" *")] = label
                if term.startswith("*"):
                    self._ends[" " * term.startswith("* ") + key] = label
        self._all_starts = tuple(sorted(self._starts, key=len, reverse=True))
        self._all_ends = tuple(sorted(self._ends, key=len, reverse=True))

    def find(self, text: str) -> str | None:
        """The label of the whole term, or else of the longest that fits."""
        key = term_key(text)
        if key in self._whole:
            return self._whole[key]
        if key.startswith(self._all_starts):
            return self._starts[next(filter(key.startswith, self._all_starts))]
        if key.endswith(self._all_ends):
            return self._ends[next(filter(key.endswith, self._all_ends))]
        return None
