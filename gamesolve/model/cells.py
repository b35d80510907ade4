"""Cells: the vectors of forecasts that an anonymous scheme cannot tell apart."""

import numpy as np
from numpy.typing import NDArray

from gamesolve.arrays import Floats, Ints

Keys = NDArray[np.uint64]

# Forecasts that agree to this many parts are one forecast, so that 1 − 0.7 meets 0.3.
# A prime keeps simple fractions away from the rounding boundaries.
RESOLUTION = 999_999_999_989


def point_keys(forecasts: Floats) -> Keys:
    """A 64-bit hash of each forecast."""
    # The offset keeps 1/2 off a boundary too.
    keys = (forecasts * RESOLUTION + 0.8137).astype(np.uint64) + np.uint64(1)
    for _ in range(2):
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


def cell_keys(forecasts: Floats) -> Keys:
    """A hash of the forecasts along the last axis, whatever their order."""
    keys: Keys = np.einsum("...i->...", point_keys(forecasts))
    return keys


def ordered_keys(forecasts: Floats) -> Keys:
    """A hash of the forecasts along the last axis, in their order."""
    keys: Keys = point_keys(forecasts) @ (point_keys(np.linspace(0, 1, forecasts.shape[-1])) | np.uint64(1))
    return keys


def group(keys: Keys) -> tuple[Ints, Ints]:
    """The first position of each distinct key, and the group that each position belongs to."""
    _, first, member = np.unique(keys, return_index=True, return_inverse=True)
    return first, member
