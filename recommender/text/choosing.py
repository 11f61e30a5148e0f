"""The operator's choice to have a text model or not. Web processes can afford to import this."""

from django.db import transaction

from catalog.core import folders
from catalog.jobs import queue
from catalog.jobs.models import Job
from catalog.site.models import record_change
from recommender.models import TEXT_FOLDER_KIND, TEXT_JOB_KIND, TextModel

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
OFFER = (
    "It reads descriptions and subjects in English, and so finds better matches for books that "
    "few have rated. It is one download of 23 MB from huggingface.co, and runs on this server."
)


def ask_to_install() -> None:
    if not Job.objects.unfinished().filter(kind=TEXT_JOB_KIND, payload__has_key="install").exists():
        queue.enqueue(TEXT_JOB_KIND, {"install": DEFAULT_MODEL})


def remove_model() -> bool:
    """With its vectors. False if there was none."""
    with transaction.atomic():
        model = TextModel.objects.first()
        if model is None:
            return False
        model.delete()
        record_change(bulk=True)
    folders.remove(TEXT_FOLDER_KIND, model.folder)
    folders.remove(TEXT_FOLDER_KIND, model.vectors_folder)
    return True
