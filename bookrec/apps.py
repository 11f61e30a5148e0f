from pathlib import Path

from django.apps import AppConfig
from django.conf import settings

from bookrec.runtime import datadir


class BookrecConfig(AppConfig):
    name = "bookrec"

    def ready(self) -> None:
        # DATABASE_URL may put it outside the data folder.
        database = settings.DATABASES["default"]
        if database["ENGINE"].endswith("sqlite3"):
            datadir.close_database_to_others(Path(database["NAME"]))
