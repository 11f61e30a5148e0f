"""The ranker: small neural networks that score each candidate, trained on whole lists.

The loss is the cross-entropy between a softmax over a list's scores and the books hidden from it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.engine.arrays import Arrays, Floats

HIDDEN = (96, 32)
EPOCHS, FEWEST_STEPS, BATCH = 8, 150, 64
LEARNING_RATE, WEIGHT_DECAY = 6e-3, 0.4
# In standard deviations. A network's guesses far from what it has seen are wild.
FEATURE_LIMIT = 8

Layers = Sequence[tuple[Floats, Floats]]


class Lists(NamedTuple):
    """Training lists of equal length."""

    # Shape (lists, length, features).
    features: Floats
    # Shape (lists, length): how much each candidate should be ranked first.
    targets: Floats
    # Added to each score: the log of how many candidates a sampled one stands for.
    offsets: Floats


def score(arrays: Arrays, features: Floats) -> Floats:
    """The mean score of the stored networks, on the scale of log odds."""
    layers = [(arrays[f"ranker.w{at}"], arrays[f"ranker.b{at}"]) for at in range(len(HIDDEN) + 1)]
    inputs = _standardise(features, arrays["ranker.centre"], arrays["ranker.spread"])
    scores: Floats = _forward(layers, inputs)[-1].mean(axis=0)[:, 0]
    return scores


def standardise_in_place(lists: Lists) -> dict[str, NDArray[Any]]:
    every = max(1, len(lists.features) // 2000)
    sample = lists.features[::every][np.isfinite(lists.offsets[::every])].astype(np.float32)
    centre, spread = sample.mean(axis=0), sample.std(axis=0)
    # A feature that never varied has taught nothing, and must not count if it varies later.
    spread = np.where(spread > 1e-4, spread, np.inf).astype(np.float32)
    for block in np.array_split(lists.features, 1 + len(lists.features) // 500):
        block[:] = _standardise(block, centre, spread)
    return {"ranker.centre": centre, "ranker.spread": spread}


def stack(networks: Sequence[Layers]) -> dict[str, NDArray[Any]]:
    return {
        f"ranker.{name}{at}": np.stack([network[at][part] for network in networks])
        for at in range(len(HIDDEN) + 1)
        for part, name in enumerate("wb")
    }


def train(lists: Lists, seed: int) -> Layers:
    """AdamW, with a rate that warms up and then falls to nothing."""
    rng = np.random.default_rng(seed)
    layers = [
        (rng.normal(0, size**-0.5, (size, out)).astype(np.float32), np.zeros((1, out), np.float32))
        for size, out in pairwise([lists.features.shape[2], *HIDDEN, 1])
    ]
    parameters = [array for layer in layers for array in layer]
    means, squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))
    order = np.concatenate([rng.permutation(len(lists.targets)) for _ in range(EPOCHS)])
    batches = np.array_split(order, max(FEWEST_STEPS, len(order) // BATCH))
    for step, batch in enumerate(batches, 1):
        rate = LEARNING_RATE * min(step / 50, 1.01 - step / len(batches))
        slopes = gradients(layers, Lists(*(array[batch] for array in lists)))
        for parameter, slope, mean, square in zip(parameters, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            scale = np.sqrt(square / (1 - 0.99**step)) + 1e-8
            parameter -= rate * (mean / scale + WEIGHT_DECAY * parameter)
    return layers


def gradients(layers: Layers, lists: Lists) -> list[Floats]:
    """Of the mean loss, for each layer's weights and then its biases."""
    inputs = lists.features.reshape(-1, lists.features.shape[2]).astype(layers[0][0].dtype)
    *activations, output = _forward(layers, inputs)
    scores = output.reshape(lists.targets.shape) + lists.offsets
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances *= lists.targets.sum(axis=1, keepdims=True) / chances.sum(axis=1, keepdims=True)
    slope = ((chances - lists.targets) / len(scores)).reshape(-1, 1)
    found: list[Floats] = []
    for (weights, _), below in zip(layers[::-1], activations[::-1], strict=True):
        found = [below.T @ slope, slope.sum(axis=0, keepdims=True), *found]
        if below is not inputs:
            slope = slope @ weights.T
            slope *= below > 0
    return found


def _forward(layers: Layers, inputs: Floats) -> list[Floats]:
    activations = [inputs]
    for at, (weights, biases) in enumerate(layers, 1):
        output = activations[-1] @ weights
        output += biases
        activations.append(np.maximum(output, 0, out=output) if at < len(layers) else output)
    return activations


def _standardise(features: Floats, centre: Floats, spread: Floats) -> Floats:
    return np.clip((features - centre) / spread, -FEATURE_LIMIT, FEATURE_LIMIT)
