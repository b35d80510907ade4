"""Experts who are independent given a state that only sets the event's chance."""

from dataclasses import dataclass
from itertools import combinations
from typing import ClassVar, Literal

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.families.parametric import Parametric
from gamesolve.families.splits import around, independent_atoms
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, Calibrated, EmptyGridError
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid


@dataclass(frozen=True, repr=False)
class UnknownStates(Calibrated, Parametric):
    """The state is one of two unknown values θ₁ < θ₂, the event has chance θ, and signals are independent given θ.

    The parameters are θ₁, θ₂, the prior, and each expert's low and high forecast. States lie on the grid too.
    """

    most_experts: ClassVar[int] = 3

    @property
    def parameters(self) -> tuple[str, ...]:
        return ("share", "share", "prior") + ("forecast",) * (2 * self.experts)

    def repair(self, settings: Floats) -> Floats:
        prior = settings[:, 2:3].clip(*self.forecasts)
        states = around(prior, settings[:, :2])
        return np.hstack([states, prior, around(prior, settings[:, 3:]).clip(states[:, :1], states[:, 1:])])

    def atoms(self, settings: Floats) -> Atoms:
        return independent_atoms(settings[:, 2:3], settings[:, 3:], settings[:, :1], settings[:, 1:2])

    @property
    def order(self) -> Literal["every"]:
        return "every"

    def effort(self, points: int, priors: int) -> float:
        matrices = priors * points**2 / 6 * (points**2 / 12) ** (self.experts - 2)
        return float(matrices * (2e-6 + 3e-9 * points**2) + 4e-5 * points**2)

    def board(self, game: Game, grid: Grid) -> Board:
        from gamesolve.families.two_states import TwoStateBoard

        own = self.on_grid(grid)
        if not ((own.priors > grid.points[0]) & (own.priors < grid.points[-1])).any():
            raise EmptyGridError(self)
        return TwoStateBoard(game, own, list(combinations(grid.points.tolist(), 2)), self.build_any)
