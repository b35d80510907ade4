"""The schemes that the solver returns: a smooth start, corrected on the cells of a grid."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.arrays import Bools, Floats, Ints
from gamesolve.model.cells import Keys, cell_keys, point_keys
from gamesolve.model.display import text_table
from gamesolve.schemes.formula import Number, apply_formula
from gamesolve.schemes.smooth import SmoothScheme

TABLE_POINTS = (0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95)
_ZONES = 512
_ENDS = np.minimum, np.maximum


@dataclass(frozen=True, eq=False)
class GridTable:
    """An anonymous function, listed on some cells of a grid and 0 on the others.

    `cells` has shape (cells, experts) and holds indices into the increasing `points`. Between cells the function is
    linear on each simplex of Kuhn's triangulation. That takes n + 1 look-ups for n experts, and it keeps a table
    monotone, Lipschitz or between the forecasts. Beyond the first and last points the function is constant.
    """

    points: Floats
    cells: Ints
    values: Floats

    def at(self, forecasts: Floats) -> Floats:
        """The function at each row of `forecasts`."""
        position = np.interp(forecasts, self.points, np.arange(len(self.points)))
        below = np.minimum(position.astype(np.int64), len(self.points) - 2)
        # Most tables list few cells, so most rows are far from all of them.
        near = np.flatnonzero(self._near_a_cell[tuple(self._zone(reduce(end, below.T)) for end in _ENDS)])
        values = np.zeros(len(forecasts))
        values[near] = self._interpolate(position[near], below[near])
        return values

    def _interpolate(self, position: Floats, below: Ints) -> Floats:
        # Sorting by place first settles ties alike for every order of the experts.
        order = np.lexsort((below, below - position))
        shares = np.take_along_axis(position - below, order, axis=1)
        below = np.take_along_axis(below, order, axis=1)
        own = point_keys(self.points)
        corners = np.column_stack([own[below].sum(axis=1), np.diff(own)[below]]).cumsum(axis=1)
        keys, values = self._lookup
        found = np.minimum(np.searchsorted(keys, corners), len(keys) - 1)
        weights = -np.diff(shares, prepend=1.0, append=0.0)
        interpolated: Floats = np.einsum("ec,ec->e", weights, np.where(keys[found] == corners, values[found], 0.0))
        return interpolated

    def _zone(self, interval: Ints) -> Ints:
        zone: Ints = interval.clip(0, None) * _ZONES // len(self.points)
        return zone

    @cached_property
    def _near_a_cell(self) -> Bools:
        """By the zones of the lowest and the highest forecast, whether a listed cell may be a corner."""
        near = np.zeros((_ZONES, _ZONES), dtype=bool)
        for low, high in product((0, 1), repeat=2):
            near[self._zone(self.cells.min(axis=1) - low), self._zone(self.cells.max(axis=1) - high)] = True
        return near

    @cached_property
    def _lookup(self) -> tuple[Keys, Floats]:
        keys = cell_keys(self.points[self.cells])
        order = np.argsort(keys)
        return keys[order], self.values[order]


@dataclass(frozen=True, eq=False)
class SolvedScheme:
    """f = s + c·(1 − s) where the correction c is positive, and s + c·s where it is negative.

    s is the smooth `start`, and c in [−1, 1] is the `correction`. A part that is None counts as 0.
    """

    experts: int
    start: SmoothScheme | None
    correction: GridTable | None = field(default=None, repr=False)

    def __call__(self, *forecasts: ArrayLike) -> Floats:
        return apply_formula(self.formula, forecasts, self.experts)

    def across(self, points: Sequence[float] = TABLE_POINTS) -> Floats:
        """The values where half of the experts say the row's point, and the others the column's."""
        rows, columns = np.meshgrid(points, points, indexing="ij")
        return self(*[rows] * ((self.experts + 1) // 2), *[columns] * (self.experts // 2))

    def table(self, points: Sequence[float] = TABLE_POINTS) -> str:
        """`across` as text."""
        corner = "x1 \\ x2" if self.experts == 2 else f"{(self.experts + 1) // 2} say \\ {self.experts // 2} say"
        rows = [
            {corner: f"{x:g}", **{f"{y:g}": f"{value:.3f}" for y, value in zip(points, row, strict=True)}}
            for x, row in zip(points, self.across(points), strict=True)
        ]
        return text_table(rows)

    def formula(self, *forecasts: Number) -> Number:
        start = 0.0 if self.start is None else self.start.formula(*forecasts)
        if self.correction is None:
            return start
        share = self.correction.at(np.stack(forecasts, axis=-1))
        return np.clip(start + share * np.where(share > 0, 1 - start, start), 0, 1)


def correction_between(start: Floats, value: Floats) -> Floats:
    """The correction that takes `start` to `value`."""
    return (value - start) / np.maximum(np.where(value > start, 1 - start, start), 1e-300)
