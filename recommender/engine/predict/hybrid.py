"""Our best predictor: the factorisation, and a small network that corrects it.

Ratings pile up at the top of a scale, and some readers give every book the same. The network learns
such things from the factorisation's errors on ratings that were hidden from it.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.engine.arrays import Arrays, Bools, Floats, Ints, positions, sum_by
from recommender.engine.predict.interface import Options, Predictor, Ratings
from recommender.engine.predict.taste import UserRatings, expected, pair_keys

STEPS, FOLD_STEPS, FOLDS = 60, 32, 6
FEWEST_EXAMPLES, ENOUGH_EXAMPLES = 20_000, 140_000
# The arrays of the correcting network. They belong to no user and no item.
CORRECTOR = ("centre", "spread", "weights.0", "biases.0", "weights.1", "biases.1")


def fit_hybrid(train: Ratings, options: Options) -> Predictor:
    model = learn(train, options.seed)
    known = UserRatings(train.users, train.items, train.values, train.unscored, train.shape[0])

    def predict(users: Ints, items: Ints) -> tuple[Floats, Bools]:
        is_informed = np.isin(users, train.users) | np.isin(items, train.items)
        return predict_ratings(model, known, (users, items)), is_informed

    return predict


def predict_ratings(model: Arrays, known: UserRatings, wanted: tuple[Ints, Ints]) -> Floats:
    mean, spread, lowest, highest = model["scale"]
    known = known._replace(values=(known.values - mean) / spread)
    scores = expected(model, known, wanted)
    if "centre" in model:
        inputs = (_features(model, known, wanted, scores) - model["centre"]) / model["spread"]
        hidden = np.maximum(np.clip(inputs, -6, 6) @ model["weights.0"] + model["biases.0"], 0)
        scores = scores + (hidden @ model["weights.1"] + model["biases.1"])[:, 0]
    return np.asarray(np.clip(mean + spread * scores, lowest, highest))


def learn(train: Ratings, seed: int = 0) -> dict[str, NDArray[Any]]:
    train, scale = _standardised(train)
    model = _first_stage(train, STEPS, seed) | {"scale": scale}
    if len(train.values) < FEWEST_EXAMPLES:
        return model
    folds = np.random.default_rng(seed).integers(FOLDS, size=len(train.values))
    features, errors = [], []
    for fold in range(min(FOLDS - 1, 1 + ENOUGH_EXAMPLES * FOLDS // len(folds))):
        seen, hidden = train.where(folds != fold), train.where(folds == fold)
        trial, wanted = _first_stage(seen, FOLD_STEPS, seed), (hidden.users, hidden.items)
        known = UserRatings(seen.users, seen.items, seen.values, seen.unscored, seen.shape[0])
        scores = expected(trial, known, wanted)
        features.append(_features(trial, known, wanted, scores))
        errors.append(hidden.values - scores)
    return model | _corrector(np.concatenate(features), np.concatenate(errors), seed)


def refresh(train: Ratings, corrector: Arrays) -> dict[str, NDArray[Any]]:
    """Only the factorisation is fitted again, as briefly as those that the corrector learned on."""
    train, scale = _standardised(train)
    return _first_stage(train, FOLD_STEPS, seed=0) | {"scale": scale, **corrector}


def _standardised(train: Ratings) -> tuple[Ratings, Floats]:
    scale = np.array([train.mean, train.spread, train.values.min(), train.values.max()])
    return replace(train, values=(train.values - train.mean) / train.spread), scale


def _first_stage(train: Ratings, steps: int, seed: int) -> dict[str, NDArray[Any]]:
    # Imported here, since web processes only predict, and need not load scikit-learn.
    from recommender.engine.predict.factorisation import factorise

    model, item_count = factorise(train, steps, seed), train.shape[1]
    scored, unscored = (
        np.bincount(x, minlength=item_count) for x in (train.items, train.unscored[1])
    )
    best = np.array([train.values.max()])
    is_top = train.values == best
    tops = sum_by(train.items, is_top - is_top.mean(), item_count) / (scored + 10)
    groups = _main_labels(model)
    counts = [scored, unscored, sum_by(groups, scored * 1.0, 0)[groups] * (groups > 0)]
    # Each fit shares the mean out differently between its users and its items.
    biases = model["items"][:, 0] - model["items"][train.items, 0].mean()
    summary = np.column_stack([tops, *np.log1p(counts)]).astype(np.float32)
    return model | {"biases": biases, "summary": summary, "best": best, "counts": scored}


def _main_labels(model: Arrays) -> Ints:
    """Authors, where they are known."""
    labels = model["labels"]
    return labels[0] if len(labels) else np.zeros(labels.shape[1], np.int32)


def _features(
    model: Arrays, known: UserRatings, wanted: tuple[Ints, Ints], scores: Floats
) -> Floats:
    (users, items), values, labels = wanted, known.values, _main_labels(model)

    def of_user(each: Any) -> Floats:
        return sum_by(known.users, each, known.user_count)[users]

    def of_author(theirs: tuple[Ints, ...], each: Floats | None = None) -> Floats:
        keys, groups = np.unique(pair_keys(theirs[0], labels[theirs[1]]), return_inverse=True)
        totals = np.append(np.bincount(groups, each) * (keys > 0), 0)
        return np.asarray(totals[positions(keys, pair_keys(users, labels[items]))], np.float64)

    rated = known.users, known.items
    count, total = of_user(np.ones(len(values))), of_user(values)
    variance = (of_user(values**2) - total**2 / np.maximum(count, 1)) / np.maximum(count - 1, 1)
    by_author = of_author(rated)
    columns = [
        scores,
        count / (count + 4),
        np.log1p(count),
        np.log1p(np.bincount(known.unscored[0], minlength=known.user_count)[users]),
        (total - count * scores) / (count + 4),
        (np.sqrt(np.maximum(variance, 0)) - 0.8) * (count > 1) * count / (count + 4),
        of_user(values >= model["best"] - 1e-6) / (count + 4),
        of_user(values < -1) / (count + 4),
        of_user(model["biases"][known.items]) / (count + 4),
        by_author / (by_author + 1),
        (of_author(rated, values) - by_author * scores) / (by_author + 1),
        np.log1p(of_author(known.unscored)),
        model["biases"][items],
        model["summary"][items],
    ]
    return np.column_stack(columns).astype(np.float32)


def _corrector(features: Floats, errors: Floats, seed: int) -> dict[str, NDArray[Any]]:
    """The mean of two networks, as one with both hidden layers."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    kept = np.random.default_rng(seed).permutation(len(errors))[: 2 * ENOUGH_EXAMPLES]
    centre, spread = features.mean(axis=0), features.std(axis=0)
    spread = np.maximum(spread, 0.05)
    inputs = np.clip((features[kept] - centre) / spread, -6, 6)
    options = {"hidden_layer_sizes": 48, "batch_size": 512, "learning_rate_init": 0.002}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPRegressor(
                alpha=30_000 / len(kept), max_iter=14, random_state=seed + at, **options
            ).fit(inputs, errors[kept].astype(np.float32))
            for at in range(2)
        ]
    return {
        "centre": centre,
        "spread": spread,
        "weights.0": np.hstack([each.coefs_[0] for each in networks]),
        "biases.0": np.hstack([each.intercepts_[0] for each in networks]),
        "weights.1": np.vstack([each.coefs_[1] for each in networks]) / 2,
        "biases.1": np.mean([each.intercepts_[1] for each in networks], axis=0),
    }
