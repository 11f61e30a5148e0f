from django.db import models

FOLDER_KIND = "search"
# Raise it when the fields or the words in them change. An older index counts as missing.
INDEX_FORMAT = 2


class SearchIndex(models.Model):
    """A search index of the books as they were at one revision. The latest serves."""

    folder = models.CharField(max_length=32)
    format = models.PositiveSmallIntegerField(db_default=1)
    revision = models.BigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.folder
