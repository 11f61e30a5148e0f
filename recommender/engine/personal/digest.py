"""Telling whether a stored ranker was trained on the signals as they are now."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def signals_digest() -> str:
    """Of the code that makes the ranker's features. Importing that would load Numba and SciPy."""
    folder = Path(__file__).parent
    files = [folder / "fit_data.py", folder / "shortlist.py", *sorted(folder.glob("signals/*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
