"""The rebuild job."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.models import SMALLEST_GROUP
from catalog.site.models import Revision
from recommender import builds, schedule
from recommender.engine import popularity, tallies
from recommender.engine.arrays import Rows
from recommender.engine.content import index_content
from recommender.engine.cosine import CosineOptions, cosine_neighbours
from recommender.engine.votes import Votes
from recommender.models import Build, Tuning
from recommender.snapshot import Snapshot, take_snapshot


def run_rebuild(job: Job, progress: Progress) -> dict[str, Any]:
    builds.forget_interrupted()
    if job.payload.get("only_if_changed") and schedule.is_up_to_date():
        return {"builds": []}
    with builds.building(Build.Stage.SIMILAR, Revision.load().number) as draft:
        progress("Reading the catalog")
        _similar_and_popular(draft, take_snapshot(), progress.span(0.3, 1))
    return {"builds": [draft.build.id]}


def _similar_and_popular(draft: builds.Draft, snapshot: Snapshot, progress: Progress) -> None:
    progress("Ranking popular books")
    votes, book_count = snapshot.votes, len(snapshot.book_ids)
    counts, shown_scores = tallies.countable(votes, SMALLEST_GROUP)
    histogram = tallies.histograms(votes.books[counts], shown_scores[counts], book_count)
    # Requests add the public votes made on the site as they stand at that moment.
    settled = counts & ~(votes.is_public & snapshot.made_on_site)
    threshold = Tuning.load().popular_threshold
    top_rated = popularity.top_rated(histogram, threshold)
    is_fallback = not len(top_rated.books)
    if is_fallback:
        top_rated = popularity.top_rated(histogram, 0)

    progress("Finding similar books", 0.1)
    neighbours = _neighbours(votes.where(counts))
    progress("Indexing titles, authors and series", 0.4)
    content = index_content(snapshot.content, histogram.sum(axis=1))

    draft.arrays |= {
        "book_ids": snapshot.book_ids,
        "years": snapshot.years,
        "authors": snapshot.content.authors,
        "readers": histogram.sum(axis=1),
        "settled": tallies.histograms(votes.books[settled], shown_scores[settled], book_count),
        "settled_site_ratings": np.sort(snapshot.rating_ids[settled & snapshot.made_on_site]),
        "threshold": np.array(threshold),
        "is_fallback": np.array(is_fallback),
        **{f"top.{part}": array for part, array in top_rated._asdict().items()},
        **{
            f"read.{part}": array
            for part, array in popularity.most_read(histogram)._asdict().items()
        },
        **neighbours.named("cosine"),
        **content.terms_of_book.named("terms_of_book"),
        **content.books_of_term.named("books_of_term"),
        "field_starts": content.field_starts,
    }
    draft.sizes |= {
        "books": book_count,
        "readers": len(snapshot.reader_ids),
        "ratings": len(votes.books),
        "similar pairs": len(neighbours.indices),
        "top-rated books": len(top_rated.books),
    }


def _neighbours(votes: Votes) -> Rows:
    # The cosine wants the hidden readers in the first rows.
    reader_count, book_count = votes.shape
    rows = votes.readers + votes.is_public * reader_count
    matrix = sp.csr_array((votes.interest, (rows, votes.books)), (2 * reader_count, book_count))
    options = CosineOptions(min_hidden=SMALLEST_GROUP)
    return cosine_neighbours(matrix, options, hidden_readers=reader_count)
