"""For you: a reader's or a visitor's recommendations, with their reasons."""

import hashlib
import re
from collections.abc import Callable

import numpy as np
from django.core.cache import cache

from catalog.books.models import Book
from catalog.books.queries import ids_in_catalog
from catalog.readers.models import Reader
from recommender.engine.arrays import Ints
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.reasons import Reason, explain
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.selection import MOST_PER_AUTHOR, WINDOW
from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offered, Offers, RankedBooks
from recommender.serving.personal_build import PersonalBuild
from recommender.serving.popular import popular_books
from recommender.serving.recommendations import Recommendation, stars_in_words
from recommender.serving.shelves import shelves_of
from recommender.serving.twins import are_twins

LONGEST = 240
MOST_SEEN = 12
LIST_LIFETIME_SECONDS = 24 * 3600

LINKS = {
    "series": " · same series",
    "author": " · same author",
    "readers": "",
    "similar-author": " · similar author",
    "background": " · alike according to {background}",
    "background-author": " · like its author’s other books, according to {background}",
    "content": " · similar subject",
}
GENERAL_REASONS = {
    "country": ("country", "Popular with readers in your country"),
    "age": ("age", "Popular with readers of your age"),
    "popular": ("popular", "Popular with readers here"),
    "renown": ("background", "Well known according to {background}"),
    "known-author": ("author", "By an author you have read"),
    "new": ("new", "Newly added, with no ratings counted yet"),
    "start": ("start", "The start of a series that fits your books"),
    "shelf": ("shelf", "Fits your books as a whole"),
}

# Book ids and their scores, best first.
ScoredIds = list[tuple[int, float]]


class StaleCursor(Exception):
    """The list that a cursor points into is no longer kept."""


def for_reader(reader: Reader, count: int) -> list[Recommendation]:
    return _page(reader, count, None)[0]


def page_for_reader(
    reader: Reader, count: int, cursor: str
) -> tuple[list[Recommendation], str | None]:
    """The first page fixes the order, so that rating between pages repeats and skips nothing."""
    ranking, start = None, 0
    if cursor:
        found = re.fullmatch(r"([0-9a-f]{16})-([0-9]{1,4})", cursor)
        ranking = found and cache.get(f"list:{reader.id}:{found[1]}")
        if not found or ranking is None:
            raise StaleCursor
        start = int(found[2])
    recommendations, ranking = _page(reader, count, ranking, start)
    end = (
        1 + [book_id for book_id, _ in ranking].index(recommendations[-1].book.id)
        if recommendations
        else len(ranking)
    )
    if end == len(ranking):
        return recommendations, None
    name = hashlib.blake2b(repr(ranking).encode(), digest_size=8).hexdigest()
    cache.set(f"list:{reader.id}:{name}", ranking, LIST_LIFETIME_SECONDS)
    return recommendations, f"{name}-{end}"


def for_visit(offers: Offers, book_ids: list[int], count: int) -> list[Recommendation]:
    return going_with(offers, book_ids, "Because you looked at {}", count).recommendations


def going_with(
    offers: Offers, book_ids: list[int], wording: str, count: int, start: int = 0
) -> Offered:
    """Empty unless a suggestion on the first page follows from these. `wording` takes a title."""
    build = PersonalBuild.serving() if book_ids else None
    if build is None:
        return Offered([], None)
    books = build.known(list(dict.fromkeys(book_ids)))
    withheld = build.withheld_from(np.array(book_ids, np.int64))
    # A book that a reader added is not for everybody to be told of.
    new_ids = [
        pk for pk, number in zip(book_ids, build.numbers(book_ids), strict=True) if number < 0
    ]
    new = np.array(ids_in_catalog(new_ids) if new_ids else [], np.int64)
    sources = build.new_sources(new, np.zeros_like(new))
    profile = Profile(books, np.zeros_like(books), withheld=withheld, new_sources=sources)
    ranking = _rank(build, profile)

    def recommend_at(places: Ints) -> list[Recommendation]:
        chosen = [ranking[at] for at in places.tolist()]
        return _with_reasons(
            build, profile, chosen, len(chosen), lambda title, _: wording.format(title)
        )

    ids = np.array([book_id for book_id, _ in ranking], np.int64)
    offered = offers.page(RankedBooks(ids, recommend_at), count, start)
    if start == 0 and not any(each.source_id for each in offered.recommendations):
        return Offered([], None)
    return offered


