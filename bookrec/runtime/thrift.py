"""Keeping a web process small."""

import ctypes
import gc
import sys
from importlib import import_module

# These modules load extras that no request uses, if they are installed, and work without them.
EXTRAS = {
    # For PostgreSQL's own fields, its test client and its browsable pages: 14 MB.
    "rest_framework.compat": ["django.contrib.postgres", "requests", "pygments"],
    # A second copy of BLAS, for `np.convolve` and the like in compiled code: 8 MB.
    "numba.np.arraymath": ["scipy.linalg.cython_blas"],
}


def import_without_extras() -> None:
    """Code that needs one of the extras can still import it afterwards."""
    for module, extras in EXTRAS.items():
        hidden = [name for name in extras if name not in sys.modules]
        # An import fails for a name that stands there as None.
        sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
        import_module(module)
        for name in hidden:
            del sys.modules[name]


def return_free_memory() -> None:
    # Django's connections refer to themselves, so only the collector frees them.
    gc.collect()
    if sys.platform == "linux":
        # By itself, glibc returns only what is free at the very end of its heap.
        ctypes.CDLL(None).malloc_trim(0)
