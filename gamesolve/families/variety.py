"""The choice of a few structures that are bad for the scheme and unlike each other."""

import numpy as np

from gamesolve.arrays import Floats, Ints
from gamesolve.model.cells import ordered_keys
from gamesolve.model.grid import to_angle

_MOST_CONSIDERED = 20_000


def varied(features: Floats, regrets: Floats, count: int, floor: float = -np.inf) -> Ints:
    """Up to `count` rows whose regret passes `floor`: the worst in each box of an ever finer lattice.

    `features` has a row of probabilities for each structure. The worst of all comes first.
    """
    order = np.flatnonzero(regrets > floor)
    order = order[np.argsort(-regrets[order], kind="stable")]
    if len(order) <= count:
        return order
    if len(order) > _MOST_CONSIDERED:
        order = order[np.unique(np.geomspace(1, len(order), _MOST_CONSIDERED).astype(np.int64)) - 1]
    angles = to_angle(features[order].clip(0, 1))
    level = np.full(len(order), np.inf)
    for boxes in (1, 2, 3, 5, 8, 13, 21, 34, 89, 377):
        _, first = np.unique(ordered_keys(np.round(angles * boxes) / boxes), return_index=True)
        level[first] = np.minimum(level[first], boxes)
        if len(first) >= count:
            break
    return order[np.argsort(level, kind="stable")[:count]]