def _page(
    reader: Reader, count: int, ranking: ScoredIds | None, start: int = 0
) -> tuple[list[Recommendation], ScoredIds]:
    build = PersonalBuild.serving()
    if build is None:
        recommendations = _before_any_build(reader)
        ranking = ranking or [(each.book.id, each.score) for each in recommendations]
        rest = dict(ranking[start:])
        return [each for each in recommendations if each.book.id in rest][:count], ranking
    profile = build.profile_of(reader)
    ranking = _rank(build, profile) if ranking is None else ranking
    return _with_reasons(build, profile, ranking[start:], count, _rated), ranking


def _rank(build: PersonalBuild, profile: Profile) -> ScoredIds:
    books, scores = recommend(build.model, profile, LONGEST)
    # Of twins, the better placed is enough.
    firsts = np.sort(np.unique(build.arrays["first_twin"][books], return_index=True)[1])
    books, scores = books[firsts], scores[firsts]
    return list(zip(build.ids(books), scores.tolist(), strict=True))


def _crowds(book: Book, earlier: list[Recommendation]) -> bool:
    """Whether it would be one too many by its author."""
    authors = [each.book.author_id for each in earlier[1 - WINDOW :]]
    return book.author_id is not None and authors.count(book.author_id) >= MOST_PER_AUTHOR


def _with_reasons(
    build: PersonalBuild,
    profile: Profile,
    ranking: ScoredIds,
    count: int,
    because: Callable[[str, int], str],
) -> list[Recommendation]:
    """The first `count` that may still be offered, with reasons that hold now."""
    scores = dict(ranking)
    numbers = build.known(list(scores))
    numbers = numbers[~profile.excluded(build.arrays)[numbers]]
    recommendations: list[Recommendation] = []
    has_gap = False
    while len(numbers) and len(recommendations) < count:
        batch, numbers = np.split(numbers, [count - len(recommendations)])
        reasons = explain(build.model, profile, batch)
        sources = [_source(build, profile, reason) for reason in reasons]
        ids = build.ids(batch)
        books = Book.objects.by_id([*ids, *(pk for pk, _ in sources)])
        for book_id, (basis, *_), (source_id, score) in zip(ids, reasons, sources, strict=True):
            named = books.get(source_id)
            if book_id not in books:
                continue
            if named:
                reason = because(named.title, score) + build.worded(LINKS[basis])
            else:
                basis, reason = GENERAL_REASONS.get(basis, GENERAL_REASONS["shelf"])
                reason = build.worded(reason)
            # Where a book has been deleted since the build, the others move closer together.
            has_gap = has_gap or any(each not in books for each in ids)
            if has_gap and _crowds(books[book_id], recommendations):
                continue
            recommendations.append(
                Recommendation(
                    books[book_id], scores[book_id], reason, basis, named.id if named else None
                )
            )
    return recommendations


def _source(build: PersonalBuild, profile: Profile, reason: Reason) -> tuple[int, int]:
    """The id of the book that a reason names, or 0, and the reader's score for it."""
    if reason.new_source:
        return reason.new_source.book_id, reason.new_source.score
    if reason.source is None:
        return 0, 0
    return build.ids(profile.books[[reason.source]])[0], int(profile.scores[reason.source])


def _rated(title: str, score: int) -> str:
    return (
        f"Because you gave {title} {stars_in_words(score)}"
        if score
        else f"Because you read {title}"
    )


def _before_any_build(reader: Reader) -> list[Recommendation]:
    build, offers, own = CurrentBuild.missing(), Offers(reader), shelves_of(reader).books
    newest = popular_books(build, "top")
    ids = newest.book_ids
    allowed = set(ids[~np.isin(ids, own) & ~are_twins(build, ids, own)].tolist())
    return [
        each for each in newest[:LONGEST] if offers.allows(each.book.id) and each.book.id in allowed
    ]
