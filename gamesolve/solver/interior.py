"""A head start for the linear program where atoms recombine, by a primal-dual interior-point method.

With every atom as a row, the game is: minimise v with regret(f) + links·amounts ≤ v in each row, and amounts ≥ 0. A row
has one cell, so the cells drop out of each Newton step, which leaves a small dense system in the amounts. The simplex
method cannot use that, and takes seconds where a whole region of cells must move.
"""

import operator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from gamesolve.arrays import Floats
from gamesolve.errors import check_time
from gamesolve.model.loss import Loss
from gamesolve.solver.arena import Rows

_MOST_STEPS = 100
_PULL = 1e-3  # the cost of the mean square distance from the start


class _Point(NamedTuple):
    """The unknowns, or a step in them. `slacks` has those of the rows, then the amounts; `weights` has their duals."""

    values: Floats
    level: float
    slacks: Floats
    weights: Floats


def near_optimum(
    loss: Loss, rows: Rows, links: Any, start: Floats, *, tol: float, deadline: float
) -> tuple[Floats, Floats]:
    """Nearly optimal values close to `start`, and a weight for each row. Neither is checked."""
    size = len(rows) + links.shape[1]
    with_level = sparse.hstack([links, sparse.csr_array(-np.ones((len(rows), 1)))], format="csr")
    point = _Point(start, 1.0, np.ones(size), np.full(size, 1 / len(rows)))
    with suppress(np.linalg.LinAlgError, FloatingPointError), np.errstate(over="raise", invalid="raise"):
        for _ in range(_MOST_STEPS):
            check_time(deadline)
            newton, gap = _Newton(loss, rows, with_level, start, point), float(point.slacks @ point.weights)
            if max(gap, np.abs(newton.excess).max()) < tol / loss.scale:
                break
            # Mehrotra's rule: a trial step shows how far the gap can close, and the error of second order.
            trial = newton.step(np.zeros(size))
            share = max(float((point.slacks + trial.slacks) @ (point.weights + trial.weights) / gap) ** 2, 0.05)
            step = newton.step(share * gap / size - trial.slacks * trial.weights)
            point = _Point._make(map(operator.add, point, step))
    return point.values, point.weights[: len(rows)]


class _Newton:
    """The conditions for an optimum, made linear at one point. Regrets are in units of the loss's scale."""

    def __init__(self, loss: Loss, rows: Rows, with_level: Any, start: Floats, point: _Point) -> None:
        self._point, self._with_level, count = point, with_level, len(rows)
        cell, values = (rows.fails + rows.happens).indices, point.values
        # A proper loss has the slope bend·(f − g), and at an optimum its mean curvature is the bend.
        nudge = 1e-4 * np.minimum(values, 1 - values)
        before, after = (np.subtract(*loss.finite_penalties(values + own)) for own in (-nudge, nudge))
        bends = ((after - before) / np.maximum(2 * nudge, 1e-300) / loss.scale)[cell]
        slopes = bends * (values[cell] - rows.happens.sum(axis=1))
        self._slopes = sparse.csr_array((slopes, cell, np.arange(count + 1)), (count, len(values)))
        self._strain = _PULL / len(values) * (values - start)
        regrets = rows.regrets(*loss.finite_penalties(values)) / loss.scale
        self.excess = regrets + with_level @ np.append(point.slacks[count:], point.level) + point.slacks[:count]

        self._stiffness = point.weights / point.slacks
        in_cells = self._stiffness[:count] * slopes**2 + point.weights[:count] * bends
        self._diagonal = np.bincount(cell, in_cells, len(values)) + _PULL / len(values)
        stiff = with_level * self._stiffness[:count, None]
        self._coupling = (self._slopes.T @ stiff).tocsr()
        system = (with_level.T @ stiff - self._coupling.T @ (self._coupling / self._diagonal[:, None])).toarray()
        # Opposite links make the system nearly singular.
        system += np.diag(1e-13 * system.diagonal() + 1e-12 + np.append(self._stiffness[count:], 0))
        self._factors = cho_factor(system, check_finite=False)

    def step(self, products: Floats) -> _Point:
        """The step towards slacks·weights = `products`, cut short so that it stays inside."""
        point, count = self._point, len(self.excess)
        aims = products / point.slacks
        pushes = aims[:count] + self._stiffness[:count] * self.excess
        on_values = (self._slopes.T @ pushes + self._strain) / self._diagonal
        on_amounts = self._with_level.T @ pushes + np.append(-aims[count:], 1)
        amounts = cho_solve(self._factors, self._coupling.T @ on_values - on_amounts, check_finite=False)
        values = -on_values - self._coupling @ amounts / self._diagonal
        slacks = np.append(-self.excess - self._slopes @ values - self._with_level @ amounts, amounts[:-1])
        weights = aims - point.weights - self._stiffness * slacks
        room = np.maximum(np.where(values < 0, point.values, 1 - point.values), 1e-300)
        primal = 1 / max(1, 1.01 * (-slacks / point.slacks).max(), 2 * (np.abs(values) / room).max())
        dual = 1 / max(1, 1.01 * (-weights / point.weights).max())
        return _Point(primal * values, primal * amounts[-1], primal * slacks, dual * weights)
