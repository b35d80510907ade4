"""Linear pools of piecewise uniform distributions, each of which runs through one expert's quantiles."""

import numpy as np

from gamesolve.arrays import Floats

_CHUNK = 1_000_000
# A pool this close to a level at an expert's quantile has that very quantile, so a truth equal to it stays equal.
_ROUNDING = 1e-13


def knots(answers: Floats, levels: Floats, bounds: Floats) -> Floats:
    """Each answer between the ends of its item's range, shape (experts, items, levels + 2).

    A quantile that an answer skips is interpolated, which adds no information. No answer at all becomes uniform.
    """
    edges = np.concatenate([[0], levels, [1]])
    points = np.empty((*answers.shape[:2], len(edges)))
    points[..., 0], points[..., 1:-1], points[..., -1] = bounds[:, 0], answers, bounds[:, 1]
    gaps = np.isnan(answers).any(axis=2)
    if gaps.any():
        rows, position = points[gaps], np.arange(len(edges))
        below = np.maximum.accumulate(np.where(np.isnan(rows), 0, position), axis=1)
        above = np.minimum.accumulate(np.where(np.isnan(rows), position[-1], position)[:, ::-1], axis=1)[:, ::-1]
        low, high = np.take_along_axis(rows, below, axis=1), np.take_along_axis(rows, above, axis=1)
        points[gaps] = low + (high - low) * _share(edges - edges[below], edges[above] - edges[below])
    return points


def pooled_quantiles(points: Floats, levels: Floats, weights: Floats) -> Floats:
    """The exact quantiles of several pools, shape (pools, items, levels).

    `points` come from `knots`, and `weights` has shape (pools, experts, items). An item without weight gets NaN.
    """
    experts, items, count = points.shape
    step = max(1, _CHUNK // (experts * count * max(experts, len(weights))))
    chunks = (slice(start, start + step) for start in range(0, items, step))
    return np.concatenate([_quantiles(points[:, chunk], levels, weights[..., chunk]) for chunk in chunks], axis=1)


def _quantiles(points: Floats, levels: Floats, weights: Floats) -> Floats:
    experts, items, count = points.shape
    edges, item = np.concatenate([[0], levels, [1]]), np.arange(items)[:, None, None]
    by_item = points.transpose(1, 0, 2).reshape(items, -1)
    order = by_item.argsort(axis=1, kind="stable")
    grid = np.take_along_axis(by_item, order, axis=1)
    # Counting an expert's knots along the sorted grid finds the bin, and takes a tie's jump in the right order.
    expert = np.arange(experts)[:, None]
    passed = np.cumsum(order[:, None] // count == expert, axis=2)
    bins = np.clip(passed - 1, 0, count - 2)
    start = (item * experts + expert) * count + bins
    low, high = by_item.take(start), by_item.take(start + 1)
    cdfs = edges[bins] + np.diff(edges)[bins] * _share(grid[:, None] - low, high - low)
    cdfs[passed == count] = 1

    totals = weights.sum(axis=1, keepdims=True)
    pools = _share(weights, totals).transpose(2, 0, 1) @ cdfs
    above = np.stack([(pools < level - _ROUNDING).sum(axis=2) for level in levels], axis=2)
    above = above.clip(1, grid.shape[1] - 1)
    top, bottom = np.take_along_axis(pools, above, axis=2), np.take_along_axis(pools, above - 1, axis=2)
    back = _share(np.where(top - levels > _ROUNDING, top - levels, 0), top - bottom)
    quantiles = grid[item, above] - back * (grid[item, above] - grid[item, above - 1])
    return np.where(totals.transpose(0, 2, 1) > 0, quantiles.transpose(1, 0, 2), np.nan)


def _share(part: Floats, whole: Floats) -> Floats:
    """part/whole, and 0 where the whole is 0."""
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
