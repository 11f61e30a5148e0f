from catalog.jobs import queue
from recommender.building import schedule, tidying


def rebuild_if_changed() -> None:
    if schedule.is_due():
        queue.enqueue(schedule.JOB_KIND, {"only_if_changed": True})


def tidy_up() -> None:
    tidying.tidy()
