from catalog.jobs.queue import JobError

MAX_BYTES = 2**30
MAX_FILES = 100
MAX_LINES = 25_000_000
MAX_COLUMNS = 200
MAX_CELL = 20_000


class Refusal(JobError):
    """The files cannot be imported. Nothing has been changed."""


def check_size(total_bytes: int) -> None:
    if total_bytes > MAX_BYTES:
        raise Refusal(f"One import can hold at most {MAX_BYTES // 2**20:,} MB, unpacked. Split it.")


def check_file_count(count: int) -> None:
    if count > MAX_FILES:
        raise Refusal(f"One import can hold at most {MAX_FILES} files, and this has {count:,}.")
