"""The solve of a grid game: fit a smooth start, then correct it cell by cell."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms
from gamesolve.model.cells import cell_keys, group
from gamesolve.model.family import EmptyGridError
from gamesolve.model.grid import Grid, distinct, nearest, with_mirror
from gamesolve.schemes.smooth import SmoothScheme
from gamesolve.schemes.solved import GridTable, SolvedScheme, correction_between
from gamesolve.solver import sizes
from gamesolve.solver.arena import Arena
from gamesolve.solver.grid_game import GridGame
from gamesolve.solver.lower_bound import Threat, plain_threat
from gamesolve.solver.shaping import inequalities_of, lattice_of
from gamesolve.solver.smooth_fit import SmoothFit
from gamesolve.solver.task import Outcome, Solver, Task

START_DEGREE = 4
START_PULL = 1e-3
_PILOT_POINTS = (24, 96)


def neutral_fit(task: Task, *, mirrored: bool) -> SmoothFit:
    """A fit that starts from the mean of the log-odds."""
    neutral = SmoothScheme(task.game.experts).with_degree(START_DEGREE, mirrored=mirrored)
    return SmoothFit(task.game, neutral, task.goal, pull=START_PULL)


def worst_on(arena: Arena, deadline: float, scheme: SmoothScheme, floor: float) -> Atoms:
    return arena.respond(scheme(*arena.cells.T), 60, floor, deadline)


class GridSolver(Solver):
    """With a `start`, the fit is skipped. `each_round` is told both bounds."""

    def __init__(
        self, task: Task, grid: Grid, each_round: Callable[[float, float], None], start: SolvedScheme | None = None
    ) -> None:
        self._task, self._grid, self._each_round, self._start = task, grid, each_round, start
        self._folded = task.mirrored and grid.mirrored
        self._threat: Threat | None = None
        self._smooth: tuple[float, SmoothScheme] | None = None
        self._play: GridGame | None = None
        self._arena = Arena(task.game, grid, folded=self._folded)
        if task.shapes:
            if not task.game.loss.convex:
                raise InputError("a shape needs a loss that is convex in the forecast, as brier and log are")
            self._lattice = lattice_of(self._table_points(), task.game.experts)
            self._arena = Arena(task.game, grid, folded=self._folded, extra_cells=self._lattice.forecasts)
            self._shape = inequalities_of(task.shapes, self._lattice, self._arena)

    def run(self) -> None:
        task, arena, deadline = self._task, self._arena, self._task.watch.deadline
        fit = None
        if self._start is None:
            fit = self._fit_start()
            assert self._smooth is not None
            self._start = SolvedScheme(task.game.experts, self._smooth[1])
        start = self._start(*arena.cells.T)
        pool = arena.respond(start, 100, -task.game.loss.scale, deadline) if fit is None else fit.leading(100)
        play = GridGame(arena, start, pool, self._shape if task.shapes else None)
        if self._threat is not None:
            play.threat = self._threat
        if self._smooth is not None and not task.shapes:
            play.best = self._smooth[0], start
        self._play = play
        play.play(task.tol, self._each_round, deadline)
        if fit is not None and task.has_room(lower := play.threat.bound):
            worst = fit.relax(partial(worst_on, arena, deadline), lower, task.tol, lambda _: task.watch.tick())
            if worst <= lower + task.tol:
                relaxed = SolvedScheme(task.game.experts, fit.scheme)
                self._start, play.best = relaxed, (worst, relaxed(*arena.cells.T))

    def outcome(self) -> Outcome | None:
        experts, play = self._task.game.experts, self._play
        if play is not None and play.upper < np.inf:
            upper, scheme = play.upper, self._scheme(play.best[1])
        elif self._smooth is not None and not self._task.shapes:
            upper, scheme = self._smooth[0], SolvedScheme(experts, self._smooth[1])
        else:
            return None
        threat = self._threat if play is None else play.threat
        assert threat is not None
        return Outcome(scheme, threat.unfolded() if self._folded else threat, self._grid, upper if upper < np.inf else None)

    def _fit_start(self) -> SmoothFit:
        """Fit on thinner grids first, which costs next to nothing, and then on the whole grid."""
        task, family, scale = self._task, self._task.game.family, self._task.game.loss.scale
        fit = neutral_fit(task, mirrored=self._folded)
        for count in _PILOT_POINTS:
            pilot = sizes.thinned(family, self._grid, count)
            if 0 < 4 * sizes.effort(family, pilot) < sizes.effort(family, self._grid):
                with suppress(EmptyGridError):
                    arena = Arena(task.game, pilot, folded=self._folded)
                    # The first response ignores the clock, so that there is always something to return.
                    fit.exchange(partial(worst_on, arena, np.inf), 4e-5 * scale, 30, partial(self._note, fit, arena))
        deadline = np.inf if self._smooth is None else task.watch.deadline
        oracle = partial(worst_on, self._arena, deadline)
        fit.exchange(oracle, task.tol / 3, 30, partial(self._note, fit, self._arena))
        return fit

    def _note(self, fit: SmoothFit, arena: Arena, worst: float) -> None:
        """Keep the bounds that a round of the fit gives. A thinner grid gives a lower bound only."""
        task, (atoms, weights) = self._task, fit.active
        threat = plain_threat(task.game.loss, arena.rows(atoms), weights, slack=task.tol / 100)
        if self._threat is None or threat.bound > self._threat.bound:
            self._threat = threat
        upper = worst if arena is self._arena else np.inf
        # A scheme within the tolerance of the best is as good, and the later one is nearer the reference.
        if self._smooth is None or upper <= max(self._smooth[0], self._threat.bound + task.tol):
            self._smooth = upper, fit.scheme
        self._each_round(self._threat.bound, np.inf if task.shapes else self._smooth[0])

    def _table_points(self) -> Floats:
        points = distinct(np.unique(self._arena.cells), [0, 1])
        return with_mirror(points) if self._folded else points

    def _scheme(self, values: Floats) -> SolvedScheme:
        """A shape holds between cells only if the values themselves are interpolated, with no smooth start."""
        arena, experts = self._arena, self._task.game.experts
        assert self._start is not None
        smooth = None if self._task.shapes else self._start.start
        correction = values if smooth is None else correction_between(smooth(*arena.cells.T), values)
        moved = np.arange(len(values)) if smooth is None else np.flatnonzero(correction)
        if not len(moved):
            return SolvedScheme(experts, smooth)
        cells, correction = arena.cells[moved], correction[moved]
        if self._folded:
            cells = np.vstack([cells, 1 - cells])
            correction = np.concatenate([correction, 1 - correction if smooth is None else -correction])
        once, _ = group(cell_keys(cells))
        points = self._table_points()
        places = np.searchsorted(points, nearest(points, np.sort(cells[once], axis=1)))
        return SolvedScheme(experts, smooth, GridTable(points, places, correction[once]))
