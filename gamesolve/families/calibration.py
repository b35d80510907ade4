"""The best response over all calibrated joint distributions, which is a linear program."""

import cvxpy as cp
import numpy as np
from scipy import sparse

from gamesolve.arrays import Floats
from gamesolve.errors import SolverError
from gamesolve.families.splits import every_combination
from gamesolve.lp import compile_problem
from gamesolve.model.atoms import Atoms, posterior
from gamesolve.model.family import Board
from gamesolve.model.game import Game
from gamesolve.model.grid import Range

_MOST_VARIANTS = 8
_COST_UNITS = 1e3  # keeps HiGHS's tolerances well below the solver's


class CalibrationBoard(Board):
    """The variables are the chances of each outcome in each cell. Each forecast x must be right with chance x."""

    def __init__(self, game: Game, points: Floats, prior: Range) -> None:
        self._game, self.cells = game, every_combination(points, game.experts)
        self._forecasts = np.vstack([self.cells, self.cells])
        self._outcomes = np.repeat([0.0, 1.0], len(self.cells))
        self._rival = game.benchmark.atom_loss(game.loss, self._outcomes, self._forecasts[:, 0])
        rows = np.searchsorted(points, self._forecasts) + len(points) * np.arange(game.experts)
        columns = np.arange(len(rows)).repeat(game.experts)
        surprise = sparse.csr_array(((self._outcomes[:, None] - self._forecasts).ravel(), (rows.ravel(), columns)))
        chances = cp.Variable(len(rows), nonneg=True)
        happens = self._outcomes @ chances
        rules = [surprise @ chances == 0, cp.sum(chances) == 1, happens >= prior[0], happens <= prior[1]]
        self._compiled = compile_problem(cp.Problem(cp.Minimize(0), rules))
        self._program = self._compiled.program()

    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        regrets = np.concatenate([fails, happens]) - self._rival
        lure, found = regrets.copy(), [Atoms.none(self._game.experts)]
        for _ in range(min(count, _MOST_VARIANTS)):
            chances = self._maximise(lure, deadline)
            if chances @ regrets <= floor:
                break
            found.append(self._atoms(chances))
            # The next variant must do without the cell that gave most.
            lure[np.argmax(chances * np.abs(regrets))] = -self._game.loss.scale * 100
        return Atoms.join(found)

    def _maximise(self, worth: Floats, deadline: float) -> Floats:
        compiled, cost = self._compiled, -worth * (_COST_UNITS / self._game.loss.scale)
        self._program.set_cost(cost)
        optimum = self._program.solve(method="primal", deadline=deadline)
        chances = np.where(optimum.values > 1e-13, optimum.values, 0.0)
        chances /= chances.sum()
        # The chances sum to 1, so the duals bound the best from above, whatever status HiGHS gave.
        bound = optimum.duals @ compiled.limits + min((cost - compiled.matrix.T @ optimum.duals).min(), 0)
        excess = compiled.matrix @ chances - compiled.limits
        if cost @ chances - bound > 1e-7 or max(excess.max(), -excess[: compiled.equalities].min()) > 1e-8:
            raise SolverError("HiGHS returned a best response that fails its checks")
        return chances

    def _atoms(self, chances: Floats) -> Atoms:
        """An atom for each cell and outcome, or one for each cell if the benchmark learns nothing from the outcome."""
        used = np.flatnonzero(chances)
        apart = Atoms(self._forecasts[None, used], chances[None, used], self._outcomes[None, used])
        fails, happens = chances.reshape(2, -1)
        cells = np.flatnonzero(total := fails + happens)
        merged = Atoms(self.cells[None, cells], total[None, cells], posterior(happens, total)[None, cells])
        return merged if self._game.rival_losses(merged)[0] <= self._game.rival_losses(apart)[0] + 1e-14 else apart
