"""The second stage of a build: teaching the ranker on books hidden from the signals."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from recommender.engine.arrays import Arrays, Floats, positions
from recommender.engine.facts import Demographics, Editions, Facts
from recommender.engine.personal import network
from recommender.engine.personal.fit_data import FitData
from recommender.engine.personal.folds import Fold, folds_by_chance, folds_in_time
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.network import Example
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.shortlist import Shortlist, feature_names
from recommender.engine.personal.signals.interface import Signal
from recommender.engine.personal.signals.registry import all_signals
from recommender.engine.personal.sizes import FULL, Size
from recommender.engine.personal.topics import index_topics
from recommender.engine.votes import Votes

# With fewer lists, simple scoring is used.
FEWEST_LISTS = 250
# Folds in time need more: they share answers, and most readers' candidates miss all of theirs.
FEWEST_IN_TIME = 1000
LIST_LENGTH = 64
NETWORKS = 4
# These break ties by a book's place in the catalog. See `_without_hindsight`.
BY_POSITION = ["popularity.rank_in_author"]
# Of the network's outputs: books that the reader liked, and others that they read.
OUTPUT_WEIGHTS = (1, 0.7)
# More would mostly wait for the interpreter.
THREADS = 2
# Fewer lists will do if so many different books were read that none is learned by heart.
FEWEST_AMONG_MANY, MANY_BOOKS = 50, 200

Report = Callable[[str, float], None]


class Trainer:
    """Fits the signals, and makes the lists that the ranker learns from."""

    def __init__(
        self,
        facts: Facts,
        votes: Votes,
        demographics: Demographics,
        first_stage: Arrays,
        smallest_group: int,
        size: Size = FULL,
    ) -> None:
        self._facts = _without_hindsight(facts) if votes.has_dates else facts
        self._votes, self._demographics = votes, demographics
        self._first_stage, self._smallest_group, self._size = first_stage, smallest_group, size
        self._is_wanted, self._topics = votes.is_wanted(), index_topics(self._facts)
        self._fitted_once: dict[str, Arrays] = {}
        in_time = list(folds_in_time(votes)) if votes.has_dates else []
        self._is_in_time = self._count_lists(in_time) >= FEWEST_IN_TIME
        self.folds = in_time if self._is_in_time else list(folds_by_chance(votes))

    def most_lists(self) -> int:
        return min(self._size.lists, self._count_lists(self.folds))

    def weight_decay(self, list_count: int) -> float:
        """Folds in time share many answers, which a network with few lists learns by heart."""
        if not self._is_in_time:
            return network.WEIGHT_DECAY
        return float(np.clip(20_000 / list_count, network.WEIGHT_DECAY, 5))

    def _count_lists(self, folds: list[Fold]) -> int:
        """A reader gives one at most in each fold that hides some of their books."""
        return sum(len(np.unique(self._votes.readers[fold.is_answer])) for fold in folds)

    def fit_signals(self, votes: Votes) -> dict[str, NDArray[Any]]:
        given = self._demographics, self._first_stage, self._smallest_group, self._size
        data = FitData(self._facts, votes, *given, self._topics)
        arrays = dict(data.shared)
        for signal in all_signals():
            arrays |= signal.fit(data) if signal.uses_votes else self._fit_once(signal, data)
        return arrays

    def examples(self, pool: Executor, progress: Report) -> Iterator[Example]:
        """Fold by fold. The signals are fitted without its votes, which are the right answers."""
        upcoming, folds = None, self.folds
        for at, fold in enumerate(folds):
            progress("Learning from hidden books", 0.7 * at / len(folds))
            model = upcoming.result() if upcoming else self._model_of(fold)
            if self._size.is_parallel and at + 1 < len(folds):
                upcoming = pool.submit(self._model_of, folds[at + 1])
            examples = self._examples(model, fold, np.random.default_rng(at))
            yield from islice(examples, self._size.lists // len(folds))
            # Or it would be held while the next is fitted.
            del model, examples

    def _model_of(self, fold: Fold) -> FittedModel:
        fitted = self.fit_signals(self._votes.where(fold.is_known))
        return FittedModel(read_only({**self._first_stage, **fitted}))

    def _fit_once(self, signal: type[Signal], data: FitData) -> Arrays:
        if signal.name not in self._fitted_once:
            self._fitted_once[signal.name] = signal.fit(data)
        return self._fitted_once[signal.name]

    def _examples(
        self, model: FittedModel, fold: Fold, rng: np.random.Generator
    ) -> Iterator[Example]:
        votes, visible = self._votes, self._votes.where(fold.is_known)
        spans, visible_spans = votes.reader_spans(), visible.reader_spans()
        kinds = fold.is_answer[:, None] & np.column_stack([self._is_wanted, ~self._is_wanted])
        main_scores = [f"{each.name}.{each.main_score}.relative" for each in all_signals()]
        is_main_score = np.isin(feature_names(), main_scores)
        is_withheld = np.isin(feature_names(), BY_POSITION) & votes.has_dates
        for reader in rng.permutation(np.unique(votes.readers[fold.is_answer])):
            profile = Profile.among(visible, visible_spans, self._demographics, reader)
            if profile.dislikes.all():
                continue
            shortlist = Shortlist(model, profile, profile.excluded(model.arrays) | ~fold.may_teach)
            span = slice(spans[reader], spans[reader + 1])
            at = positions(votes.books[span], shortlist.books)
            hits = kinds[span][at] & (at >= 0)[:, None]
            if hits.any():
                # As in NDCG, many hidden books make a reader count for little more than few.
                targets = hits / np.maximum(kinds[span].sum(axis=0), 1) ** 0.85 * OUTPUT_WEIGHTS
                features = shortlist.features()
                features[:, is_withheld] = 0
                yield _sample(features, features[:, is_main_score].sum(axis=1), targets, rng)


def fit_personal_stage(
    facts: Facts,
    votes: Votes,
    demographics: Demographics,
    first_stage: Arrays,
    smallest_group: int,
    progress: Report = lambda activity, share: None,
    size: Size = FULL,
) -> dict[str, NDArray[Any]]:
    """Arrays to use on top of the first stage's. Empty if there is too little to learn from."""
    trainer = Trainer(facts, votes, demographics, first_stage, smallest_group, size)
    fewest = FEWEST_AMONG_MANY if len(np.unique(votes.books)) >= MANY_BOOKS else FEWEST_LISTS
    if (most_lists := trainer.most_lists()) < fewest:
        return {}
    abandoned = Event()
    with _threads(abandoned) as pool:
        pooled = network.pool_lists(trainer.examples(pool, progress), most_lists, fewest)
        if pooled is None:
            return {}
        lists, ranker = pooled
        progress("Training the ranker", 0.7)
        signals = pool.submit(trainer.fit_signals, votes) if size.is_parallel else None
        decay = trainer.weight_decay(len(lists.targets))
        train = partial(network.train, lists, abandoned=abandoned, decay=decay)
        ranker |= network.combine(list(pool.map(train, range(NETWORKS))), lists)
        ranker["ranker.lists"] = np.array(len(lists.targets))
        del pooled, lists, train
        return read_only((signals.result() if signals else trainer.fit_signals(votes)) | ranker)


