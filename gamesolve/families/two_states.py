"""The exact best response of experts who are independent given one of two states."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from gamesolve.arrays import Floats, Ints
from gamesolve.errors import check_time
from gamesolve.families import kernels
from gamesolve.families.splits import every_combination, split_chances
from gamesolve.families.variety import varied
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid

_BATCH_ENTRIES = 1 << 16  # small enough for the temporaries to stay in the cache
_MOST_CANDIDATES = 300_000
_MOST_VARIED = 30
_THREADED_ENTRIES = 1 << 12  # below this size of matrix, threads wait on each other more than they gain


@dataclass(frozen=True)
class _Batch:
    """Priors that share their two states, and the forecasts that lie between those states."""

    low_state: float
    high_state: float
    span: slice
    priors: Floats


class TwoStateBoard(Board):
    """Each expert has two signals, which loses nothing: regret is linear in each expert's distribution of forecasts.

    `build` makes structures from rows (low state, high state, prior, low, high, low, high, ...).
    """

    def __init__(
        self, game: Game, grid: Grid, states: Sequence[tuple[float, float]], build: Callable[[Floats], Atoms]
    ) -> None:
        self._game, self._points, self._build = game, grid.points, build
        self.cells = every_combination(grid.points, game.experts)
        self._batches = [batch for low, high in states for batch in _batches(grid, low, high, game.experts)]
        self._certain = np.intersect1d(grid.priors, grid.points[(grid.points == 0) | (grid.points == 1)])

    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        shape = (len(self._points),) * self._game.experts
        fails, rise = fails.reshape(shape), (happens - fails).reshape(shape)
        work = partial(self._respond_to_batch, fails, rise, floor, deadline)
        if fails.size < _THREADED_ENTRIES:
            found = list(map(work, self._batches))
        else:
            with ThreadPoolExecutor(os.cpu_count()) as threads:
                found = list(threads.map(work, self._batches))
        rows = np.vstack([self._certain_outcomes(fails, rise), *found])
        return self._build(rows[varied(rows[:, 1:], rows[:, 0], count, floor), 1:])

    def _certain_outcomes(self, fails: Floats, rise: Floats) -> Floats:
        """The structures whose prior is 0 or 1, as rows with the regret first."""
        game, certain = self._game, self._certain
        cell = (np.searchsorted(self._points, certain),) * game.experts
        regrets = fails[cell] + certain * rise[cell] - game.benchmark.atom_loss(game.loss, certain, certain)
        return np.column_stack([regrets, 0 * certain, 0 * certain + 1, *[certain] * (1 + 2 * game.experts)])

    def _respond_to_batch(self, fails: Floats, rise: Floats, floor: float, deadline: float, batch: _Batch) -> Floats:
        check_time(deadline)
        points = self._points[batch.span].copy()
        regrets = self._weighted_regrets(fails, rise, batch)
        if self._game.experts == 2:
            rows = _best_pairs(regrets, points, batch, batch.priors[:, None], floor)
        else:
            rows = np.vstack(_through_leading_splits(regrets[0], points, batch, batch.priors, floor, deadline))
        return _worst(rows, _MOST_CANDIDATES // len(self._batches) + 4)

    def _weighted_regrets(self, fails: Floats, rise: Floats, batch: _Batch) -> Floats:
        """Each cell's regret at each prior, times its probability over the product of the experts' marginals."""
        game, points, experts = self._game, self._points[batch.span], self._game.experts
        cells = (batch.span,) * experts
        fails, rise = (np.ascontiguousarray(table[cells]).reshape(len(points), -1) for table in (fails, rise))
        # Each state's weight is the product of the experts' beliefs in it, over its prior to the power n − 1.
        beliefs, priors = (
            np.array([batch.high_state - own, own - batch.low_state]) / (batch.high_state - batch.low_state)
            for own in (points, batch.priors)
        )
        first = beliefs[:, None] / priors[..., None] ** (experts - 1)
        rest = np.array([reduce(np.multiply.outer, [own] * (experts - 1)).ravel() for own in beliefs])
        regrets = np.empty((len(batch.priors), *fails.shape))
        step = max(_BATCH_ENTRIES // regrets[:, 0].size, 1)
        for start in range(0, len(points), step):
            own = first[..., start : start + step].copy()
            truth = np.empty((*own.shape[1:], rest.shape[1]))
            kernels.fill_posteriors(own, rest, batch.low_state, batch.high_state, truth)
            rival = game.benchmark.atom_loss(game.loss, truth, points[start : start + step, None])
            kernels.fill_regrets(own, rest, truth, fails, rise, np.ascontiguousarray(rival), start, regrets)
        return regrets.reshape(-1, *[len(points)] * experts)


def _worst(rows: Floats, count: int) -> Floats:
    return rows if len(rows) <= count else rows[np.argsort(-rows[:, 0], kind="stable")[:count]]


def _batches(grid: Grid, low: float, high: float, experts: int) -> list[_Batch]:
    span = slice(np.searchsorted(grid.points, low), np.searchsorted(grid.points, high, side="right"))
    points, priors = grid.points[span], grid.priors[(grid.priors > low) & (grid.priors < high)]
    if not len(points):
        return []
    priors = priors[(priors >= points[0]) & (priors <= points[-1])]
    step = max(2 * _BATCH_ENTRIES // len(points) ** experts, 1) if experts == 2 else 1
    return [_Batch(low, high, span, priors[start : start + step]) for start in range(0, len(priors), step)]


def _through_leading_splits(
    tensor: Floats, points: Floats, batch: _Batch, fixed: Floats, floor: float, deadline: float
) -> list[Floats]:
    """Try every split of the leading expert. `fixed` holds the prior, and the splits of the experts before."""
    prior, found = fixed[0], []
    highs = np.flatnonzero(points > prior)
    for low in np.flatnonzero(points <= prior):
        check_time(deadline)
        others = highs if points[low] < prior else np.array([low])
        chances = split_chances(fixed[:1], points[low : low + 1], points[others])
        chances = chances.reshape(-1, 2, *[1] * (tensor.ndim - 1))
        mixed = chances[:, 0] * tensor[low] + chances[:, 1] * tensor[others]
        known = np.column_stack([np.tile(np.append(fixed, points[low]), (len(others), 1)), points[others]])
        if tensor.ndim == 3:
            found.append(_worst(_best_pairs(mixed, points, batch, known, floor), len(points)))
        else:
            for inner, own in zip(mixed, known, strict=True):
                found += _through_leading_splits(inner, points, batch, own, floor, deadline)
    return found


def _best_pairs(matrices: Floats, points: Floats, batch: _Batch, fixed: Floats, floor: float) -> Floats:
    """Rows (regret, low state, high state, *fixed, and the splits of the last two experts)."""
    values = np.empty((len(matrices), len(points)))
    splits = np.empty((*values.shape, 4), dtype=np.int64)
    kernels.best_pairs_of_splits(matrices, points, fixed[:, 0].copy(), floor, values, splits)
    which, row = np.nonzero(values > floor)
    regrets, splits = values[which, row], splits[which, row]
    # With more experts, the leading ones' splits give variety enough.
    if len(regrets) and fixed.shape[1] == 1:
        worst = np.argsort(-regrets, kind="stable")[:_MOST_VARIED]
        source, changed, others = _with_other_columns(matrices, points, fixed[:, 0], which[worst], splits[worst], floor)
        which, splits = np.append(which, which[worst[source]]), np.vstack([splits, changed])
        regrets = np.append(regrets, others)
    rows = np.empty((len(regrets), 7 + fixed.shape[1]))
    rows[:, 0], rows[:, 1], rows[:, 2] = regrets, batch.low_state, batch.high_state
    rows[:, 3:-4], rows[:, -4:] = fixed[which], points[splits]
    return rows


def _with_other_columns(
    matrices: Floats, points: Floats, priors: Floats, which: Ints, splits: Ints, floor: float
) -> tuple[Ints, Ints, Floats]:
    """The splits that still pass `floor` with one of their columns changed: the source of each, it, and its regret."""
    prior, (first, second, low, high) = priors[which, None], splits.T[..., None]
    shares = split_chances(prior, points[first], points[second])
    mixed = np.einsum("sr,src->sc", shares[:, 0], matrices[which[:, None], splits[:, :2]])
    column = np.arange(len(points))
    lows, highs = np.where(points < prior, column, low), np.where(points > prior, column, high)
    at_ends = np.stack([np.take_along_axis(mixed, end, axis=1) for end in (lows, highs)], axis=-1)
    regrets = (split_chances(prior, points[lows], points[highs]) * at_ends).sum(axis=-1)
    new = ((lows != low) | (highs != high)) & (points[lows] < prior) & (points[highs] > prior)
    source, column = np.nonzero(new & (regrets > floor))
    changed = np.column_stack([splits[source, :2], lows[source, column], highs[source, column]])
    return source, changed, regrets[source, column]
