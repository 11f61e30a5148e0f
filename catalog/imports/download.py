"""Fetching an open data set from its makers."""

from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from rich.console import Console
from rich.progress import DownloadColumn, Progress

from catalog.imports.reading.limits import ImportRefused, SizeLimit


def download(urls: list[str], folder: Path) -> None:
    console, allowance = Console(stderr=True), SizeLimit()
    with Progress(*Progress.get_default_columns(), DownloadColumn(), console=console) as bar:
        for url in urls:
            name = url.rpartition("/")[2]
            try:
                with urlopen(url, timeout=60) as answer, (folder / name).open("wb") as file:
                    size = answer.length
                    task = bar.add_task(name, total=size)
                    while block := answer.read(2**16):
                        allowance.spend(size=file.write(block))
                        bar.advance(task, len(block))
                    if size not in (None, file.tell()):
                        raise HTTPException("the connection closed early")
            except (OSError, HTTPException, ValueError) as error:
                raise ImportRefused(f"Cannot download {url}: {error}.") from None
