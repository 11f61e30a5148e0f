"""The second stage of a build: teaching the ranker on books hidden from the simple models."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice, takewhile
from threading import Event, Semaphore
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from recommender.engine import tallies
from recommender.engine.arrays import Arrays, Bools, Floats, Ints, rank_within
from recommender.engine.facts import Facts, Groups
from recommender.engine.personal import network
from recommender.engine.personal.evidence import Evidence, Signals
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.signals import fit_signals
from recommender.engine.personal.tags import index_tags
from recommender.engine.votes import Votes

# Each fold hides another fifth of the pupils' books.
FOLDS = 5
MOST_PUPILS = 20_000
MOST_LISTS_A_FOLD = 9000
# On samples of Book-Crossing, about this many lists put the ranker just ahead of simple scoring.
FEWEST_LISTS = 250
LIST_LENGTH = 64
NETWORKS = 4
# More would hold more dense matrices at once, and mostly wait for the interpreter.
THREADS = 2

# From this many votes, it is memory that is short, and the simple models are fitted one at a time.
MANY_VOTES = 4_000_000

Example = tuple[Floats, Floats, Floats]


def fit_personal_stage(
    facts: Facts,
    votes: Votes,
    groups: Groups,
    similar: Arrays,
    smallest_group: int,
    progress: Callable[[str, float], None] = lambda activity, share: None,
) -> dict[str, NDArray[Any]]:
    """Arrays to use on top of the first stage's. Empty if there is too little to learn from."""
    is_wanted = votes.is_wanted()
    folds = _assign_folds(votes, is_wanted, np.random.default_rng(0))
    if np.count_nonzero(folds >= 0) < FEWEST_LISTS:
        return {}
    tags, abandoned = index_tags(facts, similar), Event()

    room = Semaphore(THREADS if len(votes.books) < MANY_VOTES else 1)

    def fit(of: Votes) -> dict[str, NDArray[Any]]:
        with room:
            return fit_signals(facts, of, groups, smallest_group)

    def learn_from(fold: int) -> network.Lists | None:
        progress("Learning from hidden books", 0.7 * fold / FOLDS)
        visible = votes.where(folds != fold)
        # Counts that still held the hidden votes would give the answers away.
        readers = np.bincount(tallies.showable(visible, smallest_group).books, None, votes.shape[1])
        fitted = fit(visible)
        del visible
        signals = Signals(_read_only({**similar, **tags, **fitted, "readers": readers}))
        rng = np.random.default_rng(fold)
        examples = _examples(signals, votes, groups, folds == fold, is_wanted, rng)
        examples = takewhile(lambda _: not abandoned.is_set(), examples)
        columns = list(zip(*islice(examples, MOST_LISTS_A_FOLD), strict=True))
        return network.Lists(*map(np.stack, columns)) if columns else None

    with _threads(abandoned) as pool:
        parts = [pool.submit(learn_from, fold) for fold in range(FOLDS)]
        final = pool.submit(fit, votes)
        found = [lists for part in parts if (lists := part.result())]
        parts.clear()
        if sum(len(lists.targets) for lists in found) < FEWEST_LISTS:
            return {}
        progress("Training the ranker", 0.7)
        lists, ranker = network.pool_lists(found)
        found.clear()
        train = partial(network.train, lists, abandoned)
        ranker |= network.stack(list(pool.map(train, range(NETWORKS))))
        ranker["ranker.lists"] = np.array(len(lists.targets))
        return _read_only(tags | final.result() | ranker)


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


def _assign_folds(votes: Votes, is_wanted: Bools, rng: np.random.Generator) -> Ints:
    """For each vote, the fold that hides it, or -1 if its reader is not a pupil."""
    lengths = np.bincount(votes.readers, minlength=votes.shape[0])
    wants = np.bincount(votes.readers, is_wanted, votes.shape[0])
    # Hiding the books of every heavy reader would weaken the models for little gain.
    chances = np.where(lengths < 4, 0.5, 150 / np.maximum(lengths, 1)) * (lengths > 1) * (wants > 0)
    pupils = rng.permutation(np.flatnonzero(rng.random(len(lengths)) < chances))[:MOST_PUPILS]
    order = rng.permutation(len(votes.readers))
    turns = np.empty(len(order), np.int64)
    turns[order] = rank_within(votes.readers[order])
    folds = (turns + rng.integers(FOLDS, size=len(lengths))[votes.readers]) % FOLDS
    return np.where(np.isin(votes.readers, pupils), folds, -1)


def _examples(
    signals: Signals,
    votes: Votes,
    groups: Groups,
    is_hidden: Bools,
    is_wanted: Bools,
    rng: np.random.Generator,
) -> Iterator[Example]:
    # Nothing can be learned from a book that nobody else has read.
    is_findable = is_hidden & (signals.arrays["readers"][votes.books] > 0)
    kinds = np.column_stack([is_findable & is_wanted, is_findable & ~is_wanted])
    visible = votes.where(~is_hidden)
    spans, visible_spans = votes.reader_spans(), visible.reader_spans()
    for reader in rng.permutation(np.unique(votes.readers[is_findable])):
        span = slice(spans[reader], spans[reader + 1])
        books, profile = votes.books[span], Profile.among(visible, visible_spans, groups, reader)
        if profile.dislikes.all():
            continue
        evidence = Evidence(signals, profile)
        candidates = evidence.candidates(profile.barred(signals.arrays))
        at = np.minimum(np.searchsorted(books, candidates), len(books) - 1)
        hits = kinds[span][at] & (books[at] == candidates)[:, None]
        if hits.any():
            # As in NDCG, a reader with many hidden books counts for little more than one with few.
            targets = hits / np.maximum(kinds[span].sum(axis=0), 1) ** 0.85 * [1, 0.7]
            yield _sample(evidence.features(candidates), targets, rng)


def _sample(features: Floats, targets: Floats, rng: np.random.Generator) -> Example:
    """Half of the list is the hidden books and their strongest rivals; half stands for the rest."""
    order = np.argsort(-(features[:, 0] + (targets > 0) @ [50, 20]))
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


def _read_only(arrays: Arrays) -> dict[str, NDArray[Any]]:
    """As a build's arrays are, so that requests find their kernels already compiled."""
    views = {name: array.view() for name, array in arrays.items()}
    for view in views.values():
        view.setflags(write=False)
    return views
