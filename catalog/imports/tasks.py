from catalog.imports.models import discard_finished_uploads


def discard_uploads() -> None:
    discard_finished_uploads()
