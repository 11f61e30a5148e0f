"""Books like this one: by their readers, and where those are too few, by what they are."""

from collections import Counter
from itertools import compress

import numpy as np

from catalog.books.models import Book
from catalog.books.queries import ids_by
from catalog.books.titles import title_key
from recommender.engine.arrays import Bools, Floats, Ints, SparseRows, rank_within
from recommender.engine.facts import CONTENT_FIELDS
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offered, Offers, RankedBooks
from recommender.serving.popular import popular_books
from recommender.serving.recommendations import Recommendation
from recommender.serving.twins import are_twins

MOST_PER_AUTHOR = 3
LONGEST = 60
# For books that have been deleted, or turn out to be the same work.
SPARE = 6
WEAKEST_CONTENT_MATCH = 0.08
CONTENT_REASONS = {
    "author": "By the same author",
    "series": "In the same series",
    "title": "Has a similar title",
    "subjects": "On the same subjects",
    "description": "Has a similar description",
}
READERS_REASON = "Read by the same readers"


def similar_books(
    build: CurrentBuild, offers: Offers, book: Book, count: int, start: int = 0
) -> Offered:
    # One more, to tell whether there is a next page.
    length = min(start + count + 1, LONGEST)
    number = int(build.numbers([book.id])[0])
    recommendations = _from_build(build, offers, book, number, length) if number >= 0 else []
    if not recommendations:
        ids = _others_by_author(build, book)
        by_author = Book.objects.in_order(ids[: offers.reach(ids, MOST_PER_AUTHOR)])
        recommendations = [
            Recommendation(other, 0, CONTENT_REASONS["author"], "author") for other in by_author
        ]
    if not recommendations:
        popular = popular_books(build, "top")
        first = popular[: offers.reach(popular.book_ids.tolist(), length + SPARE)]
        others = _others(build, book, [each.book.id for each in first])
        recommendations = [
            each._replace(score=0, reason=f"Nothing like it is known yet. {each.reason}")
            for each in first
            if each.book.id in others
        ]
    recommendations = _varied(offers, book, recommendations)
    end = offers.reach([each.book.id for each in recommendations], LONGEST)
    return offers.page(RankedBooks.of(recommendations[:end]), count, start)


def more_by_author(build: CurrentBuild, offers: Offers, book: Book, count: int) -> list[Book]:
    return Book.objects.in_order(offers.among(_others_by_author(build, book))[:count])


def _others_by_author(build: CurrentBuild, book: Book) -> list[int]:
    if book.author_id is None:
        return []
    return build.most_read_first(_others(build, book, ids_by(book.author_id)))


def _others(build: CurrentBuild, book: Book, book_ids: list[int]) -> list[int]:
    return list(compress(book_ids, _may_follow(build, book, np.array(book_ids, np.int64))))


def _may_follow(build: CurrentBuild, book: Book, book_ids: Ints) -> Bools:
    """For each, whether it is another work than this book, and is not withdrawn."""
    is_same = (book_ids == book.id) | are_twins(build, book_ids, np.array([book.id]))
    return np.asarray(~is_same & ~build.are_withdrawn(book_ids))


def _from_build(
    build: CurrentBuild, offers: Offers, book: Book, number: int, count: int
) -> list[Recommendation]:
    """Enough to offer `count`, with the dismissed books that lie among them."""
    wanted = count + SPARE
    measure = "chosen" if "chosen.indptr" in build.arrays else "cosine"
    read_alike, scores = SparseRows.load(build.arrays, measure).row(number)
    is_other = _may_follow(build, book, build.arrays["book_ids"][read_alike])
    read_alike, scores = read_alike[is_other], scores[is_other]
    order = np.lexsort((read_alike, -scores))
    numbers, scores = read_alike[order], scores[order]
    allowed = offers.among(build.ids(numbers[_within_author_limit(build, offers, numbers)]))
    if len(allowed) < wanted:
        alike, matches = _by_content(build, number)
        fresh = ~np.isin(alike, read_alike)
        fresh &= _may_follow(build, book, build.arrays["book_ids"][alike])
        numbers = np.concatenate([numbers, alike[fresh]])
        # Scaled so that scores descend through the whole list.
        scores = np.concatenate([scores, matches[fresh] * scores.min(initial=1)])
    chosen = np.flatnonzero(_within_author_limit(build, offers, numbers))
    chosen = chosen[: offers.reach(build.ids(numbers[chosen]), wanted)]
    at = dict(zip(build.ids(numbers[chosen]), chosen.tolist(), strict=True))
    recommendations = []
    for other in Book.objects.in_order(list(at)):
        place = at[other.id]
        basis = "readers" if place < len(read_alike) else _basis(build, number, numbers[place])
        reason = CONTENT_REASONS.get(basis, READERS_REASON)
        recommendations.append(Recommendation(other, float(scores[place]), reason, basis))
    return recommendations


def _within_author_limit(build: CurrentBuild, offers: Offers, numbers: Ints) -> Bools:
    """A dismissed book takes none of its author's places."""
    is_allowed = offers.allows_each(build.arrays["book_ids"][numbers])
    authors = np.where(is_allowed, build.arrays["authors"][numbers], -1)
    return np.asarray((authors < 0) | (rank_within(authors) < MOST_PER_AUTHOR))


def _by_content(build: CurrentBuild, number: int) -> tuple[Ints, Floats]:
    terms, weights = SparseRows.load(build.arrays, "terms_of_book").row(number)
    others, matches = SparseRows.load(build.arrays, "books_of_term").weighted_sum(terms, weights)
    keep = (matches >= WEAKEST_CONTENT_MATCH) & (others != number)
    others, matches = others[keep], matches[keep]
    # Of two books that match alike, the better known is the better offer.
    popularity = np.log(3 + build.arrays["readers"][others])
    scores = matches * popularity / popularity.max(initial=1)
    order = np.argsort(-scores, kind="stable")
    return others[order], scores[order]


def _basis(build: CurrentBuild, number: int, other: int) -> str:
    vectors = SparseRows.load(build.arrays, "terms_of_book")
    ours, theirs = (dict(zip(*vectors.row(each), strict=True)) for each in (number, other))
    shared = [term for term in ours if term in theirs]
    fields = np.searchsorted(build.arrays["field_starts"], shared, side="right") - 1
    weights = [ours[term] * theirs[term] for term in shared]
    shares = dict(
        zip(CONTENT_FIELDS, np.bincount(fields, weights, len(CONTENT_FIELDS)), strict=True)
    )
    named = (basis for basis in ("series", "author") if shares[basis])
    return next(named, max(shares, key=lambda basis: shares[basis]))


def _varied(
    offers: Offers, book: Book, recommendations: list[Recommendation]
) -> list[Recommendation]:
    """Without the book itself, or a namesake: it may be an edition under a misspelt author."""
    titles = {title_key(book.title)}
    authors: Counter[int | None] = Counter()
    kept = []
    for each in recommendations:
        title = title_key(each.book.title)
        author = each.book.author_id if offers.allows(each.book.id) else None
        if title not in titles and (author is None or authors[author] < MOST_PER_AUTHOR):
            titles.add(title)
            authors[author] += 1
            kept.append(each)
    return kept
