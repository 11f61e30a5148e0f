"""Fetching goodbooks-10k from its makers."""

from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from django.conf import settings
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from catalog.imports.reading.limits import Allowance, Refusal

FILES = ["books.csv", "tags.csv", "book_tags.csv", "to_read.csv", "ratings.csv"]


def download_goodbooks(folder: Path) -> None:
    console, allowance = Console(stderr=True), Allowance()
    with Progress(*Progress.get_default_columns(), DownloadColumn(), console=console) as bar:
        for name in FILES:
            address = f"{settings.GOODBOOKS_URL}/{name}"
            try:
                with urlopen(address, timeout=60) as answer, (folder / name).open("wb") as file:
                    size = answer.length
                    task = bar.add_task(name, total=size)
                    while block := answer.read(2**16):
                        allowance.spend(size=file.write(block))
                        bar.advance(task, len(block))
                    if size not in (None, file.tell()):
                        raise HTTPException("the connection closed early")
            except (OSError, HTTPException, ValueError) as error:
                raise Refusal(f"Cannot download {address}: {error}.") from None
