from pathlib import Path

from django.db import models

from catalog import folders

FOLDER_KIND = "search"


class Snapshot(models.Model):
    """A search index of the books as they were at one revision. The latest serves."""

    folder = models.CharField(max_length=32)
    revision = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.folder

    @property
    def path(self) -> Path:
        return folders.locate(FOLDER_KIND, self.folder)
