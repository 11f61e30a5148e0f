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
def run_and_wait(kind: str, payload: dict[str, Any], in_order: bool = False) -> Job:
    """Run a job in this process, or follow the worker that claims it first.

    `in_order` first ends earlier jobs of its kind, which would otherwise write over it later.
    """
    processes.offer_to_be_killed_first()
    job = Job.objects.create(kind=kind, payload=payload)
    with progress_bar() as show:
        try:
            earlier = Job.objects.unfinished().filter(kind=kind, id__lt=job.id).order_by("id")
            for each in [*(earlier if in_order else ()), job]:
                _see_through(each, show)
        except KeyboardInterrupt:
            Job.objects.filter(id=job.id).unfinished().update(
                status=Job.Status.FAILED, error="Stopped by the operator.", finished_at=Now()
            )
            raise CommandError(
                "Stopped. Run the command again to finish.", returncode=130
            ) from None
    if job.status == Job.Status.FAILED:
        raise CommandError(job.error)
    return job


def _see_through(job: Job, show: queue.Watcher) -> None:
    while True:
        retries.requeue_expired()
        queue.run(job.id, show)
        job.refresh_from_db()
        if job.is_finished:
            return
        show(job.activity or job.error or f"Waiting for another {job.kind} to end", job.progress)
        time.sleep(0.2)
