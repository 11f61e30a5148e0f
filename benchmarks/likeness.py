"""Judge "books like this" by how Goodreads' readers shelve the same books.

It imports a site, serves it, and for 400 books that goodbooks knows takes the first ten entries by
other authors. An entry that goodbooks lacks is judged by its author's other books, or not at all.

fit      the mean cosine between the two books' shelves, weighted by rarity
misfits  the share of judged entries whose cosine is under 0.1
judged   the share of entries that could be judged
length   entries a list
shown    different books in all the lists
"""

import argparse
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import django
import httpx
import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from benchmarks.crowding import free_port
from benchmarks.data import BOOKS
from benchmarks.measure import run_python
from benchmarks.speed import running
from benchmarks.yardstick.splits import author_key, read_member, title_key

QUERIES, TOP, MISFIT = 400, 10, 0.1
FEWEST_ON_A_SHELF = 10
# Shelves that tell of the reader or the copy, and not of the book.
PERSONAL = (
    "read|own|favou?r|fav|book|librar|kindle|audi|wish|buy|have|default|shel|finish|dnf|abandon"
    "|star|^[\\d-]*$|paperback|hardcover|english|borrow|maybe|tbr|nook|calibre|^series$|^adult$"
)
# Books like this need no more, and the second stage takes minutes.
FIRST_STAGE = (
    "from recommender.building.console import rebuild_and_describe;"
    "rebuild_and_describe(first_stage_only=True)"
)

# A title and an author, as they are compared.
type Work = tuple[str, str]


def work_of(title: str, author: str) -> Work:
    first = author.replace(";", ",").split(",")[0]
    return title_key(title.split(":")[0]), author_key(first)


class Judge:
    def __init__(self, goodbooks: Path) -> None:
        books = pd.read_csv(goodbooks / "books.csv")
        tags = pd.read_csv(next(goodbooks.glob("book_tags.csv*")))
        tags = tags.merge(pd.read_csv(goodbooks / "tags.csv"))
        tags = tags[~tags.tag_name.str.contains(PERSONAL) & (tags["count"] > 0)]
        rows = pd.Index(books.goodreads_book_id).get_indexer(pd.Index(tags.goodreads_book_id))
        counts = sp.csr_matrix((np.sqrt(tags["count"].to_numpy()), (rows, tags.tag_id.to_numpy())))
        is_common = counts.getnnz(axis=0) >= FEWEST_ON_A_SHELF
        shelves = TfidfTransformer().fit_transform(counts[:, is_common])
        works = list(map(work_of, books.title, books.authors, strict=True))
        authors, names = pd.factorize(pd.Series([author for _, author in works]))
        wrote = sp.csr_matrix((np.ones(len(works)), (authors, np.arange(len(works)))))
        self.vectors = sp.vstack([shelves, normalize(wrote @ shelves)], format="csr")
        self.books = {work: at for at, work in reversed(list(enumerate(works)))}
        self.authors = {name: len(works) + at for at, name in enumerate(names)}

    def score(self, lists: Sequence[tuple[Work, list[Work]]]) -> dict[str, float]:
        pairs: list[tuple[int, int]] = []
        shown: list[Work] = []
        for work, entries in lists:
            others = [other for other in entries if other[1] != work[1]][:TOP]
            rows = (self.books.get(other, self.authors.get(other[1])) for other in others)
            pairs += [(self.books[work], row) for row in rows if row is not None]
            shown += others
        ours, theirs = (self.vectors[list(side)] for side in zip(*pairs, strict=True))
        cosines = np.asarray(ours.multiply(theirs).sum(axis=1))
        return {
            "fit": cosines.mean(),
            "misfits": (cosines < MISFIT).mean(),
            "judged": len(pairs) / len(shown),
            "length": len(shown) / len(lists),
            "shown": len(set(shown)),
        }


def known_books(catalog: Path, judge: Judge) -> pd.DataFrame:
    """The ISBN and the work of those that the judge knows."""
    if catalog.suffix == ".zip":
        books = read_member(catalog, BOOKS)[["ISBN", "Book-Title", "Book-Author"]]
    else:
        books = pd.read_csv(catalog, dtype=str, keep_default_na=False)
        books = books[["isbn13", "title", "authors"]]
    books = books.set_axis(["isbn", "title", "author"], axis=1)
    books["work"] = pd.Series(list(map(work_of, books.title, books.author, strict=True)))
    return books[[work in judge.books for work in books.work]].drop_duplicates("work")


def similar(api: httpx.Client, isbn: str) -> list[Work]:
    found = api.get("books/", params={"isbn": isbn}).raise_for_status().json()["results"]
    if not found:
        return []
    entries = api.get(f"books/{found[0]['id']}/similar/").raise_for_status().json()["results"]
    return [work_of(each["book"]["title"], each["book"]["author"] or "") for each in entries]


def judge_site(site: Path, catalog: Path, goodbooks: Path, seeds: list[int]) -> pd.DataFrame:
    judge, port, scores = Judge(goodbooks), free_port(), {}
    known = known_books(catalog, judge)
    os.environ.update(DJANGO_SETTINGS_MODULE="bookrec.settings", BOOKREC_DATA_DIR=str(site))
    os.environ.update(BOOKREC_API_RATE="off", DATABASE_URL="", REDIS_URL="")
    django.setup()
    from bookrec.management.commands.serve import web_command

    address = f"http://127.0.0.1:{port}/api/v1/"
    with (
        # With no worker, which would start a training.
        running(web_command("127.0.0.1", port), port),
        httpx.Client(base_url=address, trust_env=False, timeout=60) as api,
    ):
        for seed in seeds:
            books = known.sample(QUERIES, random_state=seed)
            lists = [similar(api, isbn) for isbn in books.isbn]
            scores[seed] = judge.score(list(zip(books.work, lists, strict=True)))
    return pd.DataFrame(scores).T


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.likeness",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("goodbooks", type=Path, help="the folder of goodbooks-10k")
    parser.add_argument("catalog", type=Path, help="BX-CSV-Dump.zip, or books.csv of 7k Books")
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--public-readers", action="store_true")
    parser.add_argument("--text-model", action="store_true", help="install it after the import")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch) / "site"
        flags = ["--public-readers"] if options.public_readers else []
        run_python(["-m", "bookrec", "import_csv", options.catalog, "--no-rebuild", *flags], site)
        if options.text_model:
            run_python(["-m", "bookrec", "install_model"], site)
        run_python(["-m", "bookrec", "shell", "-c", FIRST_STAGE], site)
        table = judge_site(site, options.catalog, options.goodbooks, options.seeds)
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())


if __name__ == "__main__":
    main()
