"""The import job, for a background. It writes nothing until its last moment."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from django.conf import settings
from django.core.files import File
from django.utils.module_loading import import_string

from catalog.imports import rejected, uploads
from catalog.imports.background.keeping import replace_background
from catalog.imports.background.votes import VoteReader
from catalog.imports.background.works import read_works
from catalog.imports.download import fetch
from catalog.imports.formats import registry
from catalog.imports.formats.columns import RATING_KINDS
from catalog.imports.models import Background
from catalog.imports.questions import lasting_answers, questions_about, unanswered
from catalog.imports.reading.files import read_import
from catalog.imports.reading.limits import ImportRefused, SizeLimit
from catalog.imports.report import (
    describe_left_out,
    describe_reading,
    file_report,
    rejection_causes,
)
from catalog.jobs.lease import held
from catalog.jobs.models import Job
from catalog.jobs.progress import Progress
from catalog.jobs.queue import NeedsAnswer


def import_background(job: Job, progress: Progress) -> dict[str, Any]:
    if "download" in job.payload and not job.payload["files"]:
        _download(job, progress.span(0, 0.1))
    contents = read_import(job.payload, progress.span(0.1, 0.2))
    tables = contents.tables
    if not any(table.kind == "books" and len(table.rows) for table in tables):
        raise ImportRefused("A background needs its table of books in the same import.")
    progress("Merging editions into books", 0.2)
    works = read_works(contents)
    for table in tables:
        if table.kind not in (*RATING_KINDS, "books") and not table.rejected:
            # To spare memory, since only the number of its rows is still needed.
            table.rows = pd.DataFrame(index=pd.RangeIndex(len(table.rows)))
            table.text = replace(table.text, lines=[])
    votes = VoteReader(works.of_code)
    votes.read(contents, job.payload, progress.span(0.3, 0.8))
    questions = questions_about(contents, [], job.payload)
    if open_questions := unanswered(questions, job.payload):
        raise NeedsAnswer({"questions": open_questions, "left_out": describe_left_out(contents)})
    report = {
        **describe_reading(contents),
        "answered": lasting_answers(questions),
        "files": [
            file_report(table, np.zeros(len(table.rows), np.int8), votes.unmatched[id(table)])
            for table in tables
        ],
        "causes": rejection_causes(tables),
        "rejected_path": rejected.save(job.id, tables),
        "warnings": [],
    }
    credit, title = contents.credit, contents.title
    # The tables hold more memory than all that follows.
    del contents, tables, table

    progress("Finding which books are alike", 0.8)
    scores = votes.scores(len(works.authors))
    digest, books = import_string(settings.BACKGROUND_DIGESTER)(works, scores)
    if not books:
        raise ImportRefused(
            "These files would be of no use as background: none of their books has subjects, "
            "or three readers."
        )
    progress("Saving the background", 0.95)
    background = Background(title=title, books=books, ratings=scores.nnz, digest=digest)
    replace_background(background, credit)
    note = (
        f"{title} is now the background, with {books:,} books and {scores.nnz:,} ratings. "
        "It adds nothing to the site itself, so its rows count as unchanged."
    )
    return report | {"notes": [note]}


def _download(job: Job, progress: Progress) -> None:
    """For the admin's button. The files become the job's uploads, and go when it ends."""
    urls, allowance = registry.downloadable()[job.payload["download"]].download_urls(), SizeLimit()
    with TemporaryDirectory() as folder, ExitStack() as stack:
        for at, url in enumerate(urls):
            tell = partial(progress, f"Fetching {url.rpartition('/')[2]}", at / len(urls))
            fetch(url, Path(folder), allowance, shown_as=url, show=lambda *_, tell=tell: tell())
        paths = sorted(Path(folder).iterdir())
        files = [File(stack.enter_context(path.open("rb"))) for path in paths]
        job.payload |= {"files": uploads.store(files)}
    held(job).update(payload=job.payload)
