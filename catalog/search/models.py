from django.db import models

FOLDER_KIND = "search"


class SearchIndex(models.Model):
    """A search index of the books as they were at one revision. The latest serves."""

    folder = models.CharField(max_length=32)
    revision = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.folder
