"""Keeping children's and adults' books apart. Books for teenagers go with either."""

import numpy as np

from recommender.engine.arrays import Bools, Ints
from recommender.engine.facts import Facts

UNKNOWN, CHILDREN, TEENS, ADULTS = range(4)
NUMBERS = {"": UNKNOWN, "children": CHILDREN, "teens": TEENS, "adults": ADULTS}


def infer_audiences(facts: Facts, authors: Ints) -> Ints:
    """Where the catalog states none, that of most of the author's books.

    Catalogs mark books for the young and seldom the rest, so unmarked subjects speak for adults.
    """
    stated = np.array([NUMBERS[each] for each in facts.audiences] or [UNKNOWN] * len(authors), int)
    has_subjects = np.array([bool(each) for each in facts.subjects], bool)
    apparent = np.where((stated == UNKNOWN) & has_subjects, ADULTS, stated)
    counts = np.zeros((authors.max(initial=0) + 1, len(NUMBERS)), np.int32)
    np.add.at(counts, (authors, apparent), apparent != UNKNOWN)
    has_majority = 2 * counts.max(axis=1) > counts.sum(axis=1)
    is_inferred = (stated == UNKNOWN) & has_majority[authors]
    return np.where(is_inferred, counts.argmax(axis=1)[authors], apparent).astype(np.int8)


def are_apart(audiences: Ints, own: Ints) -> Bools:
    """For each of `audiences`, whether it is kept from somebody whose books are for `own`."""
    has_childrens, has_adults = CHILDREN in own, ADULTS in own
    if has_childrens == has_adults:
        return np.zeros(len(audiences), bool)
    return np.asarray(audiences == (ADULTS if has_childrens else CHILDREN))
