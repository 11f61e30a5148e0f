"""The plainest ranker: a weighted sum of the features, which a few dozen lists can teach."""

import numpy as np

from recommender.engine.arrays import Floats

# The precision of each weight's prior. A standard deviation of a feature is worth about ±0.1 in
# log odds until the lists show otherwise.
RIDGE = 70
ITERATIONS = 25


def fit_linear(features: Floats, targets: Floats, offsets: Floats) -> Floats:
    """A weight for each feature, by the cross-entropy of a softmax over each list.

    `features` has the shape (lists, length, features), and the others (lists, length).
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    rows, is_present = features.reshape(-1, features.shape[2]), np.isfinite(offsets)
    totals = targets.sum(axis=1, keepdims=True)

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        scores = (rows @ weights.astype(np.float32)).reshape(offsets.shape) + offsets
        log_chances = log_softmax(scores, axis=1)
        loss = -np.sum(targets[is_present] * log_chances[is_present], dtype=np.float64)
        slope = (np.exp(log_chances) * totals - targets).ravel() @ rows
        return float(loss + RIDGE / 2 * weights @ weights), slope + RIDGE * weights

    start = np.zeros(rows.shape[1])
    found = minimize(
        loss_and_slope, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    return found.x.astype(np.float32)
