from celery import shared_task

from catalog.imports.models import discard_finished_uploads


@shared_task
def discard_uploads() -> None:
    discard_finished_uploads()
