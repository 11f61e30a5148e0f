"""The wall of books that a new reader picks from."""

from collections.abc import Iterator
from itertools import islice

from recommender.serving.current import CurrentBuild
from recommender.serving.offers import Offers
from recommender.serving.popular import popular_books, starter_books


def wall_for(build: CurrentBuild, offers: Offers) -> list[int]:
    """Book ids. For each that is withdrawn or dismissed, another comes at the end."""
    wall = starter_books(build)
    kept = offers.among(build.not_withdrawn(wall))
    return kept + list(islice(_spares(build, offers, kept), len(wall) - len(kept)))


def _spares(build: CurrentBuild, offers: Offers, kept: list[int]) -> Iterator[int]:
    """As on the wall itself: well liked, no later volume of a series, and one an author."""
    if not build.arrays:
        newest = popular_books(build, "read").book_ids.tolist()
        yield from (book_id for book_id in offers.among(newest) if book_id not in kept)
        return
    authors, liked = build.arrays["authors"], build.arrays["most_popular"]
    liked = liked[~build.are_withdrawn(build.ids(liked))]
    openers = liked[build.arrays["volumes"][liked] <= 1]
    taken = set(authors[build.numbers(kept)].tolist())
    for book_id, author in zip(build.ids(openers), authors[openers].tolist(), strict=True):
        if offers.allows(book_id) and book_id not in kept and (author < 0 or author not in taken):
            taken.add(author)
            yield book_id
