"""How candidates stand to a reader's books, by the factors of the SVD."""

import numpy as np

from recommender.engine.arrays import Arrays, Floats, Ints

# The first few factors are broad genres, and the rest finer tastes.
BROAD, FINE = 24, 192


def by_factors(
    arrays: Arrays, books: Ints, interest: Floats, candidates: Ints
) -> tuple[Floats, Floats]:
    """Each candidate's broad and fine score; and four cosines between it and the reader's books."""
    rows, weights = arrays["factors.rows"], arrays["factors.weights"]
    theirs, offered = (arrays["factors.vectors"][rows[each]] for each in (books, candidates))
    taste = (interest * weights[books]) @ theirs
    scores = np.column_stack([offered[:, :count] @ taste[:count] for count in (BROAD, FINE)])

    theirs, offered = (_unit(each * arrays["factors.strengths"]) for each in (theirs, offered))
    centre, pairs = interest @ theirs, offered @ theirs.T
    cosines = [
        _unit(offered[:, :BROAD]) @ _unit(centre[:BROAD]),
        offered @ _unit(centre),
        pairs.max(axis=1),
        # A mean in which the few close books count, not the many unrelated ones.
        np.cbrt((pairs * pairs * np.maximum(pairs, 0)) @ interest / interest.sum()),
    ]
    return scores / weights[candidates, None], np.column_stack(cosines)


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    units: Floats = vectors / (lengths[..., None] + np.float32(1e-6))
    return units
