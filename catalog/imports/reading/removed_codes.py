"""Keeping an import from putting back an ISBN that the staff have taken from a book."""

from collections.abc import Sequence

import pandas as pd

from catalog.books.codes import REMOVED_PREFIX
from catalog.books.models import Edition
from catalog.imports.reading.tables import ImportTable


def set_aside_removed_codes(tables: Sequence[ImportTable]) -> None:
    """A row with such an ISBN goes by its stand-in, and so still finds the book."""
    stored = Edition.objects.filter(code__startswith=REMOVED_PREFIX).values_list("code", flat=True)
    stand_ins = {code.removeprefix(REMOVED_PREFIX): code for code in stored} if tables else {}
    if not stand_ins:
        return
    for table in tables:
        rows = table.rows
        codes = [stand_ins.get(code, code) for code in rows.code]
        more_codes = [tuple(stand_ins.get(code, code) for code in each) for each in rows.more_codes]
        rows["code"] = pd.Series(codes, rows.index, dtype=object)
        rows["more_codes"] = pd.Series(more_codes, rows.index, dtype=object)
