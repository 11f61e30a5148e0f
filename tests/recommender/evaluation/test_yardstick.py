import numpy as np
import pandas as pd
import pytest

from benchmarks.yardstick.scoring import score_files
from benchmarks.yardstick.splits import Split, split_library

CATALOG = """Record,Title,Author,Publisher,Subjects
1,Emma,"Austen, Jane",,
2,Emma,"Austen, Jane, 1775-1817",,
3,Persuasion,"Austen, Jane",,
4,Dune,"Herbert, Frank",,
5,Ulysses,"Joyce, James",,
"""
LOANS = """Patron,Record,Date
7,1,2023-01-10
7,2,2023-02-10
7,4,2023-02-20
7,5,2023-12-01
8,3,2023-02-10
"""


def test_only_a_book_first_borrowed_in_the_next_quarter_is_a_hit(tmp_path):
    (tmp_path / "catalog.csv").write_text(CATALOG)
    (tmp_path / "loans.csv").write_text(LOANS)
    split_library(tmp_path / "split", tmp_path, pd.Timestamp("2023-02-01"))
    assert len(pd.read_csv(tmp_path / "split/train/loans.csv")) == 1
    split = Split.load(tmp_path / "split")
    assert split.judged.tolist() == [7]

    # Another edition of Emma, Persuasion, Ulysses, and then the hit.
    isbns = split.editions.isbn[[1, 2, 4, 3]]
    pd.DataFrame({"User-ID": 7, "Rank": [1, 2, 3, 4], "ISBN": isbns}).to_csv(tmp_path / "ours.csv")
    scores = score_files(split, [tmp_path / "ours.csv"]).loc["ours"]
    assert scores.ndcg == pytest.approx(1 / np.log2(5))
    assert scores.ndcg_new_authors == pytest.approx(1 / np.log2(3))
    assert scores.already_read == 1
