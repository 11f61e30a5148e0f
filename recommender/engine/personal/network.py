"""The ranker: small neural networks that score each candidate, trained on whole lists.

The fewer lists there are, the more the networks give way to a weighted sum of the features.

A network has two outputs: one for books that the reader liked, and one for other books that they
read. The second only teaches, by giving the shared layers twice the examples. The loss of each is
the cross-entropy between a softmax over a list's scores and the books hidden from it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.engine.arrays import Arrays, Floats
from recommender.engine.personal.linear import fit_linear

HIDDEN, OUTPUTS = (96, 32), 2
EPOCHS, FEWEST_STEPS, BATCH = 6, 150, 64
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.3
# In standard deviations. A network's guesses far from what it has seen are wild.
FEATURE_LIMIT = 7.9
# Training keeps each feature in one byte, as a number of these.
STEP = np.float32(1 / 16)
# Processors are many times slower on numbers close to underflow.
TINY = 1e-18
LISTS_FOR_SCALE = 2000
# With so many lists the networks and the weighted sum count alike. The sum needs no more of them.
LISTS_FOR_EVEN_SHARE = 1500

# Each layer's weights and biases, and last the weights straight from inputs to outputs.
Network = Sequence[Floats]
# One list's features, targets and offsets.
Example = tuple[Floats, Floats, Floats]


class Lists(NamedTuple):
    """Training lists of equal length."""

    # Shape (lists, length, features).
    features: Floats
    # Shape (lists, length, OUTPUTS): how much each candidate should be ranked first.
    targets: Floats
    # Shape (lists, length), added to scores: the log of how many candidates each stands for.
    offsets: Floats


def score(arrays: Arrays, features: Floats) -> Floats:
    """The mean score of the stored networks, on the scale of log odds."""
    networks = [arrays[f"ranker.{at}"] for at in range(2 * len(HIDDEN) + 3)]
    inputs = _standardise(features, arrays["ranker.centre"], arrays["ranker.spread"])
    scores: Floats = _forward(networks, inputs)[-1].mean(axis=0)[:, 0]
    return scores


def pool_lists(
    examples: Iterator[Example], most: int, fewest: int = 1
) -> tuple[Lists, dict[str, NDArray[Any]]] | None:
    """The lists, with their features standardised to whole STEPs; and how that was done.

    Each is packed as it comes, since they are most of a training's memory. None if too few come.
    """
    first = list(islice(examples, LISTS_FOR_SCALE))
    if len(first) < fewest:
        return None
    centre, spread = _scale(first)
    length, width = len(first[0][0]), np.count_nonzero(np.isfinite(spread))
    lists = Lists(
        np.empty((most, length, width), np.int8),
        np.empty((most, length, OUTPUTS), np.float32),
        np.empty((most, length), np.float32),
    )
    examples, count = chain(iter(first), examples), 0
    del first
    for features, targets, offsets in examples:
        lists.features[count] = np.rint(_standardise(features, centre, spread) / STEP)
        lists.targets[count], lists.offsets[count] = targets, offsets
        count += 1
    filled = Lists(*(array[:count] for array in lists))
    return filled, {"ranker.centre": centre, "ranker.spread": spread}


def _scale(examples: Sequence[Example]) -> tuple[Floats, Floats]:
    """Each feature's mean and standard deviation."""
    count, sums, squares = 0, np.zeros(1), np.zeros(1)
    for features, _, offsets in examples:
        rows = features[np.isfinite(offsets)].astype(np.float64)
        count += len(rows)
        sums, squares = sums + rows.sum(axis=0), squares + (rows**2).sum(axis=0)
    centre = sums / count
    spread = np.sqrt(np.maximum(squares / count - centre**2, 0))
    # A feature that never varied has taught nothing, and must not count if it varies later.
    return centre.astype(np.float32), np.where(spread > 1e-4, spread, np.inf).astype(np.float32)


def combine(networks: Sequence[Network], lists: Lists) -> dict[str, NDArray[Any]]:
    """The arrays to store. The weighted sum joins the weights straight from inputs to outputs."""
    count = len(lists.targets)
    step = math.ceil(count / LISTS_FOR_EVEN_SHARE)
    features, targets, offsets = (array[::step] for array in lists)
    linear = fit_linear(features * STEP, targets.sum(axis=2), offsets)
    share = count / (count + LISTS_FOR_EVEN_SHARE)
    *hidden, weights, biases, direct = (np.stack(parts) for parts in zip(*networks, strict=True))
    last = [share * weights, share * biases, share * direct + (1 - share) * linear[:, None]]
    return {f"ranker.{at}": array for at, array in enumerate([*hidden, *last])}


def train(
    lists: Lists, seed: int, abandoned: Event | None = None, decay: float = WEIGHT_DECAY
) -> Network:
    """AdamW, with a rate that warms up and then falls to nothing."""
    rng = np.random.default_rng(seed)
    sizes = [lists.features.shape[2], *HIDDEN, OUTPUTS]
    network = []
    for size, out in pairwise(sizes):
        network += [rng.normal(0, size**-0.5, (size, out)), np.zeros((1, out))]
    network = [each.astype(np.float32) for each in (*network, np.zeros((sizes[0], OUTPUTS)))]
    means, squares = ([np.zeros_like(each) for each in network] for _ in range(2))
    order = np.concatenate([rng.permutation(len(lists.targets)) for _ in range(EPOCHS)])
    batches = np.array_split(order, min(len(order), max(FEWEST_STEPS, len(order) // BATCH)))
    for step, batch in enumerate(batches, 1):
        if abandoned and abandoned.is_set():
            break
        rate = LEARNING_RATE * min(step / 50, 1.01 - step / len(batches))
        slopes = gradients(
            network, Lists(lists.features[batch] * STEP, lists.targets[batch], lists.offsets[batch])
        )
        for weights, slope, mean, square in zip(network, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean) + TINY
            square += 0.01 * (slope * slope - square) + TINY
            scale = np.sqrt(square / (1 - 0.99**step)) + 1e-8
            weights -= rate * (mean / scale + decay * weights)
    return network


def gradients(network: Network, lists: Lists) -> list[Floats]:
    """Of the mean loss."""
    inputs = lists.features.reshape(-1, lists.features.shape[2])
    *activations, output = _forward(network, inputs)
    scores = output.reshape(lists.targets.shape) + lists.offsets[..., None]
    chances = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    chances *= lists.targets.sum(axis=1, keepdims=True) / chances.sum(axis=1, keepdims=True)
    slope = ((chances - lists.targets) / len(scores)).reshape(output.shape)
    found: list[Floats] = [inputs.T @ slope]
    for weights, below in zip(network[-3::-2], activations[::-1], strict=True):
        found = [below.T @ slope, slope.sum(axis=0, keepdims=True), *found]
        if below is not inputs:
            slope = slope @ weights.T
            slope *= below > 0
    return found


def _forward(network: Network, inputs: Floats) -> list[Floats]:
    activations = [inputs]
    *hidden, (weights, biases) = zip(network[:-1:2], network[1::2], strict=True)
    for hidden_weights, hidden_biases in hidden:
        output = activations[-1] @ hidden_weights
        output += hidden_biases
        activations.append(np.maximum(output, 0, out=output))
    return [*activations, activations[-1] @ weights + biases + inputs @ network[-1]]


def _standardise(features: Floats, centre: Floats, spread: Floats) -> Floats:
    """Without the features that never varied, which would only cost memory and time."""
    used = np.isfinite(spread)
    scaled = (features[:, used] - centre[used]) / spread[used]
    return np.clip(scaled, -FEATURE_LIMIT, FEATURE_LIMIT)
