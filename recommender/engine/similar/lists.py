"""Books like this: one list from a book's readers and from what the catalog says of it."""

from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Floats, Ints
from recommender.engine.audiences import are_apart
from recommender.engine.borrowed import Borrowed
from recommender.engine.facts import CONTENT_FIELDS
from recommender.engine.similar import text_matches
from recommender.engine.similar.by_readers import ReadAlikes, neighbours_by_readers
from recommender.engine.similar.text_matches import AUTHOR, SERIES, SUBJECTS, WEAKEST, Matches

BASES = (*CONTENT_FIELDS, "readers", "similar-author", "background", "background-author")
READERS, SIMILAR_AUTHOR = BASES.index("readers"), BASES.index("similar-author")
# A likeness by readers of this much counts as a match of one half by content.
HALF_LIKENESS = 0.01
# Much-read books give way a little, or the same few would be in every list.
FAME_POWER = 0.2
# What is left of a boxed set's score, or a later volume's: neither is where to meet an author.
NO_START = 0.7
# What is left of the likeness of a book that only its author links, if it is in another language.
OTHER_LANGUAGE = 0.25
# Subjects that so many books match as well, such as "Novels", are broad. A narrow match stands
# out from those by this factor.
BROAD_COUNT, BROAD_MARGIN = 40, 1.15
# A match by subjects must be half as good as the best, which counts for at most this.
BEST_COUNTS = 0.7


class Alike(NamedTuple):
    """The best first."""

    books: Ints
    # From 0 to 1.
    scores: Floats
    # What each chiefly rests on, as a position in BASES.
    bases: Ints


def books_like(arrays: Arrays, book: int) -> Alike:
    read = neighbours_by_readers(arrays, book)
    areas, area = arrays["language_areas"][read.books], arrays["language_areas"][book]
    is_foreign = (areas != area) & (areas > 0) & (area > 0) & ~read.share_readers
    read = read._replace(likeness=read.likeness * np.where(is_foreign, OTHER_LANGUAGE, 1))
    books = np.union1d(read.books, text_matches.neighbours_by_content(arrays, book).books)
    if borrowed := Borrowed.among(arrays):
        content = _with_background(arrays, borrowed, book, books)
    else:
        content = text_matches.match_content(arrays, book, books)
    return combine(arrays, read, content, arrays["audiences"][book])


def _with_background(arrays: Arrays, borrowed: Borrowed, book: int, books: Ints) -> Matches:
    """The matches by content of these books, and of those that the background adds."""
    lent, strengths = borrowed.matches(book)
    content = text_matches.match_content(arrays, book, np.union1d(books, lent))
    by_background = np.zeros(len(content.books))
    by_background[np.searchsorted(content.books, lent)] = strengths
    is_named = (content.strengths >= WEAKEST) & np.isin(content.bases, (AUTHOR, SERIES))
    basis = BASES.index("background" if borrowed.is_matched[book] else "background-author")
    return Matches(
        content.books,
        1 - (1 - content.strengths.clip(max=1)) * (1 - by_background),
        np.where((by_background > 0) & ~is_named, basis, content.bases),
    )


def combine(arrays: Arrays, read: ReadAlikes, content: Matches, audience: int) -> Alike:
    """`content` has its books in ascending order, and all those of `read` among them."""
    books, at = content.books, np.searchsorted(content.books, read.books)
    likeness = np.zeros(len(books))
    likeness[at] = read.likeness / (1 + arrays["readers"][read.books]) ** FAME_POWER
    scores = 1 - (1 - likeness / (likeness + HALF_LIKENESS)) * (1 - content.strengths.clip(max=1))
    is_match = content.strengths >= WEAKEST
    bases = np.where(is_match, content.bases, SIMILAR_AUTHOR)
    bases[at[read.share_readers]] = READERS

    is_kept = ~are_apart(arrays["audiences"][books], np.array([audience]))
    is_kept &= ~arrays["is_disliked"][books]
    # Where the catalog tells what books are about, a faint link by readers is not enough.
    is_kept &= (scores >= WEAKEST) | ((likeness > 0) & ~arrays["is_mostly_described"])
    is_kept[is_kept] = ~_are_needless(scores[is_kept], bases[is_kept] == SUBJECTS)

    is_later = (arrays["volumes"][books] > 1) & ~(is_match & (content.bases == SERIES))
    scores *= np.where(is_later | arrays["is_bundle"][books], NO_START, 1)
    # Of two that are equally alike, the better known is the better offer.
    order = np.lexsort((-arrays["readers"][books], -scores))
    order = order[is_kept[order]]
    return Alike(books[order], scores[order], bases[order])


def _are_needless(scores: Floats, by_subjects: Bools) -> Bools:
    """Matches by subjects that are broad, or not half as good as the best, if there are better."""
    ranked = np.sort(scores[by_subjects])[::-1]
    least = min(float(ranked.max(initial=0)), BEST_COUNTS) / 2
    # One narrow match would leave too short a list.
    if len(ranked) > BROAD_COUNT and ranked[1] > BROAD_MARGIN * ranked[BROAD_COUNT]:
        least = max(least, BROAD_MARGIN * ranked[BROAD_COUNT])
    return np.asarray(by_subjects & (scores < least))
