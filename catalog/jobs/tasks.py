from celery import shared_task

from catalog.jobs import queue


@shared_task
def run_job(job_id: int) -> None:
    queue.run(job_id)
    queue.wake_waiting()


@shared_task
def sweep() -> None:
    queue.note_worker_alive()
    queue.requeue_expired()
    queue.wake_waiting()
