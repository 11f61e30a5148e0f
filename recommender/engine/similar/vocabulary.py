"""The terms that a build knows, kept so that a book which it lacks can be put in them."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Floats, Ints


class Vocabulary(NamedTuple):
    """For each column of a matrix of terms: the term's checksum, and its weight by rarity."""

    checksums: Ints = np.zeros(0, np.uint32)
    rarities: Floats = np.zeros(0, np.float16)

    @classmethod
    def of(cls, terms: Iterable[str], rarities: Floats) -> Vocabulary:
        return cls(_checksums(terms), rarities.astype(np.float16))

    @classmethod
    def load(cls, arrays: Arrays, name: str) -> Vocabulary:
        return cls(*(arrays[f"{name}.{part}"] for part in cls._fields))

    def named(self, name: str) -> Arrays:
        return {f"{name}.{part}": array for part, array in self._asdict().items()}

    def find(self, terms: Iterable[str]) -> tuple[Ints, Floats]:
        """The columns and weights of those that it knows."""
        columns = np.flatnonzero(np.isin(self.checksums, _checksums(terms)))
        return columns, self.rarities[columns].astype(np.float64)


def _checksums(terms: Iterable[str]) -> Ints:
    return np.array([zlib.crc32(term.encode()) for term in terms], np.uint32)
