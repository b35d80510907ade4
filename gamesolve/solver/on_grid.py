"""The solve of a grid game: fit a smooth start, then correct it cell by cell."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms
from gamesolve.model.cells import cell_keys, group
from gamesolve.model.family import EmptyGridError
from gamesolve.model.grid import Grid, nearest
from gamesolve.schemes.smooth import SmoothScheme
from gamesolve.schemes.solved import GridTable, SolvedScheme, correction_between
from gamesolve.solver import sizes
from gamesolve.solver.arena import Arena
from gamesolve.solver.grid_game import GridGame
from gamesolve.solver.shaping import inequalities_of, shaped_arena
from gamesolve.solver.start import Guard
from gamesolve.solver.task import Outcome, Solver, Task

_LEAST_PULL = 1e-6


class GridSolver(Solver):
    """With a `start`, the fit is skipped. `each_round` is told both bounds."""

    def __init__(
        self, task: Task, grid: Grid, each_round: Callable[[float, float], None], start: SolvedScheme | None = None
    ) -> None:
        self._task, self._grid, self._each_round, self._start = task, grid, each_round, start
        self._folded = task.mirrored and grid.mirrored
        self._start_upper = np.inf
        if task.shapes:
            self._arena, lattice = shaped_arena(task.game, grid, folded=self._folded)
            self._play = GridGame(self._arena, inequalities_of(task.shapes, lattice, self._arena))
        else:
            self._arena = Arena(task.game, grid, folded=self._folded)
            self._play = GridGame(self._arena)
        # Where atoms recombine, responses are dear, and the grid game's head start makes up for a rough fit.
        self._divisible = self._arena.divisible is not None

    def run(self) -> None:
        task, play, cells = self._task, self._play, self._arena.cells.T
        if self._start is not None:
            self._audit(self._start)
            self._correct()
            return
        guard = Guard(task, self._grid, folded=self._folded, cheap=self._divisible)
        fit = guard.first_fit()
        self._glance(fit.scheme)

        def oracle(scheme: SmoothScheme, floor: float) -> Atoms:
            found = self._audit(SolvedScheme(task.game.experts, scheme))
            return Atoms.join([found, guard.respond(scheme, floor)])

        # Where a scheme can be all but perfect, as with a known prior, the usual pull would spoil every cell a little.
        fit.pull = float(np.clip(fit.level / task.game.loss.scale / 10, _LEAST_PULL, fit.pull))
        fit.exchange(oracle, task.tol / 3, 1 if self._divisible else 10, lambda _: None)
        self._correct()
        if task.has_room(lower := play.threat.bound):
            fit.relax(oracle, lower, task.tol, lambda _: None)
            if self._start is not None and self._start_upper <= lower + task.tol:
                play.best = self._start_upper, self._start(*cells)

    def outcome(self) -> Outcome | None:
        play = self._play
        if play.upper < np.inf:
            upper, scheme = play.upper, self._scheme(play.best[1])
        elif self._start is not None and not self._task.shapes:
            upper, scheme = self._start_upper, self._start
        elif self._start is not None and (plain := self._plain_values()) is not None:
            upper, scheme = np.inf, self._scheme(plain)
        else:
            return None
        threat = play.threat.unfolded() if self._folded else play.threat
        return Outcome(scheme, threat, self._grid, upper if upper < np.inf else None)

    def _plain_values(self) -> Floats | None:
        """The mean or 1/2, whichever has the shape, for a solve that is stopped before it has found a scheme."""
        cells = self._arena.cells
        return next(filter(self._play.has_shape, (cells.mean(axis=1), np.full(len(cells), 0.5))), None)

    def _audit(self, scheme: SolvedScheme) -> Atoms:
        """Respond to a candidate for the start, and keep the bounds that this gives."""
        task, play, values = self._task, self._play, scheme(*self._arena.cells.T)
        # Until there is something to return, the clock is ignored.
        upper, found = play.audit(values, 60, task.watch.deadline if len(play.threat.weights) else np.inf)
        play.try_alone()
        if self._start is not None and not task.game.family.exact:
            self._start_upper = play.revised(self._start_upper, self._start(*self._arena.cells.T))
        # A scheme within the tolerance is as good as any, and the later one is nearer the reference.
        if upper <= max(self._start_upper, play.threat.bound + task.tol):
            self._start, self._start_upper = scheme, upper
        self._each_round(play.threat.bound, np.inf if task.shapes else self._start_upper)
        return found

    def _glance(self, scheme: SmoothScheme) -> None:
        """On a large grid, take a first lower bound from a part of it, in case the first response is cut short."""
        game = self._task.game
        if sizes.effort(game.family, self._grid) > 0.3:
            with suppress(EmptyGridError):
                part = sizes.thinned(game.family, self._grid, sizes.affordable(game.family, 0.01))
                play = GridGame(arena := Arena(game, part, folded=self._folded))
                play.audit(scheme(*arena.cells.T), 60, np.inf)
                play.try_alone()
                self._play.threat, self._start = play.threat, SolvedScheme(game.experts, scheme)

    def _nearer_the_shape(self, start: SolvedScheme) -> SolvedScheme:
        """A start that is far from the shape gives way to the solution of a coarser grid."""
        task, points = self._task, len(self._grid.points)
        if points > 25 and not self._divisible and self._play.misfit(start(*self._arena.cells.T)) > 0.05:
            coarse = sizes.thinned(task.game.family, self._grid, points // 2)
            if len(coarse.points) > 0.8 * points:
                return start
            # The user's constraints may name cells that the coarser grid lacks.
            with suppress(InputError):
                solver = GridSolver(replace(task, tol=max(task.tol, 1e-5)), coarse, lambda *_: task.watch.tick(), start)
                solver.run()
                if (outcome := solver.outcome()) is not None:
                    return outcome.scheme
        return start

    def _correct(self) -> None:
        task = self._task
        assert self._start is not None
        if (start := self._nearer_the_shape(self._start)) is not self._start:
            self._start_upper = np.inf
            self._audit(start)
        self._play.play(start(*self._arena.cells.T), self._start_upper, task, self._each_round)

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
        points = arena.points
        places = np.searchsorted(points, nearest(points, np.sort(cells[once], axis=1)))
        return SolvedScheme(experts, smooth, GridTable(points, places, correction[once]))
