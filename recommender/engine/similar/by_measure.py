"""Books like this, by a similarity other than the default."""

import numpy as np

from recommender.engine.arrays import Floats, Ints, SparseRows
from recommender.engine.similar.cosine import CosineOptions
from recommender.engine.similar.similarity import PairFinder, Pairs
from recommender.engine.votes import Votes

# These ask only who read a book. The others need scores.
SET_MEASURES = ("jaccard", "dice")


def neighbours_by_measure(
    votes: Votes, measure: str, options: CosineOptions, books: Ints | None = None
) -> SparseRows:
    """Of these books, or of all. A similarity is shrunk by shared / (shared + shrinkage)."""
    if measure not in SET_MEASURES:
        votes = votes.where(votes.scores > 0)
    book_count = votes.shape[1]
    columns, column_count, hidden_ends = votes.readers_by_cohort()
    readers = np.bincount(votes.books, minlength=book_count)
    finder = PairFinder(
        (votes.books, columns, votes.scores + 0.0),
        (book_count, column_count),
        measure,
        hidden_ends,
        options.min_hidden,
    )

    def best(block: Ints, pairs: Pairs) -> tuple[Ints, Ints, Floats]:
        scores = finder.similarity(pairs) * pairs.n / (pairs.n + options.shrinkage)
        kept, owners = scores > 0, np.searchsorted(block, pairs.rows)
        found = (owners[kept], pairs.others[kept], scores[kept])
        rows = SparseRows.best_of(*found, len(block), options.neighbours)
        return np.repeat(block, np.diff(rows.indptr)), rows.indices, rows.data

    wanted = np.flatnonzero(readers >= options.min_shared) if books is None else np.unique(books)
    parts = finder.map(wanted, options.min_shared, best)
    owners, others, scores = map(np.concatenate, zip(*parts, strict=True))
    return SparseRows.frozen(np.searchsorted(owners, np.arange(book_count + 1)), others, scores)
