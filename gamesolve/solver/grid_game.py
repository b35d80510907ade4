"""The exchange on a grid: a linear program on the structures so far, then the best response to its scheme."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.lp import InfeasibleError
from gamesolve.model.atoms import Atoms
from gamesolve.solver.arena import Arena
from gamesolve.solver.interior import near_optimum
from gamesolve.solver.lower_bound import Threat, best_threat, bounds_alone, plain_threat
from gamesolve.solver.master import Ladders, Reply, reply
from gamesolve.solver.pool import Pool
from gamesolve.solver.shaping import Inequalities
from gamesolve.solver.task import Task

_PATIENCE = 15
# HiGHS pivots at least once for each cell that moves. So after these rounds the moves so far count as the start.
# Any sooner, and the first rounds' overshoots would stay in the scheme as bumps.
_ROUNDS_FROM_THE_START = 8
_SHAPE_ERROR, _SLIGHT_MISFIT = 1e-11, 5e-3
_LEAST_DUAL = 1e-8


class GridGame:
    """`threat` is the best mixture so far. `best` is the least exact worst regret so far, and that scheme's values.

    Both stay valid if `play` is interrupted.
    """

    def __init__(self, arena: Arena, shape: Inequalities | None = None) -> None:
        self._arena, self._loss, self._pool = arena, arena.game.loss, Pool(arena)
        self._shape = Inequalities.none(len(arena.cells)) if shape is None else shape
        self._has_extras = self._shape.on_extras.count_nonzero(axis=1) > 0
        self._binding = self._has_extras.copy()
        self.best: tuple[float, Floats] = np.inf, np.empty(0)
        self.threat = Threat(-np.inf, Atoms.none(arena.game.experts), np.empty(0))

    @property
    def upper(self) -> float:
        return self.best[0]

    def audit(self, values: Floats, count: int, deadline: float, floor: float = np.inf) -> tuple[float, Atoms]:
        """A scheme's exact worst regret, and structures that beat `floor` or all those known. They join the pool."""
        known = float(self._pool.regrets(values).max(initial=-10 * self._loss.scale))
        found = self._arena.respond(values, count, min(known, floor) + 1e-13, deadline)
        self._pool.add(found)
        if self.upper < np.inf and not self._arena.game.family.exact:
            self.best = self.revised(*self.best), self.best[1]
        return float(self._pool.regrets(values).max()), found

    def revised(self, upper: float, values: Floats) -> float:
        """A response that is a search may have missed structures that the pool has gained since."""
        return max(upper, float(self._pool.regrets(values).max()))

    def try_alone(self) -> None:
        """Take the best lower bound of a single structure. Symmetry often makes that the value."""
        rows = self._pool.rows
        best = np.argmax(bounds_alone(self._loss, rows), keepdims=True)
        self._consider(plain_threat(self._loss, rows[best], np.ones(1), slack=0.0))

    def misfit(self, values: Floats) -> float:
        """How far a scheme is from having the shape, roughly."""
        excess = self._shape.excess(values, np.zeros(self._shape.on_extras.shape[1]))
        return float(excess[~self._has_extras].max(initial=0))

    def has_shape(self, values: Floats) -> bool:
        """Whether a scheme is known to have the shape. With extras, only the linear program can tell."""
        return not self._has_extras.any() and self.misfit(values) <= _SHAPE_ERROR

    def play(self, start: Floats, upper: float, task: Task, each_round: Callable[[float, float], None]) -> None:
        """Play from a scheme whose worst regret is `upper`, until the bounds meet the task or stop closing."""
        tol, deadline = task.tol, task.watch.deadline
        if self._arena.divisible is not None and upper - self.threat.bound > tol:
            start, upper = self._head_start(start, upper, task)
        self.best = self.revised(upper, start) if self.has_shape(start) else np.inf, start
        self._binding |= self._shape.on_values @ start > self._shape.limits + _SHAPE_ERROR
        self._pool.focus(start)
        ladders = Ladders(start, start, np.full(len(start), 1e-3), radius=2e-3)
        urgency, narrowest, waited = 1e5, np.inf, 0
        for played in range(task.most_rounds):
            if self.upper - self.threat.bound <= tol or waited == _PATIENCE:
                return
            answer = self._reply(ladders, tol, urgency, deadline)
            ladders = ladders.moved_to(answer.values, finest=0.1 * (tol / self._loss.scale) ** 0.5)
            if self.upper - self.threat.bound > tol:
                reached = self._pool.update(answer.values, answer.weights)
                count = int(np.clip(2 * np.count_nonzero(answer.weights), 200, 5000))
                worst, _ = self.audit(answer.values, count, deadline, floor=reached)
                if worst < self.upper:
                    self.best = worst, answer.values
                # More rows cannot close this much. The pull of the start blurs the duals, or the ladders are too short.
                if (enough := reached - max(0.6 * tol, worst - reached)) > self.threat.bound:
                    self._reply(ladders, tol, np.inf, deadline)
                if enough > self.threat.bound:
                    urgency = min(urgency * (2 if ladders.radius < 1 else 16), 1e13)
                    ladders = replace(ladders, radius=min(4 * ladders.radius, 1.0))
                    gap = worst - self.threat.bound
                    narrowest, waited = (gap, 0) if gap < 0.95 * narrowest else (narrowest, waited + 1)
            each_round(self.threat.bound, self.upper)
            if played >= _ROUNDS_FROM_THE_START:
                ladders = replace(ladders, start=answer.values)

    def _head_start(self, start: Floats, upper: float, task: Task) -> tuple[Floats, float]:
        """A start that is all but optimal if one is found, and its exact worst regret."""
        (rows, balances), deadline = self._pool.every_piece(), task.watch.deadline
        # A shape makes this several times slower, and the optimum may well have it anyway.
        for used in (np.empty(0, dtype=np.int64), np.flatnonzero(~self._has_extras)):
            shape = self._shape[used]
            values, weights, prices = near_optimum(
                self._loss, rows, balances, shape, start, tol=task.tol / 4, deadline=deadline
            )
            if self.misfit(values) < _SLIGHT_MISFIT:
                break
        worst, _ = self.audit(values, 1, deadline, floor=-self._loss.scale)
        if worst > upper and self.has_shape(start):
            return start, upper
        self._pool.narrow(rows.atoms[np.flatnonzero(weights > _LEAST_DUAL)])
        self._binding[used[prices > _LEAST_DUAL]] = True
        return values, worst

    def _reply(self, ladders: Ladders, tol: float, urgency: float, deadline: float) -> Reply:
        """Solve the linear program, with as many of the shape's inequalities as it needs, and try its mixture."""
        rows, balances = self._pool.for_the_program()
        level = self.threat.bound + (0.3 * tol if urgency < np.inf else -tol)
        for reach in itertools.count(2, 2):
            try:
                shape = self._shape[self._binding]
                answer = reply(
                    self._loss, rows, balances, shape, ladders, level=level, urgency=urgency, deadline=deadline
                )
            except InfeasibleError as error:
                raise InputError("no scheme has this shape: its constraints conflict") from error
            broken = ~self._binding & (self._shape.excess(answer.values, answer.extras) > _SHAPE_ERROR)
            if urgency == np.inf or not broken.any():
                break
            # An inequality that breaks tends to pass the strain to its neighbours.
            ties = abs(self._shape.on_values)
            for _ in range(reach):
                broken = ties @ (broken @ ties) > 0
            self._binding |= broken
        if (mixture := self._pool.mixture(rows, answer.weights)) is not None:
            threat = best_threat(self._loss, *mixture, shape, answer.prices, answer.extras, slack=tol / 100)
            self._consider(threat, tol / 100)
        return answer

    def _consider(self, threat: Threat, slack: float = 0.0) -> None:
        if threat.beats(self.threat, slack):
            self.threat = threat
