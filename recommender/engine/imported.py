"""Public imported readers, who change only with an import, laid out for the social lists."""

from typing import Any

from numpy.typing import NDArray

from recommender.engine.arrays import Ints, SparseRows
from recommender.engine.votes import LIKED, Votes

# A bestseller keeps a sample, which bounds the cost of a look-up.
HOLDERS_PER_BOOK = 600


def index_imported(
    votes: Votes, reader_ids: Ints, favourites: tuple[Ints, Ints]
) -> dict[str, NDArray[Any]]:
    """`favourites` gives each book in a Favourites collection, and that collection's id."""
    liked = votes.where(votes.scores >= LIKED)
    likers = liked.books, reader_ids[liked.readers]
    arrays: dict[str, NDArray[Any]] = {"reader_ids": reader_ids}
    arrays |= SparseRows.frozen(votes.reader_spans(), votes.books, votes.scores + 0.0).named(
        "imported"
    )
    for name, (books, holders) in {"likers": likers, "favourites": favourites}.items():
        # The same holders win everywhere, so that one who shares many books is seen to.
        priority = (holders * 0.6180339887) % 1
        arrays |= SparseRows.best_of(
            books, holders, priority, votes.shape[1], HOLDERS_PER_BOOK
        ).named(name)
    return arrays
