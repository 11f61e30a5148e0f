"""Score the product's lists with the yardstick, from outside, each split on a site of its own.

Seeds give all of Book-Crossing with public readers, or with --readers a small site of private ones.
With --until, the site is a library whose readers are private.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import data
from benchmarks.measure import Run, run_python
from benchmarks.yardstick.peers import PEERS, write_peers
from benchmarks.yardstick.scoring import score_files
from benchmarks.yardstick.splits import Split, split_book_crossing, split_library

OURS, WITH_BACKGROUND = "bookrec", "bookrec-with-background"


def bookrec(site: Path, *arguments: str | Path) -> Run:
    return run_python(["-m", "bookrec", *arguments], site)


def write_splits(options: argparse.Namespace, scratch: Path) -> Iterator[Path]:
    for seed in options.seeds:
        split_book_crossing(scratch / f"seed-{seed}", options.data, seed, options.readers)
        yield scratch / f"seed-{seed}"
    for day in options.until:
        split_library(scratch / f"until-{day.date()}", options.data, day)
        yield scratch / f"until-{day.date()}"


def first_sites(catalog: Path | None, background: Path | None, scratch: Path) -> dict[str, Path]:
    """By the name of their lists, sites that hold what is the same for every split."""
    sites = {OURS: scratch / OURS}
    sites[OURS].mkdir()
    if catalog:
        bookrec(sites[OURS], "import_csv", catalog, "--no-rebuild")
    if background:
        sites[WITH_BACKGROUND] = shutil.copytree(sites[OURS], scratch / WITH_BACKGROUND)
        bookrec(sites[WITH_BACKGROUND], "import_csv", background, "--background", "--no-rebuild")
    return sites


def write_lists(split: Path, name: str, first_site: Path, importing: list[str | Path]) -> None:
    site = shutil.copytree(first_site, split / "site")
    bookrec(site, "import_csv", *importing, "--no-rebuild")
    rebuild = bookrec(site, "rebuild")
    cost = f"{rebuild.seconds:.0f} s, {rebuild.cpu_seconds:.0f} s of CPU, {rebuild.peak_mb:.0f} MB"
    print(f"{split.name}, {name}: the rebuild took {cost}.", flush=True)
    lists = bookrec(site, "recommend", "--readers", split / "readers.txt", "--top", "100")
    (split / f"lists/{name}.csv").write_text(lists.output)
    shutil.rmtree(site)


def score_splits(options: argparse.Namespace, scratch: Path) -> Iterator[pd.DataFrame]:
    sites: dict[str, Path] = {}
    for split in write_splits(options, scratch):
        train = split / "train"
        importing: list[str | Path] = [train / data.RATINGS if options.readers else train]
        if not options.readers and not options.until:
            importing.append("--public-readers")
        # The catalog is most of a small site's import.
        catalog = train / data.BOOKS if options.readers else None
        sites = sites or first_sites(catalog, options.background, scratch)
        write_peers(split, options.peers)
        for name, site in sites.items():
            write_lists(split, name, site, importing)
        yield score_files(Split.load(split), sorted(split.glob("lists/*.csv")))
        shutil.rmtree(split)


def report(tables: list[pd.DataFrame]) -> None:
    mean = pd.concat(tables).groupby(level=0).mean()
    print(f"Mean\n{mean.round(4).to_string()}\n")
    is_ours = mean.index.isin([OURS, WITH_BACKGROUND])
    for figure in ("ndcg", "ndcg_new_authors"):
        peers = mean[figure][~is_ours]
        for name, value in mean[figure][is_ours].items():
            print(f"{name}, {figure}: {value / peers.max():.3f}× the best peer, {peers.idxmax()}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument(
        "data", type=Path, help="BX-CSV-Dump.zip, or a folder with catalog.csv and loans.csv"
    )
    parser.add_argument("seeds", type=int, nargs="*", help="For Book-Crossing")
    parser.add_argument("--readers", type=int, help="A small site, with only so many readers")
    parser.add_argument(
        "--until", type=pd.Timestamp, nargs="+", default=[], help="The first days to hide"
    )
    parser.add_argument("--background", type=Path, help="Also score a site that borrows from this")
    parser.add_argument(
        "--peers", nargs="+", choices=PEERS, default=PEERS, help="The last two are the slowest"
    )
    options = parser.parse_args()
    if options.data.is_dir() and (options.seeds or options.readers or not options.until):
        parser.error("A library's folder needs --until, and takes no seeds or --readers.")
    if not options.data.is_dir() and (options.until or not options.seeds):
        parser.error("Book-Crossing needs seeds, and has no dates.")
    tables = []
    with tempfile.TemporaryDirectory() as scratch:
        for table in score_splits(options, Path(scratch)):
            print(f"{table.round(4).to_string()}\n", flush=True)
            tables.append(table)
    report(tables)


if __name__ == "__main__":
    main()
