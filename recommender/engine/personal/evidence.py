"""For one reader: which books are worth ranking, and the features that the ranker sees."""

import numpy as np

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, Rows, sum_by
from recommender.engine.personal.author_history import TAG_FIELDS, author_history
from recommender.engine.personal.factors import by_factors
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.sums import add_rows, dot_fields, dot_rows
from recommender.engine.votes import INTEREST, LIKED

NEAREST_READERS, NEAREST_AUTHORS = 100, 30
MOST_TITLES = 100


class Signals:
    """A build's arrays, with its sparse matrices put together once."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        names = (name.removesuffix(".indptr") for name in arrays if name.endswith(".indptr"))
        self.rows = {name: Rows.load(arrays, name) for name in names}

    def hint_row(self, kind: str, group: int) -> int:
        """0 if the group is unknown, or too small to be used."""
        rows = self.arrays[f"{kind}.rows"]
        return int(rows[group]) if group < len(rows) else 0


class Evidence:
    """Needs a profile with at least one book that was not disliked."""

    def __init__(self, signals: Signals, profile: Profile) -> None:
        self._arrays, self._rows = arrays, rows = signals.arrays, signals.rows
        self._profile = profile
        self._age_row = signals.hint_row("age_bands", profile.age_band)
        self._country_row = signals.hint_row("countries", profile.country)
        sources = profile.sources()
        self._books = books = profile.books[sources]
        self._interest = interest = INTEREST[profile.scores[sources]]
        liked = profile.scores[sources] >= LIKED
        book_count, author_count = len(arrays["writers"]), len(rows["author_books"].indptr) - 1

        both = np.column_stack([interest, liked])
        self._ease, self._near, self._siblings = (
            add_rows(rows[name], books, both, book_count) for name in ("ease", "near", "siblings")
        )
        authors, first, at = np.unique(arrays["writers"][books], True, True)
        devotion = sum_by(at, interest, len(authors))
        self._author_ease, self._author_near = (
            add_rows(rows[name], authors, np.sqrt(devotion), author_count)
            for name in ("author_ease", "author_near")
        )
        weights = devotion * arrays["fame"][books[first]]
        self._own_authors = add_rows(rows["author_books"], authors, weights, book_count)

        # Sharing a rare book says more than sharing a bestseller, and a light reader's more still.
        fame, lengths = arrays["readers"][books], arrays["neighbour_lengths"]
        weights = np.column_stack([interest * (fame + 3.0) ** -0.4, interest / (fame + 1.0)])
        overlap = add_rows(rows["readers_of_book"], books, weights, len(lengths))
        common, rare, length = *overlap.values.T[:2], lengths[overlap.columns]
        close = common / np.sqrt(length + 5)
        channels = [close, close * close, rare / (length + 2), common / (length + 2)]
        self._readers = overlap._replace(values=np.column_stack(channels))
        nearest = self._readers.best(NEAREST_READERS)
        weights = self._readers.at(nearest)[:, 0]
        self._theirs = add_rows(rows["books_of_reader"], nearest, weights, book_count)

        weights = (fame[liked] + 3.0) ** -0.4
        overlap = add_rows(rows["admirers_of_book"], books[liked], weights, len(lengths))
        close = overlap.values[:, :1] / np.sqrt(lengths[overlap.columns, None] + 5)
        self._admirers = overlap._replace(values=close)

        term_count = len(rows["books_of_term"].indptr) - 1
        terms = add_rows(
            rows["terms_of_book"], books[:MOST_TITLES], interest[:MOST_TITLES], term_count
        )
        words = terms.columns >= arrays["field_starts"][1]
        weights = terms.values[words, 0]
        self._content = add_rows(rows["books_of_term"], terms.columns[words], weights, book_count)

    def candidates(self, barred: Bools) -> Ints:
        arrays = self._arrays
        authors = self._author_ease.best(NEAREST_AUTHORS)
        weights = self._author_ease.at(authors)[:, 0]
        like_authors = add_rows(self._rows["author_books"], authors, weights, len(barred))
        favourites = arrays["countries.favourites"][self._country_row]
        proposals = [
            self._ease.best(80, barred),
            self._near.best(50, barred),
            self._siblings.best(40, barred),
            self._own_authors.best(70, barred),
            self._theirs.best(60, barred, arrays["modesty"]),
            like_authors.best(30, barred),
            self._content.best(20, barred, arrays["renown"]),
            favourites[~barred[favourites]][:15],
        ]
        return np.unique(np.concatenate(proposals))

    def features(self, candidates: Ints) -> Floats:
        """Shape (candidates, features). The first is a rough score by itself."""
        arrays, rows = self._arrays, self._rows
        authors = arrays["writers"][candidates]
        statistics = arrays["statistics"][candidates]
        by_readers = dot_rows(rows["readers_of_book"], candidates, self._readers)
        author_ease = self._author_ease.at(authors)[:, :1]
        factor_scores, cosines = by_factors(arrays, self._books, self._interest, candidates)
        scores = np.hstack(
            [
                self._ease.at(candidates)[:, :1],
                self._near.at(candidates)[:, :1],
                by_readers,
                self._own_authors.at(candidates)[:, :1],
                self._siblings.at(candidates),
                self._ease.at(candidates)[:, 1:],
                self._near.at(candidates)[:, 1:],
                by_readers[:, [0, 2]] / (arrays["readers"][candidates, None] + np.float32(3)),
                dot_rows(rows["admirers_of_book"], candidates, self._readers)[:, :1],
                dot_rows(rows["admirers_of_book"], candidates, self._admirers),
                self._theirs.at(candidates)[:, :1],
                self._content.at(candidates)[:, :1],
                author_ease,
                author_ease * arrays["share"][candidates, None],
                self._author_near.at(authors),
                factor_scores,
            ]
        )
        relative = scores / (np.abs(scores).max(axis=0) + 1e-9)
        relative = np.copysign(np.sqrt(np.abs(relative)), relative)

        fields = arrays["tag_fields"]
        shares = self._interest / self._interest.sum()
        taste = add_rows(rows["tags"], self._books, shares, len(fields))
        tags = dot_fields(rows["tags"], candidates, taste, fields, TAG_FIELDS)

        # Each candidate's part of what its author gets from the books, readers and siblings.
        among = np.unique(authors, return_inverse=True)[1]
        parts = np.maximum(scores[:, [1, 2, 9]], 0) + 1e-4
        totals = np.column_stack([sum_by(among, part, 0)[among] for part in parts.T])

        theirs = arrays["statistics"][self._books, :3]
        usual, scored = theirs.mean(axis=0), self._profile.scores
        reader = [
            *usual,
            *theirs[:, :2].std(axis=0),
            np.log(len(scored)),
            np.count_nonzero(scored >= LIKED) / len(scored),
            np.count_nonzero(scored) / len(scored),
            arrays["loyalty"][self._books].mean(),
            self._age_row > 0,
            self._country_row > 0,
        ]
        columns = [
            relative[:, [0, 1, 2, 8, 9]].sum(axis=1, keepdims=True),
            np.arcsinh(300 * scores),
            relative,
            cosines,
            np.sqrt(tags),
            tags / (tags.max(axis=0) + 1e-9),
            np.log(parts / totals),
            np.log(totals),
            self._history(candidates, authors),
            statistics,
            np.abs(statistics[:, :3] - usual),
            arrays["age_bands.lifts"][self._age_row, candidates, None],
            arrays["countries.lifts"][self._country_row, candidates, None],
            np.broadcast_to(np.array(reader), (len(candidates), len(reader))),
        ]
        return np.hstack(columns, dtype=np.float32)

    def _history(self, candidates: Ints, authors: Ints) -> Floats:
        arrays, profile = self._arrays, self._profile
        order = np.argsort(arrays["writers"][profile.books])
        books, scores = (
            profile.books[order].astype(np.int64),
            profile.scores[order].astype(np.int64),
        )
        theirs = arrays["writers"][books]
        first, last = np.searchsorted(theirs, authors), np.searchsorted(theirs, authors, "right")
        per_book = [scores >= LIKED, scores > 0, scores]
        per_book += [arrays[name][books] for name in ("share", "fan_share", "loyalty")]
        running = np.zeros((len(books) + 1, len(per_book)))
        np.cumsum(np.column_stack(per_book), axis=0, out=running[1:])
        liked, scored, total, share, fan_share, loyalty = (running[last] - running[first]).T
        count = last - first
        usual_score = running[-1, 2] / max(running[-1, 1], 1)
        variety = (1 + np.count_nonzero(np.diff(theirs))) / len(books)
        series, volumes, years = arrays["series_of"], arrays["volumes"], arrays["years"]
        tags = (*self._rows["tags"], arrays["tag_fields"])
        columns = [
            count > 0,
            *np.log1p([count, liked, scored - liked]),
            count / len(books),
            (total - usual_score * scored) / np.maximum(scored, 1),
            loyalty / np.maximum(count, 1),
            share,
            np.log(arrays["share"][candidates] / (np.maximum(1 - share, 0) + 0.01)),
            np.log(arrays["fan_share"][candidates] / (np.maximum(1 - fan_share, 0) + 0.01)),
            np.full(len(count), variety),
            author_history(
                candidates,
                first,
                last,
                books,
                scores,
                series,
                volumes,
                years,
                arrays["renown"],
                *tags,
            ),
        ]
        return np.column_stack(columns)
