"""Books with the subjects, words or makers of the reader's, above all of their latest books."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Ints, SparseRows
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.signals.interface import Candidates, Columns, Seeds, Signal
from recommender.engine.personal.sums import add_rows
from recommender.engine.personal.topics import FIELDS

# What each field counts for in the match of "all" of them.
WEIGHTS = {"subjects": 0.5, "author": 0.4, "publisher": 0.1, "words": 1, "title": 0, "opening": 0.3}
# These two bound the cost of a request.
BOOKS_PER_TERM, MOST_BOOKS = 200, 50
_MATCHES = (*FIELDS, "all")


class TopicMatch(Signal):
    name = "topic_match"
    scores = ("all", "recent")
    # In each field, the mean match with the reader's books, and the best match with one of them.
    features = (
        *(f"{kind}.{field}" for kind in ("mean", "best") for field in _MATCHES),
        "best_recent",
        "age_of_best",
        "rank",
        "terms",
    )
    main_score = "recent"
    uses_votes = False

    @classmethod
    def fit(cls, data: FitData) -> Arrays:
        vectors, fields = data.topics
        entries = vectors.tocoo()
        # Chance breaks ties, or the books that were imported first would win them.
        order = np.random.default_rng(0).permutation(entries.nnz)
        weights = entries.data * np.array([WEIGHTS[field] for field in FIELDS])[fields[entries.col]]
        order = order[weights[order] > 0]
        books_of_term = SparseRows.best_of(
            entries.col[order], entries.row[order], weights[order], len(fields), BOOKS_PER_TERM
        )
        return {
            **SparseRows.of(vectors).named("topic_match.terms"),
            **books_of_term.named("topic_match.books"),
            "topic_match.fields": fields,
        }

    def __init__(self, model: FittedModel, seeds: Seeds) -> None:
        super().__init__(model, seeds)
        self._terms = model.matrices["topic_match.terms"]
        self._fields = model.arrays["topic_match.fields"]
        self._own = seeds.books[:MOST_BOOKS]
        self._weights = {
            "all": seeds.interest[:MOST_BOOKS],
            "recent": seeds.recent_interest[:MOST_BOOKS],
        }
        self._taste = add_rows(self._terms, self._own, self._weights, len(self._fields))

    def propose(self, excluded: Bools) -> Ints:
        weights = {"recent": self._taste.channel("recent")}
        books_of_term = self.model.matrices["topic_match.books"]
        sums = add_rows(books_of_term, self._taste.columns, weights, self.model.book_count)
        prior = self.model.arrays["weighted_popularity"]
        return np.union1d(
            sums.best("recent", 150, excluded), sums.best("recent", 50, excluded, prior)
        )

    def describe(self, candidates: Candidates) -> Columns:
        terms = self._taste.columns
        if not len(terms):
            return dict.fromkeys((*self.scores, *self.features), 0.0)
        own, theirs = (self._terms.block(books, terms) for books in (self._own, candidates.books))
        # Each has shape (own books, candidates).
        pairs = {}
        for position, field in enumerate(FIELDS):
            in_field = self._fields[terms] == position
            pairs[field] = own[:, in_field] @ theirs[:, in_field].T
        overall = pairs["all"] = np.sum([WEIGHTS[field] * pairs[field] for field in FIELDS], axis=0)

        columns = {name: weights @ overall for name, weights in self._weights.items()}
        shares = self._weights["recent"] / self._weights["recent"].sum()
        for field, matches in pairs.items():
            columns[f"mean.{field}"] = np.sqrt(shares @ matches)
            columns[f"best.{field}"] = matches.max(axis=0)
        recent, starts = columns["recent"], self._terms.indptr
        return columns | {
            "best_recent": (self._weights["recent"][:, None] * overall).max(axis=0),
            "age_of_best": np.log(7 + self.seeds.ages[overall.argmax(axis=0)]),
            # Equal matches have one rank.
            "rank": np.log(np.searchsorted(np.sort(-recent), -recent, "right")),
            "terms": np.log1p(starts[candidates.books + 1] - starts[candidates.books]),
        }
