from celery import shared_task

from catalog.core import bulk
from catalog.jobs import queue
from catalog.jobs.models import Job


@shared_task
def run_job(job_id: int) -> None:
    queue.run(job_id)
    queue.wake_waiting()


@shared_task
def sweep() -> None:
    queue.note_worker_alive()
    queue.requeue_expired()
    queue.wake_waiting()
    if not Job.objects.unfinished().filter(kind="import").exists():
        bulk.checkpoint()
