"""Compare the routine rebuild with a training, at full size, after a tenth more ratings."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import RATINGS, write_full_size
from benchmarks.measure import run_python
from benchmarks.yardstick.scoring import score_files
from benchmarks.yardstick.splits import Split, split_book_crossing

BOOKREC = ["-m", "bookrec"]


def write_split(dump: Path, seed: int, scratch: Path) -> Path:
    """The yardstick's, with one training rating in eleven moved from `train/` to `later/`."""
    full, split = write_full_size(dump, scratch / "full"), scratch / "split"
    split_book_crossing(split, Path(shutil.make_archive(str(full), "zip", full)), seed)
    ratings = pd.read_csv(split / "train" / RATINGS, sep=";", dtype=str)
    is_later = np.random.default_rng(seed).random(len(ratings)) < 1 / 11
    for name, rows in {"train": ratings[~is_later], "later": ratings[is_later]}.items():
        (split / name).mkdir(exist_ok=True)
        rows.to_csv(split / name / RATINGS, sep=";", index=False)
    (split / "lists").mkdir()
    return split


def add(data: Path, site: Path) -> None:
    run_python([*BOOKREC, "import_csv", data, "--public-readers", "--no-rebuild"], site)


def rebuild(label: str, split: Path, site: Path, *options: str) -> None:
    run = run_python([*BOOKREC, "rebuild", *options], site)
    print(f"{label}: {run.seconds:.0f} s, {run.cpu_seconds:.0f} s of CPU, {run.peak_mb:.0f} MB")
    print(run.output, flush=True)
    command = [*BOOKREC, "recommend", "--readers", str(split / "readers.txt"), "--top", "100"]
    (split / f"lists/{label}.csv").write_text(run_python(command, site).output)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rebuilding", description=__doc__)
    parser.add_argument("dump", type=Path, help="BX-CSV-Dump.zip")
    parser.add_argument("seed", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        split, site = write_split(options.dump, options.seed, Path(scratch)), Path(scratch) / "site"
        add(split / "train", site)
        rebuild("before", split, site)
        add(split / "later", site)
        rebuild("routine", split, site, "--quick")
        rebuild("trained", split, site)
        scores = score_files(Split.load(split), sorted(split.glob("lists/*.csv")))
    print(scores.round(4).to_string())
    ratio = scores.ndcg["routine"] / scores.ndcg["trained"]
    print(f"\nThe routine rebuild has {ratio:.3f}× the NDCG of a fresh training.")


if __name__ == "__main__":
    main()
