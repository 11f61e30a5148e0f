"""Well-known recommenders. Their settings are the best of a small search on each kind of site."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse as sp
from implicit.als import AlternatingLeastSquares
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from benchmarks.yardstick.scoring import TOP
from benchmarks.yardstick.splits import LIKED, Split

Array = NDArray[Any]
type Matrix = sp.csr_matrix[Any]
# Takes readers' rows, and gives each a score for every book.
Scorer = Callable[[Array], Array]
# In the order in which `fit_peers` gives them.
PEERS = (
    "popular",
    "plain-cosine",
    "tuned-cosine",
    "random-walk",
    "content",
    "blend",
    "ease",
    "implicit-als",
)


def write_peers(folder: Path, names: Collection[str] = PEERS) -> None:
    """Each list has the best ten, and then the best ten by authors who are new to the reader."""
    editions, votes, judged = Split.load(folder)
    books = editions.groupby("book").first().reindex(range(editions.book.max() + 1)).ffill()
    rows, ids = pd.factorize(votes.reader[~votes.hidden], sort=True)
    train = votes[~votes.hidden].assign(reader=rows)
    shape = (len(ids), len(books))
    seen = sp.csr_matrix((np.ones(len(train)), (train.reader, train.book)), shape)
    wrote = sp.csr_matrix((np.ones(len(books)), (books.author.astype(int), books.index)))
    tie_break = (seen.getnnz(axis=0) * 1e-9).astype(np.float32)
    (folder / "lists").mkdir(exist_ok=True)
    peers = fit_peers(train, books.astype({"author": int}), shape)
    # Those after the last that is asked for are never fitted.
    for name, scorer in islice(peers, 1 + max(map(PEERS.index, names))):
        if name not in names:
            continue
        best = []
        for who in np.array_split(ids.get_indexer(pd.Index(judged)), 10):
            scores = scorer(who).astype(np.float32) + tie_break
            scores[seen[who].nonzero()] = -np.inf
            first = best_of(scores)
            scores[(seen[who] @ wrote.T @ wrote).nonzero()] = -np.inf
            best.append(np.hstack([first, best_of(scores)]))
        lists = {
            "User-ID": judged.repeat(2 * TOP),
            "Rank": np.tile(np.arange(1, 2 * TOP + 1), len(judged)),
            "ISBN": books.isbn.to_numpy()[np.vstack(best).ravel()],
        }
        pd.DataFrame(lists).to_csv(folder / f"lists/{name}.csv", index=False)


def fit_peers(
    train: pd.DataFrame, books: pd.DataFrame, shape: tuple[int, int]
) -> Iterator[tuple[str, Scorer]]:
    """Each peer's name and scorer."""

    def matrix(values: Array) -> Matrix:
        result = sp.csr_matrix((values.astype(np.float32), (train.reader, train.book)), shape)
        result.eliminate_zeros()
        return result

    rating = train.rating.to_numpy()
    raw = matrix(rating)
    graded = matrix(np.select([rating == 0, rating < LIKED], [0.6, 0.4], 1 + (rating - 7) * 0.15))
    readers_per_book = graded.getnnz(axis=0)
    yield "popular", lambda who: np.tile(readers_per_book, (len(who), 1))

    plain = cosine(raw, shrink=0)
    yield "plain-cosine", lambda who: (raw[who] @ plain).toarray()

    damping = (1 + graded.getnnz(axis=1) / 20).astype(np.float32) ** -0.5
    shrunk = cosine((sp.diags(damping) @ graded).tocsr(), shrink=10)
    yield "tuned-cosine", lambda who: (graded[who] @ shrunk).toarray()

    steps = normalize(graded.T.tocsr(), "l1"), normalize(graded, "l1")
    yield "random-walk", lambda who: (graded[who] @ steps[0] @ steps[1]).toarray()

    texts = books.text.fillna("") + (" author_" + books.author.astype(str)) * 3
    terms = TfidfVectorizer(strip_accents="unicode", sublinear_tf=True, dtype=np.float32)
    vectors = terms.fit_transform(texts)
    popularity = np.log(3 + readers_per_book).astype(np.float32) ** 2

    def content(who: Array) -> Array:
        return np.asarray((graded[who] @ vectors @ vectors.T).toarray() * popularity)

    def blend(who: Array) -> Array:
        parts = (graded[who] @ shrunk).toarray(), content(who)
        known = graded[who].nonzero()
        for part in parts:
            part[known] = 0
            part /= np.maximum(part.max(axis=1, keepdims=True), 1e-9)
        return parts[0] + parts[1]

    yield "content", content
    yield "blend", blend

    is_large = len(train) > 200_000
    head = np.flatnonzero(readers_per_book >= (12 if is_large else 3))
    gram = (graded[:, head].T @ graded[:, head]).toarray()
    gram[np.diag_indices(len(head))] += 200
    weights = scipy.linalg.inv(gram, overwrite_a=True)
    weights /= -weights.diagonal().copy()

    def ease(who: Array) -> Array:
        scores = np.zeros((len(who), shape[1]), np.float32)
        scores[:, head] = graded[who][:, head] @ weights
        return scores

    yield "ease", ease

    with threadpool_limits(1, "blas"):
        als = AlternatingLeastSquares(
            512 if is_large else 128, 100, alpha=30, iterations=10, random_state=0
        )
        als.fit(graded, show_progress=False)
    yield "implicit-als", lambda who: als.user_factors[who] @ als.item_factors.T


def best_of(scores: Array) -> Array:
    top = np.argpartition(-scores, TOP)[:, :TOP]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1)), 1)


def cosine(matrix: Matrix, shrink: float, neighbours: int = 100) -> Matrix:
    gram = (matrix.T @ matrix).tocsr()
    norms = np.sqrt(gram.diagonal())
    for book in range(gram.shape[0]):
        span = slice(gram.indptr[book], gram.indptr[book + 1])
        others, row = gram.indices[span], gram.data[span]
        row *= (others != book) / (norms[book] * norms[others] + shrink)
        if len(row) > neighbours:
            row[np.argpartition(-row, neighbours)[neighbours:]] = 0
    gram.eliminate_zeros()
    return gram
