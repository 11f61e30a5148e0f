"""A background's ratings as numbers. Large files are read a block at a time, to spare memory."""

import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
import webencodings
from numpy.typing import NDArray

from catalog.imports.formats.columns import RATING_KINDS, TO_READ
from catalog.imports.reading.cleaning import clean
from catalog.imports.reading.containers import FilePart
from catalog.imports.reading.files import CheckedImport, PartlyRead, open_parts
from catalog.imports.reading.layout import encoding_of
from catalog.imports.reading.tables import ImportTable
from catalog.jobs.progress import Progress
from catalog.ratings.models import MAX_SCORE

BLOCK_LINES = 50_000


class VoteReader:
    def __init__(self, work_of_code: dict[str, int]) -> None:
        self._work_of_code = work_of_code
        self._readers: dict[str, int] = {}
        # For each rating, its reader, work and score as one number that sorts in that order.
        self._blocks: list[NDArray[np.int64]] = [np.zeros(0, np.int64)]
        # By the `id` of a table, how many of its rows name no book of the background.
        self.unmatched: Counter[int] = Counter()

    def read(self, contents: CheckedImport, payload: dict[str, Any], progress: Progress) -> None:
        """Afterwards the tables that were partly read account for all of their files' rows."""
        partly_read = {id(each.table) for each in contents.partly_read}
        for table in contents.tables:
            if table.kind in RATING_KINDS and id(table) not in partly_read:
                self._add(table, table.rows)
        with open_parts(payload["files"]) as parts:
            for at, each in enumerate(contents.partly_read):
                span = progress.span(at / len(partly_read), (at + 1) / len(partly_read))
                self._read_whole(each, parts[each.part], contents.source, span)

    def scores(self, work_count: int) -> sp.csr_array[Any, Any]:
        """Shape (readers, works), with each reader's highest score for a work, plus 1."""
        packed = np.concatenate(self._blocks)
        self._blocks.clear()
        packed.sort()
        pairs = packed >> 4
        packed = packed[np.append(pairs[1:] != pairs[:-1], True)[: len(packed)]]
        del pairs
        starts = np.searchsorted(packed, np.arange(len(self._readers) + 1) << 32).astype(np.int32)
        works, scores = (packed.astype(np.uint32) >> 4).astype(np.int32), packed.astype(np.int8)
        return sp.csr_array(((scores & 15) + 1, works, starts), (len(self._readers), work_count))

    def _read_whole(
        self, file: PartlyRead, part: FilePart, source: str, progress: Progress
    ) -> None:
        table, reading = file.table, file.reading
        lines = _lines_of(part)
        header = list(islice(lines, reading.layout.start))
        # Only the rejected lines are kept, for the file of rejected rows.
        table.text.lines, table.rejected, table.remarks = list(header), {}, {}
        kept = before = 0
        while block := list(islice(lines, BLOCK_LINES)):
            progress(f"Reading {part.name}", 1 - 1 / (1 + kept / 2_000_000))
            # A quoted cell may go on in the next line.
            if sum(line.count('"') for line in block) % 2:
                block += _to_closing_quote(lines)
            [read] = reading.tables(header + block, table.kind)
            clean(read, source, table.scale or MAX_SCORE, self._work_of_code)
            self._add(table, read.rows)
            kept += len(read.rows)
            for line, cause in read.rejected.items():
                table.rejected[before + line] = cause
                table.text.lines += [""] * (before + line - len(table.text.lines))
                table.text.lines[before + line - 1] = read.text.lines[line - 1]
            before += len(block)
        table.rows = pd.DataFrame(index=pd.RangeIndex(kept))

    def _add(self, table: ImportTable, rows: pd.DataFrame) -> None:
        works = rows.code.map(self._work_of_code.get).to_numpy(float, na_value=np.nan)
        is_known = ~np.isnan(works)
        self.unmatched[id(table)] += int((~is_known).sum())
        if table.kind == TO_READ:
            return
        rows, known = rows[is_known], self._readers
        readers = np.array([known.setdefault(each, len(known)) for each in rows.reader], np.int64)
        scores = rows.score.to_numpy(np.int64)
        self._blocks.append(readers << 32 | works[is_known].astype(np.int64) << 4 | scores)


def _lines_of(part: FilePart) -> Iterator[str]:
    """As `decode_lines` gives them."""
    encoding, file = encoding_of(part.head()), part.open()
    texts, _ = webencodings.iter_decode(iter(lambda: file.read(2**20), b""), encoding)
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    for text in texts:
        *lines, rest = (rest + newlines.decode(text)).split("\n")
        yield from (f"{line}\n" for line in lines)
    if rest := rest + newlines.decode("", final=True):
        yield rest


def _to_closing_quote(lines: Iterator[str]) -> Iterator[str]:
    for line in islice(lines, 1000):
        yield line
        if line.count('"') % 2:
            return
