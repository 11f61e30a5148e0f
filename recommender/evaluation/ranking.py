"""How well each method finds the books that were hidden from it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recommender.engine.arrays import Ints
from recommender.engine.facts import Demographics, Facts
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.training import fit_personal_stage
from recommender.engine.similar.stage import fit_similar_stage
from recommender.engine.votes import INTEREST, Votes
from recommender.evaluation import metrics
from recommender.evaluation.metrics import TOP
from recommender.evaluation.splits import hide_books

LIGHT_BELOW = 10


class RankingResult(NamedTuple):
    group: str
    method: str
    readers: int
    ndcg: float
    recall: float
    coverage: float
    popularity_bias: float


def evaluate_ranking(
    facts: Facts,
    votes: Votes,
    demographics: Demographics,
    smallest_group: int,
    seed: int,
    progress: Callable[[str, float], None],
) -> list[RankingResult]:
    """Empty if no reader has both a visible book and a hidden one that they liked."""
    is_hidden = hide_books(votes, seed)
    train, wanted = votes.where(~is_hidden), votes.where(is_hidden & votes.is_wanted())
    judged = np.intersect1d(wanted.readers, train.readers)
    if not len(judged):
        return []
    arrays = fit_similar_stage(facts, train, smallest_group, threshold=0)
    arrays |= fit_personal_stage(
        facts,
        train,
        demographics,
        arrays,
        smallest_group,
        lambda text, share: progress(text, 0.9 * share),
    )
    model = FittedModel(arrays)

    progress("Recommending", 0.9)
    spans, wanted_spans = train.reader_spans(), wanted.reader_spans()
    profiles = [Profile.among(train, spans, demographics, reader) for reader in judged]
    targets = [wanted.books[wanted_spans[reader] : wanted_spans[reader + 1]] for reader in judged]
    lists = {name: [method(model, each) for each in profiles] for name, method in METHODS.items()}
    is_light = np.array([len(profile.books) < LIGHT_BELOW for profile in profiles])
    results = []
    for group, members in {
        "all": is_light | ~is_light,
        "light": is_light,
        "heavy": ~is_light,
    }.items():
        at = np.flatnonzero(members)
        for name in METHODS if len(at) else ():
            shown = [lists[name][each] for each in at]
            pairs = [(lists[name][each], targets[each]) for each in at]
            results.append(
                RankingResult(
                    group,
                    name,
                    len(at),
                    float(np.mean([metrics.ndcg(*pair) for pair in pairs])),
                    float(np.mean([metrics.recall(*pair) for pair in pairs])),
                    metrics.coverage(shown, votes.shape[1]),
                    metrics.popularity_bias(shown, arrays["readers"]),
                )
            )
    return results


def _for_you(model: FittedModel, profile: Profile) -> Ints:
    return recommend(model, profile, TOP)[0]


def _cosine(model: FittedModel, profile: Profile) -> Ints:
    books, scores = model.matrices["cosine"].weighted_sum(profile.books, INTEREST[profile.scores])
    return _unread(books[np.argsort(-scores, kind="stable")], profile)


def _popularity(model: FittedModel, profile: Profile) -> Ints:
    return _unread(model.arrays["read.books"], profile)


def _unread(books: Ints, profile: Profile) -> Ints:
    books = books[: TOP + len(profile.books)]
    return books[~np.isin(books, profile.books)][:TOP]


METHODS = {"for-you": _for_you, "cosine": _cosine, "popularity": _popularity}
