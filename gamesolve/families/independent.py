"""Experts whose signals are independent given the outcome."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.families.parametric import Parametric
from gamesolve.families.splits import around, independent_atoms
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, Calibrated
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid


@dataclass(frozen=True, repr=False)
class Independent(Calibrated, Parametric):
    """Two to four experts whose signals are independent given the outcome.

    The parameters are the prior, and each expert's low and high forecast.
    """

    @property
    def parameters(self) -> tuple[str, ...]:
        return ("prior",) + ("forecast",) * (2 * self.experts)

    def repair(self, settings: Floats) -> Floats:
        prior = settings[:, :1].clip(*self.forecasts)
        return np.hstack([prior, around(prior, settings[:, 1:])])

    def atoms(self, settings: Floats) -> Atoms:
        return independent_atoms(settings[:, :1], settings[:, 1:], 0.0, 1.0)

    @property
    def order(self) -> Literal["every"]:
        return "every"

    def effort(self, points: int, priors: int) -> float:
        matrices = priors * (points**2 / 6) ** (self.experts - 2)
        return float(matrices * (3e-6 + 5e-9 * points**2) + 3e-7 * points**self.experts)

    def board(self, game: Game, grid: Grid) -> Board:
        from gamesolve.families.two_states import TwoStateBoard

        return TwoStateBoard(game, self.on_grid(grid), [(0.0, 1.0)], lambda rows: self.build_any(rows[:, 2:]))
