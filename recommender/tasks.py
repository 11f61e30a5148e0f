from celery import shared_task

from catalog.jobs import queue
from recommender.building import schedule, tidying


@shared_task
def rebuild_if_changed() -> None:
    if schedule.is_due():
        queue.enqueue(schedule.JOB_KIND, {"only_if_changed": True})


@shared_task
def tidy_up() -> None:
    tidying.tidy()
