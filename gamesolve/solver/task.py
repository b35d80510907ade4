"""What one solve is asked for, and what it has reached."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gamesolve.errors import InputError
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid, as_range
from gamesolve.model.regret import Scheme, evaluate
from gamesolve.schemes.solved import SolvedScheme
from gamesolve.shapes import Shape
from gamesolve.solver.goal import Goal
from gamesolve.solver.lower_bound import Threat
from gamesolve.solver.watch import Watch


@dataclass(frozen=True)
class Task:
    game: Game
    tol: float
    shapes: tuple[Shape, ...]
    reference: Scheme
    watch: Watch
    most_rounds: int = 2000

    def __post_init__(self) -> None:
        if self.shapes and not self.game.loss.convex:
            raise InputError("a shape needs a loss that is convex in the forecast, as brier and log are")

    @cached_property
    def goal(self) -> Goal:
        goal = Goal.near(self.reference, self.game)
        # In a crowd, one forecast hardly moves the mean of the log-odds.
        return goal if self.game.experts > 4 else goal.without_cliffs(as_range(self.game.family.forecasts, "forecasts"))

    @cached_property
    def mirrored(self) -> bool:
        """Whether the scheme can be taken to obey f(1 − x) = 1 − f(x)."""
        if not (self.game.mirrored and all(shape.mirrored for shape in self.shapes)):
            return False
        own, opposite = evaluate(self.reference, np.array([self.goal.forecasts, 1 - self.goal.forecasts]))
        return bool(np.abs(own + opposite - 1).max() < 1e-9)

    def has_room(self, lower: float) -> bool:
        """Whether the tolerance is wide enough for spending it to bring the scheme visibly nearer the reference."""
        return not self.shapes and self.tol > 1e-3 * max(lower, 0.05 * self.game.loss.scale)


@dataclass(frozen=True)
class Outcome:
    """Both strategies. A bound that is None has not been computed."""

    scheme: SolvedScheme
    threat: Threat
    grid: Grid
    grid_upper: float | None
    upper: float | None = None


class Solver(ABC):
    """After `run` returns or is interrupted, `outcome` gives the best so far."""

    @abstractmethod
    def run(self) -> None: ...

    @abstractmethod
    def outcome(self) -> Outcome | None:
        """None if nothing has been found yet."""
