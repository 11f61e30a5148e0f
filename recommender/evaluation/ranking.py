"""How well each method finds the books that were hidden from it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recommender.engine import twins
from recommender.engine.arrays import Arrays, Floats, Ints
from recommender.engine.facts import Demographics, Facts
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.recommend import recommend
from recommender.engine.personal.sizes import Size
from recommender.engine.personal.training import fit_personal_stage, read_only
from recommender.engine.similar.stage import fit_similar_stage
from recommender.engine.votes import INTEREST, Votes
from recommender.evaluation import metrics
from recommender.evaluation.metrics import TOP
from recommender.evaluation.splits import split_votes

LIGHT_BELOW = 10


class RankingResult(NamedTuple):
    group: str
    method: str
    readers: int
    ndcg: float
    recall: float
    coverage: float
    popularity_bias: float
    hit_rate: float


class RankingReport(NamedTuple):
    rows: list[RankingResult]
    # As in `Split`.
    first_day: int = 0
    # By method, how far chance alone could put its NDCG from For you's.
    margins: dict[str, float] = {}
    # The popularity bias of the hidden books themselves.
    readers_bias: float = 0


class _Outcome(NamedTuple):
    """The lists that one reader was shown, by method, and the books that were to be found."""

    lists: dict[str, Ints]
    wanted: Ints
    is_light: bool


def evaluate_ranking(
    facts: Facts,
    votes: Votes,
    demographics: Demographics,
    twin_index: Arrays,
    smallest_group: int,
    size: Size,
    seed: int,
    progress: Callable[[str, float], None],
) -> RankingReport:
    """It has no rows if no reader has both a visible book and a hidden one that they liked."""
    is_wanted = votes.is_wanted() & ~np.isin(votes.books, facts.withdrawn)
    split = split_votes(votes, is_wanted, seed)
    if not len(split.readers):
        return RankingReport([])
    train, hidden = votes.where(~split.is_hidden), votes.where(split.is_hidden & is_wanted)
    arrays = fit_similar_stage(facts, train, smallest_group, threshold=0) | dict(twin_index)
    arrays |= fit_personal_stage(
        facts,
        train,
        demographics,
        arrays,
        smallest_group,
        lambda text, share: progress(text, 0.9 * share),
        size,
    )
    model = FittedModel(read_only(arrays))

    progress("Recommending", 0.9)
    spans, hidden_spans = train.reader_spans(), hidden.reader_spans()
    outcomes = []
    for reader in split.readers:
        profile = Profile.among(train, spans, demographics, reader)
        own_twins = twins.books_with(arrays, twins.keys_of(arrays, profile.books))
        profile = profile._replace(withheld=np.concatenate([facts.withdrawn, own_twins]))
        lists = {name: method(model, profile) for name, method in METHODS.items()}
        wanted = hidden.books[hidden_spans[reader] : hidden_spans[reader + 1]]
        outcomes.append(_Outcome(lists, wanted, len(profile.books) < LIGHT_BELOW))
    groups = {
        "all": outcomes,
        "light": [each for each in outcomes if each.is_light],
        "heavy": [each for each in outcomes if not each.is_light],
    }
    return RankingReport(
        [
            _result(group, method, members, arrays["readers"])
            for group, members in groups.items()
            for method in METHODS
            if members
        ],
        split.first_day,
        {
            name: metrics.margin(_ndcgs("for-you", outcomes), _ndcgs(name, outcomes))
            for name in METHODS
        },
        metrics.popularity_bias([each.wanted for each in outcomes], arrays["readers"]),
    )


def _result(group: str, method: str, outcomes: list[_Outcome], readers: Ints) -> RankingResult:
    shown, ndcgs = [each.lists[method] for each in outcomes], _ndcgs(method, outcomes)
    return RankingResult(
        group,
        method,
        len(outcomes),
        float(ndcgs.mean()),
        float(np.mean([metrics.recall(each.lists[method], each.wanted) for each in outcomes])),
        metrics.coverage(shown, len(readers)),
        metrics.popularity_bias(shown, readers),
        float(np.mean(ndcgs > 0)),
    )


def _ndcgs(method: str, outcomes: list[_Outcome]) -> Floats:
    return np.array([metrics.ndcg(each.lists[method], each.wanted) for each in outcomes])


def _for_you(model: FittedModel, profile: Profile) -> Ints:
    return recommend(model, profile, TOP)[0]


def _cosine(model: FittedModel, profile: Profile) -> Ints:
    books, scores = model.matrices["cosine"].weighted_sum(profile.books, INTEREST[profile.scores])
    return _unread(books[np.argsort(-scores, kind="stable")], profile)


def _popularity(model: FittedModel, profile: Profile) -> Ints:
    return _unread(model.arrays["read.books"], profile)


def _unread(books: Ints, profile: Profile) -> Ints:
    excluded = np.concatenate([profile.books, profile.withheld])
    books = books[: TOP + len(excluded)]
    return books[~np.isin(books, excluded)][:TOP]


METHODS = {"for-you": _for_you, "cosine": _cosine, "popularity": _popularity}
