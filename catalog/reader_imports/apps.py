from django.apps import AppConfig


class ReaderImportsConfig(AppConfig):
    name = "catalog.reader_imports"
    # Tables and backups carry this label.
    label = "libraries"
