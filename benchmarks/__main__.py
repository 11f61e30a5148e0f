"""Time the import, the cosine and the rebuild against their peers, side by side, at full size."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.data import write_full_size
from benchmarks.measure import Run, median_run, run_python

DATABASE = "bookrec.sqlite3"
BARE, IMPORT = "read_csv + executemany", "bookrec import_csv"
ALS, REBUILD = "implicit ALS fit", "bookrec rebuild"
COSINES = {
    "implicit": "implicit CosineRecommender.fit",
    "default": "bookrec cosine",
    "plain": "bookrec cosine, every pair kept",
}


def one_round(data: Path, scratch: Path) -> dict[str, Run]:
    bare, site = scratch / "bare", scratch / "site"
    for folder in (bare, site):
        shutil.rmtree(folder, ignore_errors=True)
        run_python(["-m", "bookrec", "migrate"], folder)
    command = ["-m", "bookrec", "import_csv", str(data), "--public-readers", "--no-rebuild"]
    runs = {
        BARE: run_python(["-m", "benchmarks.bare_import", data, bare / DATABASE]),
        IMPORT: run_python(command, site),
        "bookrec import_csv, repeated": run_python(command, site),
    }
    for name, label in COSINES.items():
        run = run_python(["-m", "benchmarks.cosine_fit", name, site / DATABASE])
        runs[label] = run._replace(seconds=float(run.output))
    return runs


def rebuild_round(site: Path) -> dict[str, Run]:
    als = run_python(["-m", "benchmarks.als_fit", site / DATABASE])
    rebuild = run_python(["-m", "bookrec", "rebuild"], site)
    print(rebuild.output)
    return {ALS: als._replace(seconds=float(als.output)), REBUILD: rebuild}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("dump", type=Path, help="BX-CSV-Dump.zip")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rounds = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        data = write_full_size(options.dump, Path(scratch) / "data")
        for _ in range(options.rounds):
            for label, run in one_round(data, Path(scratch)).items():
                rounds[label].append(run)
        runs = {label: median_run(each) for label, each in rounds.items()}
        runs |= rebuild_round(Path(scratch) / "site")
    for label, run in runs.items():
        print(f"{label:36} {run.seconds:7.2f} s {run.peak_mb:7.0f} MB")
    print(f"\nThe import takes {runs[IMPORT].seconds / runs[BARE].seconds:.2f}× the bare one.")
    print(f"The rebuild takes {runs[REBUILD].seconds / runs[ALS].seconds:.2f}× the ALS fit.")
    for name in ("default", "plain"):
        ratio = runs[COSINES["implicit"]].seconds / runs[COSINES[name]].seconds
        print(f"{COSINES[name]}: {ratio:.2f}× as fast as implicit.")


if __name__ == "__main__":
    main()
