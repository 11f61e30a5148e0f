"""The rebuild job."""

from typing import Any

import numpy as np
from django.utils import timezone

from catalog.collections.models import Item
from catalog.core import bulk
from catalog.core.frames import read_frame
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.ratings.models import SMALLEST_GROUP
from catalog.ratings.standing import admit_founders
from catalog.site.models import Revision
from catalog.sync.activity import note_activity
from catalog.workflows.admitting import admit_shared_books
from recommender.building import builds, ledger, personal, schedule, sizing
from recommender.building.bursts import record_bursts
from recommender.building.histograms import count_scores
from recommender.building.sharing import sharer
from recommender.building.snapshot import Snapshot, take_snapshot
from recommender.engine.arrays import Arrays, positions
from recommender.engine.imported import index_imported
from recommender.engine.personal.sizes import SIZES
from recommender.engine.similar.stage import fit_similar_stage
from recommender.models import TEXT_JOB_KIND, Build, Tuning


def run_rebuild(job: Job, progress: Progress) -> dict[str, Any]:
    # A command that was killed leaves its job behind, and the next command makes another.
    killed = Job.objects.unfinished().filter(kind=job.kind, kills__gt=0)
    builds.settle_interrupted(was_killed=killed.exists())
    if job.payload.get("only_if_changed") and schedule.is_up_to_date():
        return {"builds": []}
    admit_shared_books()
    revision = Revision.load().number
    with builds.building(Build.Stage.SIMILAR, revision) as similar:
        progress("Reading the catalog")
        note_activity()
        admit_founders()
        # Each table is read once, so a large cache would only hold memory.
        with bulk.tuned_for_bulk(cache_kb=4000):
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
        similar.arrays |= {"is_young": np.array(snapshot.is_young)}
        similar.arrays |= {**count_scores(snapshot), **_imported(snapshot), **snapshot.twins}
        similar.sizes |= {
            "books": len(snapshot.book_ids),
            "readers": len(snapshot.reader_ids),
            "ratings": len(snapshot.live.books),
            "similar pairs": len(similar.arrays["cosine.indices"]),
            "top-rated books": len(similar.arrays["top.books"]),
        }
    if job.payload.get("first_stage_only"):
        return {"builds": [similar.build.id]}
    second = _personal_stage(job, snapshot, tuning, similar, progress.span(0.1, 1))
    if facts.text_vectors.missing:
        # Only now, so that neither the lists nor the training's memory wait on the text model.
        queue.enqueue_once(TEXT_JOB_KIND)
    return {"builds": [similar.build.id, second.id]}


def _personal_stage(
    job: Job, snapshot: Snapshot, tuning: Tuning, similar: builds.Draft, progress: Progress
) -> Build:
    model_size = sizing.choose_size(snapshot.votes, job.kills)
    data = personal.describe_data(snapshot, tuning)
    kept = _kept_build(job, model_size, data)
    kind, revision = Build.Kind.ROUTINE if kept else Build.Kind.TRAINING, similar.build.revision
    if kept:
        # The ranker knows the signals at the size that it was trained on.
        model_size = kept.model_size
    Build.objects.filter(id=similar.build.id).update(kind=kind)
    with builds.building(
        Build.Stage.PERSONAL,
        revision,
        rests_on=similar.build,
        kind=kind,
        trained_at=kept.trained_at if kept else timezone.now(),
        trained_revision=kept.trained_revision if kept else revision,
        trained_on=kept.trained_on if kept else data,
        model_size=model_size,
        machine_mb=sizing.machine_mb(),
        warning=kept.warning if kept else sizing.describe_shortage(model_size, snapshot.votes),
    ) as draft:
        size = SIZES[model_size]
        draft.arrays |= personal.fit_personal(snapshot, similar.arrays, size, kept, progress)
        draft.sizes["lists learned from"] = int(draft.arrays.get("ranker.lists", 0))
    return draft.build


def _kept_build(job: Job, model_size: int, data: dict[str, Any]) -> Build | None:
    """The build whose ranker stays, or None to train one."""
    if job.payload.get("quick"):
        return personal.build_to_keep(model_size)
    if not job.payload.get("only_if_changed") or schedule.is_training_due():
        return None
    last = personal.build_to_keep(model_size)
    return None if last is None or personal.has_changed_greatly(last.trained_on, data) else last


def _imported(snapshot: Snapshot) -> Arrays:
    votes = snapshot.votes
    items = Item.objects.filter(collection__is_favourites=True).values_list("book", "collection")
    held = read_frame(items, book=np.int64, collection=np.int64)
    books = positions(snapshot.book_ids, held.book.to_numpy())
    favourites = books[books >= 0], held.collection.to_numpy()[books >= 0]
    is_imported = (snapshot.days == 0)[votes.readers] & votes.is_public
    return index_imported(votes.where(is_imported), snapshot.reader_ids, favourites)
