"""The linear program: the aggregator's best scheme against a pool of structures.

Each cell's value moves from its start along a ladder of segments, and each segment is a bounded variable. On a
segment the loss is its chord, which is too high if anything. So a structure is one sparse row, and the rows' duals
are the adversary's mixture. The rungs lie closest together around the last solution.
"""

from dataclasses import dataclass

import cvxpy as cp
import numpy as np
from scipy import sparse

from gamesolve.arrays import Floats
from gamesolve.lp import compile_problem
from gamesolve.model.atoms import posterior
from gamesolve.model.family import Balances
from gamesolve.model.grid import from_angle, to_angle
from gamesolve.model.loss import Loss
from gamesolve.solver.arena import Rows
from gamesolve.solver.shaping import Inequalities

_RUNGS = 6
# Values and regrets are measured in these parts, so that the differences that matter dwarf HiGHS's tolerances.
_UNITS = 1e3
_COST_UNITS = 1e2


@dataclass(frozen=True, eq=False)
class Ladders:
    """For each cell: where its value starts, where it last stood, and the step of the angle to the nearest rungs.

    No rung is further from the centre than `radius`, in the angle.
    """

    start: Floats
    centre: Floats
    step: Floats
    radius: float

    def moved_to(self, values: Floats, *, finest: float) -> "Ladders":
        """The next ladders. A cell that has settled gets closer rungs."""
        moved = np.abs(to_angle(values) - to_angle(self.centre))
        return Ladders(self.start, values, np.maximum(moved, self.step).clip(4 * finest, 0.1) / 4, self.radius)


@dataclass(frozen=True, eq=False)
class Reply:
    """The scheme's values, the extras of the shape, and the duals of the structures and of the shape's inequalities."""

    values: Floats
    extras: Floats
    weights: Floats
    prices: Floats


def reply(
    loss: Loss,
    rows: Rows,
    balances: Balances,
    shape: Inequalities,
    ladders: Ladders,
    *,
    level: float,
    urgency: float,
    deadline: float,
) -> Reply:
    """Minimise `urgency`·(the worst regret above `level`) + the distance from the start.

    Any amount of each balance may be added to the rows' regrets, but a negative one only if the balance is exact.
    """
    start = ladders.start
    cells = np.union1d(rows.fails.indices, shape.on_values.indices)
    rungs = _rungs(start[cells], ladders.centre[cells], ladders.step[cells], ladders.radius, to_the_ends=len(shape) > 0)
    # Where a cell's rows agree on the truth, a rung there ends the search at once.
    happens = rows.happens.sum(axis=0)[cells]
    truth = posterior(happens, happens + rows.fails.sum(axis=0)[cells])
    ends = 1 if len(shape) else 0
    rungs = np.sort(np.column_stack([rungs, truth.clip(rungs[:, ends], rungs[:, -1 - ends])]), axis=1)
    # A cell that only the shape ties in has no loss to follow, so it needs few segments.
    plain = ~np.isin(cells, rows.fails.indices)
    rungs[plain] = np.where(rungs[plain] % 1 == 0, rungs[plain], start[cells[plain], None])
    owner, rung = np.nonzero(np.diff(rungs) > 1e-13)
    cell, low, high = cells[owner], rungs[owner, rung], rungs[owner, rung + 1]
    direction = np.where(low >= start[cell], 1.0, -1.0)

    def per_unit(rise: Floats) -> sparse.csr_array:
        entries = direction * rise / (high - low), (cell, np.arange(len(cell)))
        return sparse.csr_array(entries, (len(start), len(cell)))

    fails, happens = (per_unit(np.diff(own)[owner, rung] / loss.scale) for own in loss.finite_penalties(rungs))
    moves = per_unit(high - low)
    on_regrets, on_shape = (rows.fails @ fails + rows.happens @ happens).tocsc(), (shape.on_values @ moves).tocsc()
    on_regrets.data[np.abs(on_regrets.data) < 1e-9] = 0
    on_regrets.eliminate_zeros()
    # A segment that helps no row is never used.
    useful = (on_regrets < 0).sum(axis=0) + (on_shape < 0).sum(axis=0) > 0
    useful[0] = True
    excess = (rows.regrets(*loss.finite_penalties(start)) - level) / loss.scale
    effort = 1 + 50 * np.abs((low + high) / 2 - start[cell])

    used = cp.Variable(int(useful.sum()), bounds=[0, (high - low)[useful] * _UNITS])
    above = cp.Variable(nonneg=True)
    regrets = on_regrets[:, useful] @ used + excess * _UNITS
    if len(balances.exact):
        least = np.where(balances.exact, -np.inf, 0.0)
        regrets = regrets + balances.matrix @ cp.Variable(len(least), bounds=[least, None])
    extras = cp.Variable(shape.on_extras.shape[1] + 1)
    regrets_hold = regrets <= above
    rules = [regrets_hold]
    if len(shape):
        on_extras = sparse.hstack([shape.on_extras, sparse.csr_array((len(shape), 1))])
        rules.append(
            on_shape[:, useful] @ used + on_extras @ extras <= (shape.limits - shape.on_values @ start) * _UNITS
        )
    compiled = compile_problem(cp.Problem(cp.Minimize(_COST_UNITS * (above + effort[useful] / urgency @ used)), rules))
    optimum = compiled.program().solve(deadline=deadline)

    duals = np.maximum(-optimum.duals, 0)
    values = (start + moves[:, useful] @ optimum.values[compiled.columns(used)] / _UNITS).clip(0, 1)
    if not len(shape):
        return Reply(values, np.zeros(extras.size - 1), duals, np.empty(0))
    found = optimum.values[compiled.columns(extras)][:-1] / _UNITS
    return Reply(values, found, duals[compiled.rows(regrets_hold)], duals[compiled.rows(rules[1])] * loss.scale)


def _rungs(start: Floats, centre: Floats, step: Floats, radius: float, *, to_the_ends: bool) -> Floats:
    """The increasing ends of each cell's segments. They near 0 and 1 without reaching them, unless asked."""
    angle = to_angle(centre)[:, None]
    steps = np.geomspace(np.minimum(step, radius / 8), radius, _RUNGS, axis=1)
    below, above = (from_angle(room * room / (room + steps)) for room in (angle, 1 - angle))
    ends = np.tile([0.0, 1.0] if to_the_ends else [], (len(start), 1))
    return np.sort(np.column_stack([below, 1 - above, centre, start, ends]), axis=1)
