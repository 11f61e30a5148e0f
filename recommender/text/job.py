"""The job that encodes the books which have no vector, and first installs a model if asked to."""

from typing import Any

import numpy as np

from catalog.core import folders
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.jobs.queue import JobError
from catalog.site.models import record_change
from recommender.engine.arrays import Ints
from recommender.engine.similar.text_vectors import quantised
from recommender.models import TEXT_FOLDER_KIND, TextModel
from recommender.text.books import book_texts
from recommender.text.encoder import Encoder, UnusableModel
from recommender.text.installing import install
from recommender.text.vectors import Inventory, store_vectors, take_inventory

# A job that is stopped loses the work on this many books at most.
SAVE_EVERY = 10_000
# Fewer new vectors can wait for the next routine rebuild.
WORTH_A_REBUILD = 100
DAMAGED = "The text model is missing or damaged, so new books go without it. Install it again."


def run_text_model(job: Job, progress: Progress) -> dict[str, Any]:
    if source := job.payload.get("install"):
        progress("Downloading the text model")
        install(source)
        # A second attempt need not download it again.
        Job.objects.filter(id=job.id).update(payload={})
    model = TextModel.objects.first()
    if model is None:
        return {"encoded": 0}
    inventory = take_inventory(model)
    if not inventory.missing:
        return {"encoded": 0}
    count = _encode_missing(model, inventory, progress)
    record_change(bulk=bool(source) or count >= WORTH_A_REBUILD)
    return {"encoded": count}


def open_encoder(model: TextModel) -> Encoder:
    folder = folders.fetch(TEXT_FOLDER_KIND, model.folder)
    if folder is None:
        raise JobError(DAMAGED)
    try:
        return Encoder(folder)
    except UnusableModel as error:
        raise JobError(f"{DAMAGED} {error}") from None


def _encode_missing(model: TextModel, inventory: Inventory, progress: Progress) -> int:
    """The new table starts with the vectors that are still wanted."""
    encoder = open_encoder(model)
    wanted, first = np.unique(inventory.digests, return_index=True)
    rows = inventory.rows[first]
    missing, digests = set(wanted[rows < 0].tolist()), wanted[rows >= 0].tolist()
    kept, total = len(digests), len(missing)
    table = np.zeros((len(wanted), encoder.width), np.int8)
    if kept:
        table[:kept] = inventory.table[rows[rows >= 0]]
    for book in book_texts(model.is_multilingual):
        if book.digest not in missing:
            continue
        progress("Reading the books with the text model", 1 - len(missing) / total)
        missing.remove(book.digest)
        table[len(digests)] = quantised(encoder.encode([book.text]))[0]
        digests.append(book.digest)
        if missing and (len(digests) - kept) % SAVE_EVERY == 0 and not _save(model, digests, table):
            return 0
    return len(digests) - kept if _save(model, digests, table) else 0


def _save(model: TextModel, digests: list[int], table: Ints) -> bool:
    """False if the model has been removed or replaced meanwhile."""
    folder = store_vectors(digests, table[: len(digests)])
    row = TextModel.objects.filter(digest=model.digest)
    is_saved = bool(row.update(vectors_folder=folder, book_count=len(digests)))
    folders.remove(TEXT_FOLDER_KIND, model.vectors_folder if is_saved else folder)
    model.vectors_folder = folder
    return is_saved
