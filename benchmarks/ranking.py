"""Score the product's lists with the yardstick, from outside, each seed in a new data folder."""

import argparse
import json
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import run_python


def one_seed(yardstick: Path, seed: int, scratch: Path) -> pd.DataFrame:
    split, site, lists = scratch / "split", scratch / "site", scratch / "bookrec.csv"
    run_python([yardstick, "split", split, "--seed", str(seed)])
    run_python([yardstick, "peers", split])
    run_python(["-m", "bookrec", "import_csv", split / "train", "--public-readers"], site)
    run = run_python(["-m", "bookrec", "recommend", "--readers", split / "readers.txt"], site)
    lists.write_text(run.output)
    return pd.DataFrame(
        json.loads(run_python([yardstick, "score", split, lists, "--json"]).output)
    ).T


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("yardstick", type=Path, help="yardstick.py")
    parser.add_argument("seeds", type=int, nargs="+")
    options = parser.parse_args()
    tables = []
    for seed in options.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            tables.append(one_seed(options.yardstick, seed, Path(scratch)))
        print(f"Seed {seed}\n{tables[-1].round(4).to_string()}\n", flush=True)
    mean = pd.concat(tables).groupby(level=0).mean()
    ours, peers = mean.ndcg["bookrec"], mean.ndcg.drop("bookrec")
    print(f"Mean\n{mean.round(4).to_string()}\n")
    print(f"{ours / peers.max():.3f}× the best peer")
    print(f"{ours / peers['plain-cosine']:.2f}× plain cosine")


if __name__ == "__main__":
    main()
