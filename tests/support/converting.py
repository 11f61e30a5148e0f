import io

from catalog.imports.formats import registry
from catalog.imports.formats.base import START_BYTES


def converted(data):
    """The rows that the one format which knows these bytes makes of them."""
    [found] = [each for each in registry.formats() if each.converts(data[:START_BYTES])]
    return list(found.convert(io.BytesIO(data)))[1:]
