"""The entry point that solves a game."""

import warnings
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.arrays import as_number
from gamesolve.errors import InputError, SolverError, TimeLimitError
from gamesolve.model.family import Family
from gamesolve.model.game import Game, as_game
from gamesolve.model.grid import Grid
from gamesolve.model.mixture import Mixture
from gamesolve.model.regret import Scheme
from gamesolve.model.structure import Structure
from gamesolve.schemes.named import mean
from gamesolve.shapes import ShapeLike, as_shapes
from gamesolve.solver import sizes
from gamesolve.solver.continuous import ContinuousSolver
from gamesolve.solver.on_grid import GridSolver
from gamesolve.solver.solution import Solution, Status
from gamesolve.solver.task import Outcome, Solver, Task
from gamesolve.solver.watch import Watch
from gamesolve.threads import one_blas_thread

GRID_TOL, LEAST_GRID_TOL = 1e-7, 1e-10
CONTINUOUS_TOL, LEAST_CONTINUOUS_TOL = 1e-5, 1e-9


def solve(
    game: Game | Family | None = None,
    *,
    grid: int | ArrayLike | None = None,
    priors: int | ArrayLike | None = None,
    tol: float | None = None,
    shape: ShapeLike | Iterable[ShapeLike] | None = None,
    reference: Scheme = mean,
    time_limit: float | None = None,
    progress: bool | None = None,
) -> Solution:
    """Find the scheme of least worst-case regret, and the mixture of structures that holds every scheme to it.

    With `grid`, N or a list of points, forecasts and priors are k/N and the solve ends once
    `grid_upper − lower ≤ tol` (default 1e-7). `priors` gives the priors a grid of their own. Without `grid`, the game
    is continuous and the solve ends once `upper − lower ≤ tol` (default 1e-5).

    `shape` holds the scheme to shapes from `gs.shapes`, and the bounds are then for that class. Among near-optimal
    schemes, the result is smooth and close to `reference`. After `time_limit` seconds or Ctrl-C, the best bounds so
    far are returned, with `converged` false. `progress` defaults to showing on a terminal only.
    """
    game = as_game(game)
    chosen = _chosen_grid(game.family, grid, priors)
    usual, least = (CONTINUOUS_TOL, LEAST_CONTINUOUS_TOL) if chosen is None else (GRID_TOL, LEAST_GRID_TOL)
    tol = as_number(usual if tol is None else tol, "tol", least * max(game.loss.scale, 1))
    task = Task(game, tol, as_shapes(shape), reference, Watch(time_limit, progress))
    solver: Solver = ContinuousSolver(task) if chosen is None else GridSolver(task, chosen, task.watch.record)
    status: Status = "stalled"
    failure: BaseException | None = None
    try:
        with one_blas_thread():
            solver.run()
    except (KeyboardInterrupt, SolverError) as stop:
        failure = stop
        if isinstance(stop, KeyboardInterrupt | TimeLimitError):
            status = "interrupted" if isinstance(stop, KeyboardInterrupt) else "time limit"
    finally:
        task.watch.close()
    if (outcome := solver.outcome()) is None:
        if status == "time limit":
            raise TimeLimitError("the time limit ran out before any scheme of this shape was found")
        raise failure or SolverError("the solver found no scheme")
    solution = _solution(task, outcome, status, continuous=chosen is None)
    if solution.status == "stalled":
        cause = f" ({failure})" if failure else ""
        warnings.warn(f"the bounds stopped closing before they were within tol={tol:g}{cause}", stacklevel=2)
    return solution


def _chosen_grid(family: Family, grid: int | ArrayLike | None, priors: int | ArrayLike | None) -> Grid | None:
    if grid is None and priors is not None:
        raise InputError("priors needs a grid of forecasts too: pass grid as well")
    if grid is None and not family.finite:
        sizes.check_continuous(family)
        return None
    sizes.check_size(family, chosen := Grid.of(2 if grid is None else grid, priors))
    return chosen


def _solution(task: Task, outcome: Outcome, status: Status, *, continuous: bool) -> Solution:
    game, threat = task.game, outcome.threat
    adversary = Mixture(Structure.each(threat.atoms), threat.weights.clip(0, 1)).symmetrised()
    lower = adversary.lower_bound(game.loss, game.benchmark, anonymous=True)
    if task.shapes:
        lower = max(lower, threat.bound)
    upper = outcome.upper if continuous else outcome.grid_upper
    if (np.inf if upper is None else upper) - lower <= task.tol + 1e-14:
        status = "converged"
    shapes, history = tuple(shape.name for shape in task.shapes), tuple(task.watch.history)
    solution = Solution(
        game, outcome.scheme, adversary, lower, status, task.tol, outcome.grid, continuous, shapes, history
    )
    return solution.knowing(grid_upper=outcome.grid_upper, upper=outcome.upper)
