"""Time the import of a MARC file against pymarc's reading of it, side by side."""

import argparse
import json
import random
import shutil
import tempfile
from collections import defaultdict
from itertools import accumulate, product
from pathlib import Path

from stdnum import ean

from benchmarks.measure import median_run, run_python

READ = "import pymarc, sys; print(sum(1 for _ in pymarc.MARCReader(open(sys.argv[1], 'rb'))))"
PYMARC, IMPORT = "pymarc, reading", "bookrec import_csv"
_SYLLABLES = [a + b for a, b in product("bdfghklmnprstvw", ["a", "e", "i", "o", "un", "er", "al"])]
_PLACES = ["England", "France", "United States", "Japan", "Norway", "Mexico"]
_FORMS = ["Fiction", "Juvenile fiction", "Biography", "Juvenile literature", "Poetry"]
_GENRES = ["Novels", "Detective and mystery fiction", "Romance fiction", "Fantasy fiction"]


class RecordWriter:
    """Distinct records of some 30 fields and 2 KB, as a public library's Koha exports them."""

    def __init__(self, count: int) -> None:
        self.random = random.Random(0)
        self.words = [self.new_word() for _ in range(50_000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.names = [
            f"{self.new_word()}, {self.new_word()}".title() for _ in range(count // 2 + 1)
        ]
        self.topics = [self.phrase(2) for _ in range(8000)]
        self.publishers = [f"{self.new_word().title()} Press" for _ in range(3000)]

    def new_word(self) -> str:
        word = "".join(self.random.choices(_SYLLABLES, k=self.random.randint(2, 3)))
        return word + "é" if self.random.random() < 0.005 else word

    def phrase(self, length: int) -> str:
        words = self.random.choices(self.words, cum_weights=self.weights, k=length)
        return " ".join(words).capitalize()

    def fields(self, number: int) -> list[str]:
        chance, pick, between = self.random.random, self.random.choice, self.random.randint
        author, year = pick(self.names), between(1950, 2025)
        isbns = [f"9781{2 * number + at:08}" for at in range(between(1, 2))]
        dewey, surname = f"{between(0, 999):03}.{between(1, 99)}", author.partition(",")[0]
        subtitle = f" :$b{self.phrase(5).lower()}" if chance() < 0.4 else ""
        fields = [
            f"001ocm{number:08}",
            "003OCoLC",
            "00520240101120000.0",
            f"008200101s{year}    nyu    {pick('  jde')}      000 1 eng d",
            f"010  $a  {year}{number:06}",
            *(f"020  $a{isbn}{ean.calc_check_digit(isbn)}$q(hardcover)" for isbn in isbns),
            f"035  $a(OCoLC){number}",
            "040  $aDLC$beng$erda$cDLC$dOCLCO$dBDX$dYDX",
            "042  $apcc",
            f"05000$aPS{between(1, 3999)}.{surname[0]}{between(1, 99)}$bA1 {year}",
            f"08200$a{dewey}$223",
            f"1001 $a{author},$eauthor.",
            f"24510$a{self.phrase(2)} {self.new_word()}{subtitle} /$cby {surname}.",
            "250  $aFirst edition.",
            f"264 1$aNew York :$b{pick(self.publishers)},$c{year}.",
            f"300  $a{between(24, 800)} pages :$billustrations ;$c24 cm",
            "336  $atext$btxt$2rdacontent",
            "337  $aunmediated$bn$2rdamedia",
            "338  $avolume$bnc$2rdacarrier",
            "504  $aIncludes bibliographical references and index.",
        ]
        if chance() < 0.15:
            fields.append(
                f"24630$a{self.phrase(3)}" if chance() < 0.5 else f"2463 $a{self.phrase(3)}"
            )
        if chance() < 0.25:
            fields.append(f"4901 $a{surname} stories ;$v{between(1, 12)}")
        if chance() < 0.7:
            fields.append(f"520  $a{self.phrase(between(20, 120))}.")
        for _ in range(between(2, 6)):
            fields.append(f"650 0$a{pick(self.topics)}$z{pick(_PLACES)}$v{pick(_FORMS)}.")
        fields.append(f"655 7$a{pick(_GENRES)}.$2lcgft")
        if chance() < 0.35:
            fields.append(f"7001 $a{pick(self.names)},$e{pick(['illustrator', 'translator'])}.")
        fields.append("942  $2ddc$cBK$n0")
        for at in range(pick([1, 1, 1, 2, 2, 4])):
            due = "$q2024-02-01" if chance() < 0.2 else ""
            fields.append(
                f"952  $00$10$2ddc$40$70$9{number}{at}$aMAIN$bMAIN$cADULT$d2020-01-01$g25.00$l7"
                f"$o{dewey} {surname[:3].upper()}$p3{number:012}{at}{due}$r2024-01-01$v25.00$yBK"
            )
        return [*sorted(fields, key=lambda field: field[:3]), f"999  $c{number}$d{number}"]

    def record(self, number: int) -> bytes:
        directory, body = "", b""
        for field in self.fields(number):
            data = field[3:].replace("$", "\x1f").encode() + b"\x1e"
            directory += f"{field[:3]}{len(data):04}{len(body):05}"
            body += data
        base = 24 + len(directory) + 1
        kind = "g" if self.random.random() < 0.03 else "a"
        leader = f"{base + len(body) + 1:05}c{kind}m a22{base:05} i 4500"
        return f"{leader}{directory}\x1e".encode() + body + b"\x1d"


def write_records(path: Path, count: int) -> None:
    with path.open("wb") as file:
        file.writelines(map(RecordWriter(count).record, range(1, count + 1)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.marc", description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rounds = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        file, site = Path(scratch) / "catalog.mrc", Path(scratch) / "site"
        write_records(file, options.records)
        print(f"{options.records:,} records, {file.stat().st_size / 1e6:.0f} MB")
        for _ in range(options.rounds):
            shutil.rmtree(site, ignore_errors=True)
            run_python(["-m", "bookrec", "migrate"], site)
            rounds[PYMARC].append(run_python(["-c", READ, file]))
            command = ["-m", "bookrec", "import_csv", str(file), "--no-rebuild", "--json"]
            rounds[IMPORT].append(run_python(command, site))
    runs = {label: median_run(each) for label, each in rounds.items()}
    print(json.loads(runs[IMPORT].output)["files"][0])
    for label, run in runs.items():
        print(f"{label:20} {run.seconds:6.1f} s {run.cpu_seconds:6.1f} s CPU {run.peak_mb:5.0f} MB")
    ours, theirs = runs[IMPORT], runs[PYMARC]
    print(
        f"Import / pymarc: {ours.seconds / theirs.seconds:.2f} in time, "
        f"{ours.cpu_seconds / theirs.cpu_seconds:.2f} in CPU"
    )


if __name__ == "__main__":
    main()
