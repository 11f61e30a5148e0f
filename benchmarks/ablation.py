"""What each signal is worth: the NDCG that For you loses without its features and candidates.

The training lists are made once, with every signal's candidates. For each row, the networks are
trained again without some features, and the lists are made without those signals' candidates.
"""

import argparse
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import django
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.measure import run_python
from benchmarks.yardstick.scoring import as_books, ndcg_of, wanted_books
from benchmarks.yardstick.splits import Split
from recommender.engine.personal import network
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.shortlist import feature_names
from recommender.engine.personal.signals.interface import Signal
from recommender.engine.personal.signals.registry import all_signals
from recommender.engine.personal.training import Trainer
from recommender.engine.similar.stage import fit_similar_stage

# The longer list has more hits, and so shows smaller differences.
LENGTHS = (10, 100)


class Experiment:
    """The site that Django has open, with its signals fitted and its training lists made."""

    def __init__(self, split: Split) -> None:
        from catalog.books.models import Book
        from catalog.ratings.models import SMALLEST_GROUP
        from catalog.readers.models import Reader
        from recommender.building.snapshot import take_snapshot

        site, self._split = take_snapshot(), split
        first_stage = fit_similar_stage(site.facts, site.votes, SMALLEST_GROUP, threshold=0)
        votes = site.training_votes
        trainer = Trainer(site.facts, votes, site.demographics, first_stage, SMALLEST_GROUP)
        with ThreadPoolExecutor(1) as pool:
            examples = trainer.examples(pool, lambda activity, share: None)
            pooled = network.pool_lists(examples, trainer.most_lists())
        if pooled is None:
            raise SystemExit("The split has nothing to learn from.")
        self._lists, scaling = pooled
        self._decay = trainer.weight_decay(len(self._lists.targets))
        self._arrays = first_stage | trainer.fit_signals(votes) | scaling

        codes = {book.id: book.export_code for book in Book.objects.in_catalog()}
        self._codes = np.array([codes[book_id] for book_id in site.book_ids.tolist()])
        reader_ids = dict(Reader.objects.values_list("external_id", "id"))
        rows = site.reader_ids.searchsorted([reader_ids[str(each)] for each in split.judged])
        spans = site.live.reader_spans()
        self._profiles = [Profile.among(site.live, spans, site.demographics, row) for row in rows]

    def ndcg_without(self, left_out: Sequence[str], seeds: range) -> pd.DataFrame:
        """A row for each reader. A name in `left_out` is a signal, or the start of features."""
        starts = tuple(f"{name}." for name in left_out)
        is_used = np.array([not f"{name}.".startswith(starts) for name in feature_names()])
        # The lists hold only the features that vary.
        is_used = is_used[np.isfinite(self._arrays["ranker.spread"])]
        lists = self._lists._replace(features=self._lists.features * is_used)
        networks = [network.train(lists, seed, decay=self._decay) for seed in seeds]
        for first, *_, direct in networks:
            first[~is_used] = direct[~is_used] = 0
        ranker = network.combine(networks, lists)
        model = FittedModel(self._arrays | ranker)
        with ExitStack() as patches:
            for signal in all_signals():
                if signal.name in left_out:
                    patches.enter_context(patch.object(signal, "propose", Signal.propose))
            found = [recommend(model, profile, max(LENGTHS))[0] for profile in self._profiles]
        rows = {
            "User-ID": self._split.judged.repeat([len(books) for books in found]),
            "Rank": np.concatenate([np.arange(1, len(books) + 1) for books in found]),
            "ISBN": self._codes[np.concatenate(found)],
        }
        shown, wanted = as_books(self._split, pd.DataFrame(rows)), wanted_books(self._split)
        return pd.DataFrame({length: ndcg_of(shown, wanted, length) for length in LENGTHS})


def report(experiment: Experiment, rows: Sequence[str], networks: int) -> None:
    """Each change comes with its standard error over readers. The first shows training's noise."""

    def show(label: str, ndcg: pd.DataFrame, sign: str = "+") -> None:
        means, errors = ndcg.mean(), ndcg.sem()
        cells = (f"@{n} {means[n]:{sign}.4f} ± {errors[n]:.4f}" for n in LENGTHS)
        print(f"{label:32}", *cells, sep="  ", flush=True)

    whole = experiment.ndcg_without([], range(networks))
    show("every signal", whole, sign=" ")
    show("other random seeds", experiment.ndcg_without([], range(networks, 2 * networks)) - whole)
    for row in rows:
        show(f"without {row}", experiment.ndcg_without(row.split(","), range(networks)) - whole)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("split", type=Path, help="From `python -m benchmarks.yardstick split`")
    parser.add_argument(
        "rows", nargs="*", help="What to leave out, such as svd or svd,tags. By default each signal"
    )
    parser.add_argument("--public-readers", action="store_true")
    parser.add_argument("--networks", type=int, default=1, help="More take longer, and vary less")
    options = parser.parse_intermixed_args()
    command = ["-m", "bookrec", "import_csv", options.split / "train", "--no-rebuild"]
    if options.public_readers:
        command.append("--public-readers")
    with tempfile.TemporaryDirectory() as site, threadpool_limits(1, "blas"):
        run_python(command, Path(site))
        os.environ.update(BOOKREC_DATA_DIR=site, DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "bookrec.settings"
        django.setup()
        rows = options.rows or [signal.name for signal in all_signals()]
        report(Experiment(Split.load(options.split)), rows, options.networks)


if __name__ == "__main__":
    main()
