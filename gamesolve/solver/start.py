"""The first smooth scheme, fitted from a neutral one on a small grid that covers the family."""

from contextlib import suppress

import numpy as np

from gamesolve.model.atoms import Atoms
from gamesolve.model.family import EmptyGridError
from gamesolve.model.grid import Grid, distinct, with_mirror, within
from gamesolve.schemes.smooth import SmoothScheme
from gamesolve.solver import sizes
from gamesolve.solver.arena import Arena
from gamesolve.solver.smooth_fit import SmoothFit
from gamesolve.solver.task import Task

START_DEGREE = 4
START_PULL = 1e-3
_NEAR_THE_EDGES = np.array([1e-5, 1e-3, 1 - 1e-3, 1 - 1e-5])


def worst_on(arena: Arena, scheme: SmoothScheme, floor: float) -> Atoms:
    return arena.respond(scheme(*arena.cells.T), 60, floor, np.inf)


class Guard:
    """Structures between the points of a grid, and next to 0 and 1. They keep the start sound off the grid."""

    def __init__(self, task: Task, grid: Grid, *, folded: bool, cheap: bool = False) -> None:
        self._task, self._folded, family = task, folded, task.game.family
        self._arena: Arena | None = None
        budget = min(max(0 if cheap else sizes.effort(family, grid) / 2, 0.005), 0.1)
        cover = sizes.covering(
            family, count := min(sizes.affordable(family, budget), max(len(grid.points) * 2 // 3, 25))
        )
        arrange = with_mirror if folded else distinct
        points, priors = (
            arrange(distinct(within(wanted, (own[0], own[-1])), own[[0, -1]]))
            for wanted, own in ((distinct(cover.points, _NEAR_THE_EDGES), grid.points), (cover.priors, grid.priors))
        )
        if count > 3 and not family.finite:
            with suppress(EmptyGridError):
                self._arena = Arena(task.game, Grid(points, priors), folded=folded)

    def respond(self, scheme: SmoothScheme, floor: float) -> Atoms:
        return Atoms.none(scheme.experts) if self._arena is None else worst_on(self._arena, scheme, floor)

    def first_fit(self) -> SmoothFit:
        """Fit from the mean of the log-odds."""
        game = self._task.game
        neutral = SmoothScheme(game.experts).with_degree(START_DEGREE, mirrored=self._folded)
        fit = SmoothFit(game, neutral, self._task.goal, pull=START_PULL)
        if self._arena is not None:
            fit.exchange(self.respond, 4e-5 * game.loss.scale, 30, lambda _: None)
        return fit
