"""The rebuild job."""

from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np

from catalog.collections.models import Item
from catalog.core import bulk
from catalog.core.frames import read_frame
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.models import SMALLEST_GROUP
from catalog.ratings.standing import admit_founders
from catalog.site.models import Revision
from catalog.sync.activity import note_activity
from catalog.workflows.admitting import admit_shared_books
from recommender.building import builds, ledger, schedule
from recommender.building.bursts import record_bursts
from recommender.building.sharing import sharer
from recommender.building.snapshot import Snapshot, take_snapshot
from recommender.engine import tallies
from recommender.engine.arrays import Arrays, positions
from recommender.engine.imported import index_imported
from recommender.engine.personal.training import MANY_VOTES, fit_personal_stage
from recommender.engine.predict import hybrid
from recommender.engine.predict.interface import Ratings
from recommender.engine.similar.stage import fit_similar_stage
from recommender.models import Build, Tuning

FEWEST_TO_PREDICT = 200


def run_rebuild(job: Job, progress: Progress) -> dict[str, Any]:
    builds.forget_interrupted()
    if job.payload.get("only_if_changed") and schedule.is_up_to_date():
        return {"builds": []}
    admit_shared_books()
    revision = Revision.load().number
    with builds.building(Build.Stage.SIMILAR, revision) as similar:
        progress("Reading the catalog")
        note_activity()
        admit_founders()
        with bulk.tuned_for_bulk():
            snapshot = take_snapshot()
        # Before anyone sees the build, so that nothing is shown that is not remembered.
        ledger.save(snapshot.published)
        facts, votes = snapshot.facts, snapshot.votes
        progress("Finding similar and popular books", 0.04)
        record_bursts(snapshot.held)
        tuning = Tuning.load()
        share_out = sharer(len(votes.books), lambda: progress("Waiting for the workers", 0.05))
        similar.arrays |= fit_similar_stage(
            facts, votes, SMALLEST_GROUP, tuning.popular_threshold, tuning.similarity, share_out
        )
        similar.arrays |= {"book_ids": snapshot.book_ids, "revision": np.array(revision)}
        similar.arrays |= {**_histograms(snapshot), **_imported(snapshot)}
        similar.sizes |= {
            "books": len(snapshot.book_ids),
            "readers": len(snapshot.reader_ids),
            "ratings": len(snapshot.live.books),
            "similar pairs": len(similar.arrays["cosine.indices"]),
            "top-rated books": len(similar.arrays["top.books"]),
        }
    if job.payload.get("first_stage_only"):
        return {"builds": [similar.build.id]}
    with (
        builds.building(Build.Stage.PERSONAL, revision, rests_on=similar.build) as personal,
        ThreadPool(1) as pool,
    ):
        # The ranker's threads often wait for the interpreter, and this fills the gaps.
        predictor = pool.apply_async(_predictor, [snapshot])
        if len(votes.books) >= MANY_VOTES:
            predictor.wait()
        personal.arrays |= fit_personal_stage(
            facts,
            snapshot.training_votes,
            snapshot.demographics,
            similar.arrays,
            SMALLEST_GROUP,
            progress.span(0.1, 1),
        )
        personal.arrays |= predictor.get()
        personal.sizes["lists learned from"] = int(personal.arrays.get("ranker.lists", 0))
    return {"builds": [similar.build.id, personal.build.id]}


def _imported(snapshot: Snapshot) -> Arrays:
    votes = snapshot.votes
    items = Item.objects.filter(collection__is_favourites=True).values_list("book", "collection")
    held = read_frame(items, book=np.int64, collection=np.int64)
    books = positions(snapshot.book_ids, held.book.to_numpy())
    favourites = books[books >= 0], held.collection.to_numpy()[books >= 0]
    is_imported = (snapshot.days == 0)[votes.readers] & votes.is_public
    return index_imported(votes.where(is_imported), snapshot.reader_ids, favourites)


def _predictor(snapshot: Snapshot) -> Arrays:
    ratings = Ratings.of(tallies.showable(snapshot.votes, SMALLEST_GROUP), snapshot.facts)
    model = hybrid.learn(ratings) if len(ratings.values) >= FEWEST_TO_PREDICT else {}
    return {f"predictor.{name}": array for name, array in model.items()}


def _histograms(snapshot: Snapshot) -> Arrays:
    """Without the public votes made on the site, which each request adds as they stand."""
    votes = snapshot.votes
    is_counted, scores = tallies.countable(votes, SMALLEST_GROUP)
    # Where the site's ratings stand among the votes. Some are not published yet.
    at = positions(votes.keys(), snapshot.live.where(snapshot.made_on_site).keys())
    rating_ids, at = snapshot.rating_ids[snapshot.made_on_site][at >= 0], at[at >= 0]
    is_counted[at] &= ~votes.is_public[at]
    return {
        "histograms": tallies.histograms(
            votes.books[is_counted], scores[is_counted], votes.shape[1]
        ),
        "counted_site_ratings": np.sort(rating_ids[is_counted[at]]),
        "is_young": np.array(snapshot.is_young),
    }
