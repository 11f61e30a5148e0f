"""Moving large tables between the database and pandas."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import QuerySet

from catalog.core.bulk import CHUNK_ROWS

NONE = np.array(None)


def read_frame(rows: QuerySet[Any, Any], **dtypes: Any) -> pd.DataFrame:
    """The rows of a `values_list()`, as columns with these names and types, in this order."""
    sql, params = rows.order_by().query.sql_with_params()
    parts = []
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        while True:
            chunk = cursor.fetchmany(20_000)
            parts.append(pd.DataFrame(chunk, columns=list(dtypes), dtype=object).astype(dtypes))
            if not chunk:
                return pd.concat(parts, ignore_index=True)


def as_rows(frame: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Plain Python values, with None for those that are missing."""
    values = (np.where(frame[c].isna(), NONE, frame[c].astype(object)).tolist() for c in columns)
    return zip(*values, strict=True)


def chunks(frame: pd.DataFrame, together: str | None = None) -> Iterator[pd.DataFrame]:
    """Slices to write one at a time. Rows that share a value of `together` stay in one slice."""
    starts = np.arange(0, len(frame), CHUNK_ROWS)
    if together:
        frame = frame.sort_values(together, kind="stable")
        keys = frame[together].to_numpy()
        starts = np.unique(np.searchsorted(keys, keys[starts]))
    for start, stop in zip(starts, [*starts[1:], len(frame)], strict=False):
        yield frame.iloc[start:stop]
