"""What signals are fitted on: the catalog, the votes, and statistics that several of them use."""

import numpy as np

from recommender.engine import tallies
from recommender.engine.arrays import Arrays, Bools, Floats, Ints, SparseRows, sum_by
from recommender.engine.authors import number_authors, votes_by_author
from recommender.engine.facts import Demographics, Facts
from recommender.engine.personal.recency import latest_day
from recommender.engine.personal.sizes import FULL, Size
from recommender.engine.personal.topics import Topics, index_topics
from recommender.engine.votes import LIKED, Votes

BOOKS_PER_AUTHOR = 60
# On a site with more public votes, a sample of the readers is used, which bounds a request's cost.
MOST_PUBLIC_VOTES = 2_000_000


class FitData:
    """`votes` holds a book's hidden votes only if they are a group.

    A signal that links two books must still see to it that `smallest_group` hidden readers share
    both, as `fit_ease` and `neighbours_by_votes` do, or else use `public_votes`.
    """

    def __init__(
        self,
        facts: Facts,
        votes: Votes,
        demographics: Demographics,
        first_stage: Arrays,
        smallest_group: int,
        size: Size = FULL,
        topics: Topics | None = None,
    ) -> None:
        self.facts, self.demographics, self.size = facts, demographics, size
        self.first_stage, self.smallest_group = first_stage, smallest_group
        self.votes = votes = tallies.showable(votes, smallest_group)
        self.topics, self.latest_day = topics or index_topics(facts), latest_day(votes)
        self.book_counts = np.bincount(votes.readers, minlength=votes.shape[0])
        self.authors = number_authors(facts.authors)
        by_author = votes_by_author(votes, self.authors)
        self.author_votes, self.author_vote_of, self.author_interest = by_author
        # By vote, how many books its reader has by that author. With several, they are a fan.
        self.books_by_author = np.bincount(self.author_vote_of)[self.author_vote_of]
        self.shared = self._shared_arrays()

    def public_votes(self) -> Votes:
        """For signals in which one reader's votes can put a book on a list."""
        votes = self.votes.where(self.votes.is_public)
        draws = np.random.default_rng(0).random(votes.shape[0])
        return votes.where((draws * len(votes.books) < MOST_PUBLIC_VOTES)[votes.readers])

    def sum_by_book(self, of_votes: Floats | Ints | Bools) -> Floats:
        return sum_by(self.votes.books, of_votes, len(self.authors))

    def author_totals(self, of_books: Floats) -> Floats:
        """For each book, the sum over all of its author's books."""
        return sum_by(self.authors, of_books, 0)[self.authors]

    def _shared_arrays(self) -> Arrays:
        """Mostly one value for each book. They are kept in the build, beside the signals' own."""
        book_counts, by_author = self.book_counts[self.votes.readers], self.books_by_author
        is_liked, is_fan = self.votes.scores >= LIKED, by_author > 1
        # Most readers have few books, but most votes come from those who have many.
        weights = 1 / (1 + book_counts / 20)
        readers = np.bincount(self.votes.books, minlength=len(self.authors))
        reads, likes = self.sum_by_book(weights), self.sum_by_book(weights * is_liked)
        # Where few readers can be counted, a book's editions are the best sign of its fame.
        editions = np.bincount(self.facts.editions.books, minlength=len(self.authors))
        popularity = likes + 0.3 * reads + 0.02 * readers + 0.3 * np.sqrt(np.maximum(editions, 1))
        share = popularity / self.author_totals(popularity)
        fans = self.sum_by_book(
            is_fan * (0.4 + is_liked) / (1 + book_counts / 50) / np.sqrt(by_author)
        )
        author_fans = self.author_totals(self.sum_by_book(weights * is_fan / by_author))
        author_readers = self.author_totals(self.sum_by_book(weights / by_author))
        author_fan_rate = (author_fans + 0.3) / (author_readers + 2)
        fan_rate = (self.sum_by_book(weights * is_fan) + 1.5 * author_fan_rate) / (reads + 1.5)
        statistics = {
            "weighted_reads": reads,
            "weighted_likes": likes,
            "weighted_fans": fans,
            "weighted_popularity": popularity,
            # The book's part of its author's popularity, among all readers and among the fans.
            "share_of_author": share,
            "share_of_fans": (fans + 0.3 * share) / (self.author_totals(fans) + 0.3),
            # How many of the book's, and of the author's, readers are fans.
            "fan_rate": fan_rate,
            "author_fan_rate": author_fan_rate,
        }
        books, author_count = np.arange(len(self.authors)), self.author_votes.shape[1]
        best = SparseRows.best_of(self.authors, books, share, author_count, BOOKS_PER_AUTHOR)
        return {
            "author_numbers": self.authors,
            "latest_day": np.array(self.latest_day),
            # In place of the first stage's count, which would give a fold's hidden votes away.
            "readers": readers,
            **best.named("books_of_author"),
            **{name: values.astype(np.float32) for name, values in statistics.items()},
        }
