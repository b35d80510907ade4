"""The exchange on a grid: a linear program on the structures so far, then the best response to its scheme."""

from collections.abc import Callable

from dataclasses import replace
import os
E=os.environ.get
import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.lp import InfeasibleError
from gamesolve.model.atoms import Atoms
from gamesolve.model.grid import to_angle
from gamesolve.solver.arena import Arena
from gamesolve.solver.lower_bound import best_threat, plain_threat
from gamesolve.solver.master import Ladders, Reply, reply
from gamesolve.solver.shaping import Inequalities

_IDLE_ROUNDS = 3
_PATIENCE = 40
_SHAPE_ERROR = 1e-11


class GridGame:
    """`threat` is the best mixture so far. `best` is the least exact worst regret so far, and that scheme's values.

    These stay valid if `play` is interrupted. `upper` is infinite until a first response is complete.
    """

    def __init__(self, arena: Arena, start: Floats, pool: Atoms, shape: Inequalities | None = None) -> None:
        self._arena, self._loss = arena, arena.game.loss
        self._shape = shape = Inequalities.none(len(start)) if shape is None else shape
        self._ladders = Ladders(start, start, np.full(len(start), 1e-3), float(E('R',1e-3)))
        self._rows, self._idle = arena.rows(pool), np.zeros(len(pool), dtype=np.int64)
        self._binding = (shape.on_extras.count_nonzero(axis=1) > 0) | (shape.on_values @ start > shape.limits)
        self._urgency = float(E('U',1e5))
        self.best: tuple[float, Floats] = np.inf, start
        self.threat = plain_threat(self._loss, self._rows[np.arange(1)], np.ones(1), slack=0.0)

    @property
    def upper(self) -> float:
        return self.best[0]

    def play(self, tol: float, each_round: Callable[[float, float], None], deadline: float) -> bool:
        """Play until the bounds are within `tol`, and say whether they got there."""
        if self.upper == np.inf and not len(self._shape):
            self._respond(self._ladders.start, deadline)
        narrowest, waited = np.inf, 0
        while self.upper - self.threat.bound > tol and waited < _PATIENCE:
            answer = self._reply(tol, deadline)
            if self.upper - self.threat.bound > tol:
                reached, worst = self._respond(answer.values, deadline)
                # What the linear program leaves open, and not for lack of rows, is due to the pull of the start.
                if reached - self.threat.bound > max(0.6 * tol, worst - reached):
                    self._urgency = min(self._urgency * 2, 1e8)
                    self._ladders = replace(self._ladders, radius=min(4 * self._ladders.radius, 1.0))
                if DEBUG: print(f"lower {self.threat.bound:.10f} reached {reached:.10f} worst {worst:.10f} rows {len(self._rows)} lp {(self._idle<=_IDLE_ROUNDS).sum()} active {(answer.weights>0).sum()} urg {self._urgency:.0e} moved {(answer.values!=self._ladders.start).sum()} shape {self._binding.sum()} t {__import__('time').process_time():.2f}")
            gap = self.upper - self.threat.bound
            narrowest, waited = (gap, 0) if gap < 0.95 * narrowest else (narrowest, waited + 1)
            each_round(self.threat.bound, self.upper)
        return self.upper - self.threat.bound <= tol

    def _reply(self, tol: float, deadline: float) -> Reply:
        """Solve the linear program, with as many of the shape's inequalities as it needs."""
        live = np.flatnonzero(self._idle <= _IDLE_ROUNDS)
        rows, ladders = self._rows[live], self._ladders
        aim = {"level": self.threat.bound + 0.3 * tol, "urgency": self._urgency, "deadline": deadline}
        while True:
            try:
                answer = reply(self._loss, rows, self._shape[self._binding], ladders, **aim)
            except InfeasibleError as error:
                raise InputError("no scheme has this shape: its constraints conflict") from error
            broken = ~self._binding & (self._shape.excess(answer.values, answer.extras) > _SHAPE_ERROR)
            if not broken.any():
                break
            # An inequality that breaks tends to pass the strain to its neighbours.
            for _ in range(2):
                broken = abs(self._shape.on_values) @ (broken @ abs(self._shape.on_values)) > 0
            self._binding |= broken
        self._idle += 1
        self._idle[live[answer.weights > 0]] = 0
        moved = np.abs(to_angle(answer.values) - to_angle(ladders.centre))
        finest = 0.1 * (tol / self._loss.scale) ** 0.5
        self._ladders = Ladders(ladders.start, answer.values, np.maximum(moved, ladders.step).clip(4 * finest, 0.1) / 4, ladders.radius)
        prices = np.zeros(len(self._shape))
        prices[self._binding] = answer.prices
        threat = best_threat(self._loss, rows, answer.weights, self._shape, prices, answer.extras, slack=tol / 100)
        if threat.bound > self.threat.bound:
            self.threat = threat
        return answer

    def _respond(self, values: Floats, deadline: float) -> tuple[float, float]:
        """Add the structures that beat these values. Return the worst regret in the linear program, and of all."""
        penalties = self._loss.finite_penalties(values)
        regrets = self._rows.regrets(*penalties)
        reached = float(regrets[self._idle <= _IDLE_ROUNDS].max())
        self._idle[regrets > reached] = 1
        count = int(np.clip(2 * np.sum(self._idle == 0), 200, 5000))
        found = self._arena.rows(self._arena.respond(values, count, reached + 1e-13, deadline))
        worst = max(float(regrets.max()), float(found.regrets(*penalties).max(initial=-np.inf)))
        if worst < self.upper:
            self.best = worst, values
        self._rows, self._idle = self._rows + found, np.append(self._idle, np.ones(len(found), dtype=np.int64))
        return reached, worst
DEBUG=False