@contextmanager
def _threads(abandoned: Event) -> Iterator[ThreadPoolExecutor]:
    """Unlike a plain pool, this does not keep Ctrl-C waiting for its work to end."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        with threadpool_limits(1, "blas"):
            yield pool
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def _without_hindsight(facts: Facts) -> Facts:
    """One edition for each book, and of its ISBN only the digit that tells the language.

    A library's records are often listed, and numbered, as they come to be lent. A book's other
    editions and its neighbours by number would then give later loans away.
    """
    books, codes, publishers, years = facts.editions
    firsts = np.unique(books, return_index=True)[1]
    languages = [codes[at][-10:][:1] for at in firsts]
    return facts._replace(
        editions=Editions(books[firsts], languages, publishers[firsts], years[firsts])
    )


def _sample(
    features: Floats, rough_scores: Floats, targets: Floats, rng: np.random.Generator
) -> Example:
    """Half of the list is the hidden books and their strongest rivals; half stands for the rest."""
    # Liked books come first, and then the other hidden ones, whatever their rough scores.
    order = np.argsort(-(rough_scores + (targets > 0) @ [50, 20]))
    strongest, rest = np.split(order, [LIST_LENGTH // 2])
    sampled = rng.permutation(rest)[: LIST_LENGTH // 2]
    kept = np.concatenate([strongest, sampled])
    example: Example = (
        np.zeros((LIST_LENGTH, features.shape[1]), np.float16),
        np.zeros((LIST_LENGTH, network.OUTPUTS), np.float32),
        np.full(LIST_LENGTH, -np.inf, np.float32),
    )
    offsets = (np.arange(len(kept)) >= len(strongest)) * np.log(
        max(len(rest), 1) / max(len(sampled), 1)
    )
    for array, values in zip(example, (features[kept], targets[kept], offsets), strict=True):
        array[: len(kept)] = values
    return example


def read_only(arrays: Arrays) -> dict[str, NDArray[Any]]:
    """As a build's arrays are, so that requests find their kernels already compiled."""
    views = {name: array.view() for name, array in arrays.items()}
    for view in views.values():
        view.setflags(write=False)
    return views
