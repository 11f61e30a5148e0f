"""The site's storage, where other programs may keep files too."""

import re

from django.core.files.storage import default_storage


def paths_in(folder: str, pattern: str) -> list[str]:
    """The files whose whole name matches. Any other may be a stranger’s."""
    try:
        names = default_storage.listdir(folder)[1]
    except FileNotFoundError, NotADirectoryError:
        return []
    return [f"{folder}/{name}" for name in names if re.fullmatch(pattern, name)]
