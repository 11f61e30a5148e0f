"""Keeping a web process small."""

import ctypes
import gc
import sys
from importlib import import_module

# REST framework loads these if they are installed, for PostgreSQL's own fields, its test client
# and its browsable pages. The API uses none of those, and they hold 11 MB.
REST_FRAMEWORK_EXTRAS = ("django.contrib.postgres", "requests", "pygments")


def load_rest_framework_without_extras() -> None:
    """Other code can still import them afterwards."""
    hidden = [name for name in REST_FRAMEWORK_EXTRAS if name not in sys.modules]
    # An import fails for a name that stands there as None.
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    import_module("rest_framework.compat")
    for name in hidden:
        del sys.modules[name]


def return_free_memory() -> None:
    # Django's connections refer to themselves, so only the collector frees them.
    gc.collect()
    if sys.platform == "linux":
        # By itself, glibc returns only what is free at the very end of its heap.
        ctypes.CDLL(None).malloc_trim(0)
