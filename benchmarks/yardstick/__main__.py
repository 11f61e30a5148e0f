import argparse
from pathlib import Path

import pandas as pd

from benchmarks import yardstick
from benchmarks.yardstick.peers import write_peers
from benchmarks.yardstick.scoring import score_files
from benchmarks.yardstick.splits import Split, split_book_crossing, split_library


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.yardstick", description=yardstick.__doc__
    )
    steps = parser.add_subparsers(dest="step", required=True)
    split = steps.add_parser("split", help="Write FOLDER/train/ and FOLDER/readers.txt")
    peers = steps.add_parser("peers", help="Write each peer's lists to FOLDER/lists/")
    score = steps.add_parser("score", help="Score the peers' lists and the given ones")
    for step in (split, peers, score):
        step.add_argument("folder", type=Path)
    split.add_argument(
        "data", type=Path, help="BX-CSV-Dump.zip, or a folder with catalog.csv and loans.csv"
    )
    split.add_argument("--seed", type=int, default=0)
    split.add_argument("--readers", type=int, help="A small site, with only so many readers")
    split.add_argument("--until", type=pd.Timestamp, help="For a library: the first day to hide")
    score.add_argument("lists", type=Path, nargs="*", help="As `recommend --top 100` writes them")
    options = parser.parse_args()

    if options.step == "split" and options.data.is_dir() != bool(options.until):
        parser.error("A library's folder needs --until, and Book-Crossing has no dates.")
    if options.step == "split" and options.until:
        split_library(options.folder, options.data, options.until)
    elif options.step == "split":
        split_book_crossing(options.folder, options.data, options.seed, options.readers)
    elif options.step == "peers":
        write_peers(options.folder)
    else:
        paths = [*sorted(options.folder.glob("lists/*.csv")), *options.lists]
        print(score_files(Split.load(options.folder), paths).round(4).to_string())


if __name__ == "__main__":
    main()
