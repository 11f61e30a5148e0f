import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "bookrec.settings")

app = Celery("bookrec")
app.config_from_object("django.conf:settings", namespace="CELERY")
