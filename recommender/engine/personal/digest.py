"""Telling whether a stored ranker was trained on the signals as they are now."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def signals_digest() -> str:
    """Of the code that makes the ranker's features. Importing that would load Numba and SciPy."""
    folder = Path(__file__).parent
    shared = ("fit_data.py", "recency.py", "shortlist.py", "topics.py")
    files = [*(folder / name for name in shared), *sorted(folder.glob("signals/*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
