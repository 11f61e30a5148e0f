"""Books like this one: the build's list, as one viewer may be offered it today."""

from collections import Counter
from itertools import compress

import numpy as np

from catalog.books.models import Book
from catalog.books.queries import ids_by
from catalog.books.titles import title_key
from recommender.engine.arrays import Bools, Ints, rank_within
from recommender.engine.similar.lists import BASES, Alike, books_like
from recommender.serving.current import CurrentBuild
from recommender.serving.new_books import like_new_book
from recommender.serving.offers import Offered, Offers, RankedBooks
from recommender.serving.popular import popular_books
from recommender.serving.recommendations import Recommendation
from recommender.serving.twins import are_twins

MOST_PER_AUTHOR = 3
LONGEST = 60
# For books that have been deleted, or turn out to be the same work.
SPARE = 6
REASONS = {
    "readers": "Read by the same readers",
    "similar-author": "The two authors have the same readers",
    "background": "Alike according to {background}",
    "background-author": "Like this author’s other books, according to {background}",
    "author": "By the same author",
    "series": "In the same series",
    "subjects": "On the same subjects",
    "description": "Has a similar description",
}


def similar_books(
    build: CurrentBuild, offers: Offers, book: Book, count: int, start: int = 0
) -> Offered:
    # One more, to tell whether there is a next page.
    length = min(start + count + 1, LONGEST)
    number = int(build.numbers([book.id])[0])
    recommendations = []
    if build.arrays:
        alike = books_like(build.arrays, number) if number >= 0 else like_new_book(build, book)
        recommendations = _recommendations(build, offers, book, alike, length)
    if not recommendations:
        ids = _others_by_author(build, book)
        by_author = Book.objects.in_order(ids[: offers.reach(ids, MOST_PER_AUTHOR)])
        recommendations = [
            Recommendation(other, 0, REASONS["author"], "author") for other in by_author
        ]
    if not recommendations and not build.arrays:
        # Nothing can be known until the first stage ends, so this list falls back as all do.
        recommendations = popular_instead(build, offers, book, length)
    recommendations = _varied(offers, book, recommendations)
    end = offers.reach([each.book.id for each in recommendations], LONGEST)
    return offers.page(RankedBooks.of(recommendations[:end]), count, start)


def popular_instead(
    build: CurrentBuild, offers: Offers, book: Book, count: int
) -> list[Recommendation]:
    """For a book's page to offer under another heading, when nothing is like the book."""
    popular = popular_books(build, "top")
    first = popular[: offers.reach(popular.book_ids.tolist(), count + SPARE)]
    others = _others(build, book, [each.book.id for each in first])
    recommendations = [
        each._replace(score=0, reason=f"Nothing like it is known yet. {each.reason}")
        for each in first
        if each.book.id in others
    ]
    ranked = RankedBooks.of(_varied(offers, book, recommendations))
    return offers.page(ranked, count).recommendations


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


def _recommendations(
    build: CurrentBuild, offers: Offers, book: Book, alike: Alike, count: int
) -> list[Recommendation]:
    """Enough to offer `count`, with the dismissed books that lie among them."""
    ids = build.arrays["book_ids"][alike.books]
    places = np.flatnonzero(_may_follow(build, book, ids))
    places = places[_within_author_limit(build, offers, alike.books[places])]
    places = places[: offers.reach(ids[places].tolist(), count + SPARE)]
    place_of = dict(zip(ids[places].tolist(), places.tolist(), strict=True))
    recommendations = []
    for other in Book.objects.in_order(list(place_of)):
        at = place_of[other.id]
        basis = BASES[alike.bases[at]]
        recommendations.append(
            Recommendation(other, float(alike.scores[at]), build.worded(REASONS[basis]), basis)
        )
    return recommendations


def _within_author_limit(build: CurrentBuild, offers: Offers, numbers: Ints) -> Bools:
    """A dismissed book takes none of its author's places."""
    is_allowed = offers.allows_each(build.arrays["book_ids"][numbers])
    authors = np.where(is_allowed, build.arrays["authors"][numbers], -1)
    return np.asarray((authors < 0) | (rank_within(authors) < MOST_PER_AUTHOR))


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
