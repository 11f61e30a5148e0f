"""Telling whether a stored ranker was trained on the signals as they are now."""

import hashlib
from functools import cache
from pathlib import Path

from recommender.engine.personal import signals


@cache
def signals_digest() -> str:
    """Of the code that makes the ranker's features. Importing that would load Numba and SciPy."""
    folder = Path(__file__).parent
    shared = ("fit_data.py", "recency.py", "shortlist.py", "topics.py")
    files = [folder / name for name in shared]
    for path in signals.__path__:
        files += sorted(Path(path).glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
