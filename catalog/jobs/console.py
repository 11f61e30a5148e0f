"""Running a job from a command, with or without a worker."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import CommandError
from django.db.models.functions import Now
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from catalog.core.restore_lock import using_site
from catalog.jobs import processes, queue, retries
from catalog.jobs.models import Job

# The exit status after Ctrl-C.
STOPPED = 130


@contextmanager
def progress_bar() -> Iterator[queue.Watcher]:
    """On standard error: a bar on a terminal, and otherwise a line for each activity."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)

        def show(activity: str, share: float) -> None:
            if not console.is_terminal and activity != bar.tasks[0].description:
                console.print(activity)
            bar.update(task, description=activity, completed=share)

        yield show


@using_site()
def run_and_wait(kind: str, payload: dict[str, Any]) -> Job:
    """Run a job in this process, or follow the worker that claims it first."""
    job = Job.objects.create(kind=kind, payload=payload)
    try:
        see_through(job)
    except KeyboardInterrupt:
        Job.objects.filter(id=job.id).unfinished().update(
            status=Job.Status.FAILED, error="Stopped by the operator.", finished_at=Now()
        )
        raise CommandError(
            "Stopped. Run the command again to finish.", returncode=STOPPED
        ) from None
    if job.status == Job.Status.FAILED:
        raise CommandError(job.error)
    return job


def see_through(*jobs: Job) -> None:
    """Run or follow each in turn, until it has ended or needs an answer."""
    processes.offer_to_be_killed_first()
    with progress_bar() as show:
        for job in jobs:
            while True:
                retries.requeue_expired()
                queue.run(job.id, show)
                job.refresh_from_db()
                if job.is_finished or job.status == Job.Status.DRAFT:
                    break
                waiting = f"Waiting for another {job.kind} to end"
                show(job.activity or job.error or waiting, job.progress)
                time.sleep(0.2)
