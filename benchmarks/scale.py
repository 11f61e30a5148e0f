"""Import and rebuild ten times Book-Crossing, and keep the data and the site."""

import argparse
from pathlib import Path

from benchmarks.data import write_full_size, write_ten_times
from benchmarks.measure import run_python


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("dump", type=Path, help="BX-CSV-Dump.zip")
    parser.add_argument("folder", type=Path, help="A new one, with 10 GB of room")
    options = parser.parse_args()
    full = write_full_size(options.dump, options.folder / "full")
    data = write_ten_times(full, options.folder / "ten-times")
    for command in (["import_csv", str(data), "--public-readers", "--no-rebuild"], ["rebuild"]):
        run = run_python(["-m", "bookrec", *command], options.folder / "ten-times-site")
        print(f"{command[0]}: {run.seconds:.0f} s, {run.peak_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
