"""Score the product's lists with the yardstick, from outside, each seed in a new data folder."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import run_python
from benchmarks.yardstick.peers import write_peers
from benchmarks.yardstick.scoring import score_files
from benchmarks.yardstick.splits import Split, split_book_crossing


def one_seed(dump: Path, seed: int, scratch: Path) -> pd.DataFrame:
    split, site = scratch / "split", scratch / "site"
    split_book_crossing(split, dump, seed)
    write_peers(split)
    bookrec, readers = ["-m", "bookrec"], split / "readers.txt"
    run_python([*bookrec, "import_csv", split / "train", "--public-readers", "--no-rebuild"], site)
    rebuild = run_python([*bookrec, "rebuild"], site)
    print(f"Seed {seed}: the rebuild took {rebuild.seconds:.0f} s and {rebuild.peak_mb:.0f} MB.")
    lists = run_python([*bookrec, "recommend", "--readers", readers, "--top", "100"], site)
    (split / "lists/bookrec.csv").write_text(lists.output)
    return score_files(Split.load(split), sorted(split.glob("lists/*.csv")))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("dump", type=Path, help="BX-CSV-Dump.zip")
    parser.add_argument("seeds", type=int, nargs="+")
    options = parser.parse_args()
    tables = []
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            tables.append(one_seed(options.dump, seed, Path(scratch)))
        print(f"{tables[-1].round(4).to_string()}\n", flush=True)
    mean = pd.concat(tables).groupby(level=0).mean()
    ours, peers = mean.ndcg["bookrec"], mean.ndcg.drop("bookrec")
    print(f"Mean\n{mean.round(4).to_string()}\n")
    print(f"{ours / peers.max():.3f}× the best peer")
    print(f"{ours / peers['plain-cosine']:.2f}× plain cosine")


if __name__ == "__main__":
    main()
