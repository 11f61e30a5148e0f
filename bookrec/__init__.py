# Loaded with the package, so that every process sends tasks to the configured broker.
from bookrec.celery import app as celery_app

__all__ = ["celery_app"]
