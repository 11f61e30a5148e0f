"""For one reader: which books are worth ranking, and the features that the ranker sees."""

import numpy as np

from recommender.engine.arrays import Bools, Floats
from recommender.engine.personal.model import FittedModel
from recommender.engine.personal.profile import Profile
from recommender.engine.personal.signals.interface import Candidates, Seeds
from recommender.engine.personal.signals.registry import all_signals

# Scores are spread over many orders of magnitude, and those above 1 / this are told apart.
SCORE_SCALE = 300


def feature_names() -> list[str]:
    """The columns of `Shortlist.features`."""
    signals = all_signals()
    scores = [f"{signal.name}.{name}" for signal in signals for name in signal.scores]
    others = [f"{signal.name}.{name}" for signal in signals for name in signal.features]
    return [*scores, *(f"{name}.relative" for name in scores), *others]


class Shortlist:
    """Needs a profile with at least one book that was not disliked."""

    def __init__(self, model: FittedModel, profile: Profile, excluded: Bools) -> None:
        self._model, self._profile = model, profile
        seeds = Seeds(model, profile)
        self._signals = [signal(model, seeds) for signal in all_signals()]
        proposals = [signal.propose(excluded) for signal in self._signals]
        self.books = np.unique(np.concatenate(proposals))

    def features(self) -> Floats:
        """Shape (books, features). Needs at least one book."""
        candidates = Candidates(self._model, self._profile, self.books)
        score_columns, other_columns = [], []
        for signal in self._signals:
            columns = signal.describe(candidates)
            score_columns += [columns[name] for name in signal.scores]
            other_columns += [columns[name] for name in signal.features]
        table = np.empty((len(score_columns) + len(other_columns), len(self.books)), np.float32)
        for row, column in enumerate(score_columns + other_columns):
            table[row] = column

        scores, others = table[: len(score_columns)], table[len(score_columns) :]
        relative = scores / (np.abs(scores).max(axis=1, keepdims=True) + 1e-9)
        relative = np.copysign(np.sqrt(np.abs(relative)), relative)
        return np.concatenate([np.arcsinh(SCORE_SCALE * scores), relative, others]).T
