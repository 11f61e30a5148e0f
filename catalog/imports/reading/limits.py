from typing import IO

from catalog.jobs.queue import JobError

MAX_BYTES = 2**30
MAX_FILES = 100
MAX_LINES = 25_000_000
MAX_COLUMNS = 200
MAX_CELL = 20_000
MAX_LINE_BYTES = 2**22


class ImportRefused(JobError):
    """The files cannot be imported. Nothing has been changed."""


class SizeLimit:
    """What one import may still take in. It is spent before anything is held in memory."""

    def __init__(self, most_bytes: int | None = None, most_lines: int | None = None) -> None:
        self._most_bytes, self._most_lines = most_bytes or MAX_BYTES, most_lines or MAX_LINES
        self._bytes = self._lines = self._files = 0

    def spend(self, *, size: int = 0, lines: int = 0, files: int = 0) -> None:
        self._bytes += size
        self._lines += lines
        self._files += files
        if self._bytes > self._most_bytes:
            limit = f"{self._most_bytes // 2**20:,} MB, unpacked"
        elif self._lines > self._most_lines:
            limit = f"{self._most_lines:,} lines"
        elif self._files > MAX_FILES:
            limit = f"{MAX_FILES} files"
        else:
            return
        raise ImportRefused(f"One import can hold at most {limit}. Split it.")

    def spend_on(self, name: str, stream: IO[bytes]) -> None:
        while block := stream.read(MAX_LINE_BYTES):
            lines = max(block.count(b"\n"), block.count(b"\r"))
            self.spend(size=len(block), lines=lines)
            if not lines and len(block) == MAX_LINE_BYTES:
                raise ImportRefused(f"{name} has a line of more than {MAX_LINE_BYTES // 2**20} MB.")
