"""The compiled loops of the best responses.

A forecast that averages to the prior is best split in two: one point at or below the prior, and one at or above it.
With `reach` = 1/|point − prior|, the two have probabilities in proportion to their reach. So a split is worth more
than a level exactly where (value − level)·reach sums to more than 0 over its two points, and each side can be
maximised on its own.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from gamesolve.arrays import Floats, Ints

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

NONE = -1e100
_AT_THE_PRIOR = 1e-60


def _compiled(function: FunctionT) -> FunctionT:
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"nnan", "ninf", "nsz"}}
    try:
        return cast(FunctionT, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written, so each process compiles
        return cast(FunctionT, numba.njit(**options)(function))


@_compiled
def _sides(points: Floats, prior: float, reach: Floats) -> tuple[int, int]:
    """Fill `reach`, and return where the low side ends and the high side starts. A point at the prior is on both."""
    low_end, high_start = 0, 0
    for k in range(len(points)):
        reach[k] = 1 / (abs(points[k] - prior) + _AT_THE_PRIOR)
        low_end += points[k] <= prior
        high_start += points[k] < prior
    return low_end, high_start


@_compiled
def _best_on_side(one: Floats, other: Floats, share: float, level: float, reach: Floats) -> int:
    best, place = NONE, 0
    for k in range(len(one)):
        gain = (other[k] + share * (one[k] - other[k]) - level) * reach[k]
        if gain > best:
            best, place = gain, k
    return place


@_compiled
def _most_on_side(one: Floats, other: Floats, share: float, level: float, reach: Floats) -> float:
    # Without the place of the maximum, this loop runs on vector instructions.
    best = NONE
    for k in range(len(one)):
        gain = (other[k] + share * (one[k] - other[k]) - level) * reach[k]
        best = gain if gain > best else best
    return best


@_compiled
def _worth(one: Floats, other: Floats, share: float, reach: Floats, low: int, high: int) -> float:
    at_low = other[low] + share * (one[low] - other[low])
    at_high = other[high] + share * (one[high] - other[high])
    return float(at_high + (at_low - at_high) * (reach[low] / (reach[low] + reach[high])))


@_compiled
def _best_split(
    one: Floats, other: Floats, share: float, reach: Floats, end: int, start: int, level: float, low: int, high: int
) -> tuple[float, int, int]:
    """The best split of the values share·one + (1 − share)·other, if it passes `level`; else the arguments."""
    while True:
        # The margin keeps a point at the prior, whose reach is huge, from hiding the others behind a tie.
        bar = level + 1e-15 + 4e-16 * abs(level)
        below = _most_on_side(one[:end], other[:end], share, bar, reach[:end])
        if below + _most_on_side(one[start:], other[start:], share, bar, reach[start:]) <= 0:
            return level, low, high
        new_low = _best_on_side(one[:end], other[:end], share, bar, reach[:end])
        new_high = start + _best_on_side(one[start:], other[start:], share, bar, reach[start:])
        value = _worth(one, other, share, reach, new_low, new_high)
        if value <= level:
            return level, low, high
        level, low, high = value, new_low, new_high


@_compiled
def _envelope(row: Floats, reach: Floats, end: int, start: int, low: int, high: int) -> tuple[float, int, int]:
    """The best split of one row, starting from a guess."""
    low, high = min(low, end - 1), max(high, start)
    return _best_split(row, row, 1.0, reach, end, start, _worth(row, row, 1.0, reach, low, high), low, high)


@_compiled
def best_splits(rows: Floats, points: Floats, priors: Floats, values: Floats, splits: Ints) -> None:
    """For each row of values at `points`, the split with that row's prior as its mean that is worth most."""
    reach = np.empty(len(points))
    low, high = 0, len(points) - 1
    for row in range(len(priors)):
        end, start = _sides(points, priors[row], reach)
        values[row], low, high = _envelope(rows[row], reach, end, start, low, high)
        splits[row, 0], splits[row, 1] = low, high


@_compiled
def best_pairs_of_splits(
    matrices: Floats, points: Floats, priors: Floats, floor: float, values: Floats, splits: Ints
) -> None:
    """For each matrix, split its rows and its columns around its prior so that the expected entry is high.

    Each row gets a good pair of splits that uses it, if one is found above `floor`. The best of all is among them.
    """
    size = len(points)
    reach, ceiling, column = np.empty(size), np.empty(size), np.empty(size)
    own = np.empty((size, 2), dtype=np.int64)
    best = floor
    for batch in range(len(priors)):
        matrix, found, chosen = matrices[batch], values[batch], splits[batch]
        end, start = _sides(points, priors[batch], reach)
        low, high = 0, size - 1
        for row in range(size):
            ceiling[row], low, high = _envelope(matrix[row], reach, end, start, low, high)
            own[row, 0], own[row, 1], found[row] = low, high, NONE
        below = _most_on_side(ceiling[:end], ceiling[:end], 1.0, floor, reach[:end])
        above = _most_on_side(ceiling[start:], ceiling[start:], 1.0, floor, reach[start:])
        if below + above <= 0:
            continue

        # A guess for each row: the partner that suits the row's own best split, and then their joint best split.
        last_low, last_high, partner_below, partner_above = -1, -1, 0, 0
        for row in range(size):
            if (ceiling[row] - floor) * reach[row] + (above if row < end else below) <= 0:
                continue
            low, high = own[row, 0], own[row, 1]
            if low != last_low or high != last_high:
                last_low, last_high = low, high
                share = reach[low] / (reach[low] + reach[high])
                for k in range(size):
                    column[k] = matrix[k, high] + share * (matrix[k, low] - matrix[k, high])
                partner_below = _best_on_side(column[:end], column[:end], 1.0, floor, reach[:end])
                partner_above = start + _best_on_side(column[start:], column[start:], 1.0, floor, reach[start:])
            first, second = (row, partner_above) if row < end else (partner_below, row)
            share = reach[first] / (reach[first] + reach[second])
            value, low, high = _best_split(matrix[first], matrix[second], share, reach, end, start, floor, -1, -1)
            if low >= 0:
                found[row], best = value, max(best, value)
                chosen[row, 0], chosen[row, 1], chosen[row, 2], chosen[row, 3] = first, second, low, high

        # The exact maximum. Two rows cannot do better together than each does with its own best split.
        for first in range(end):
            for second in range(start, size):
                if (ceiling[first] - best) * reach[first] + (ceiling[second] - best) * reach[second] <= 0:
                    continue
                share = reach[first] / (reach[first] + reach[second])
                value, low, high = _best_split(matrix[first], matrix[second], share, reach, end, start, best, -1, -1)
                if low >= 0:
                    found[first] = best = value
                    chosen[first, 0], chosen[first, 1], chosen[first, 2], chosen[first, 3] = first, second, low, high
