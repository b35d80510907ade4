"""Experts whose signals may be related in any way."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError, SolverError, check_time
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, Calibrated, EmptyGridError
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid, distinct, with_neighbours, within
from gamesolve.model.regret import Scorer


@dataclass(frozen=True, repr=False)
class General(Calibrated):
    """Any joint distribution of the outcome and calibrated forecasts. A grid does not bind the prior."""

    most_experts: ClassVar[int] = 3

    def check(self, game: Game) -> None:
        if not game.benchmark.linear:
            raise InputError(
                f"General cannot be played against the {game.benchmark.name} benchmark, whose loss is not linear in the"
                " joint distribution; use 'omniscient' (the continuous games have the same value) or 'best-expert'"
            )

    @property
    def order(self) -> Literal["every"]:
        return "every"

    def effort(self, points: int, priors: int) -> float:
        return float(1e-7 * points ** (self.experts + 1) * 30 ** (self.experts - 2))

    def board(self, game: Game, grid: Grid) -> Board:
        from gamesolve.families.calibration import CalibrationBoard

        points = within(grid.points, self.forecasts)
        if not len(points) or points[0] > self.prior[1] or points[-1] < self.prior[0]:
            raise EmptyGridError(self)
        return CalibrationBoard(game, points, self.prior)

    def polish(self, scorer: Scorer, seeds: Atoms, *, thorough: bool, seed: int, deadline: float) -> Atoms:
        """Solve again on ever finer grids around the forecasts in use."""
        found = [seeds]
        for step in np.geomspace(0.008, 1e-6 if thorough else 1e-4, 18 if thorough else 6):
            used = self._used(found[-1], round((5000 if thorough else 2000) ** (1 / self.experts) / 3) + 2)
            points = distinct(with_neighbours(used, step).clip(*self.forecasts), self.forecasts)
            board = self.board(scorer.game, Grid(points, points))
            try:
                found.append(board.respond(*scorer.penalties(board.cells), 64, -scorer.game.loss.scale, deadline))
            except SolverError:  # the points have come too close together for HiGHS
                check_time(deadline)
                break
        return Atoms.join(found)

    def _used(self, atoms: Atoms, most: int) -> Floats:
        """The forecasts that matter most: those of the first structure before the others, and the likeliest first."""
        order = np.lexsort((-atoms.probabilities.ravel(), np.arange(len(atoms)).repeat(atoms.probabilities.shape[1])))
        said = atoms.forecasts.reshape(-1, self.experts)[order[atoms.probabilities.ravel()[order] > 1e-7]].ravel()
        return said[np.sort(np.unique(said, return_index=True)[1])][:most]
