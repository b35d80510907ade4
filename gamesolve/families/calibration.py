"""The best response over all calibrated joint distributions, which is a linear program."""

import cvxpy as cp
import numpy as np
from scipy import sparse
from scipy.ndimage import binary_dilation

from gamesolve.arrays import Floats, Ints
from gamesolve.errors import SolverError
from gamesolve.families.splits import every_combination
from gamesolve.lp import compile_problem
from gamesolve.model.atoms import Atoms, posterior
from gamesolve.model.family import Balances, DivisibleBoard
from gamesolve.model.game import Game
from gamesolve.model.grid import Range

_MOST_VARIANTS = 6
_IMBALANCE = 2e-9
_UNITS = 1e3  # of chances and of costs, to keep HiGHS's tolerances well below the solver's


class CalibrationBoard(DivisibleBoard):
    """The variables are the chances of each outcome in each cell. Each forecast x must be right with chance x."""

    def __init__(self, game: Game, points: Floats, prior: Range) -> None:
        self._game, self.cells = game, every_combination(points, game.experts)
        self._forecasts = np.vstack([self.cells, self.cells])
        self._outcomes = np.repeat([0.0, 1.0], len(self.cells))
        self._rival = game.benchmark.atom_loss(game.loss, self._outcomes, self._forecasts[:, 0])
        rows = np.searchsorted(points, self._forecasts) + len(points) * np.arange(game.experts)
        columns = np.arange(len(rows)).repeat(game.experts)
        surprises = (self._outcomes[:, None] - self._forecasts).ravel()
        # No calibrated expert is certain and wrong. Such atoms may have huge regrets, which would upset HiGHS.
        self._possible = np.abs(surprises).reshape(rows.shape).max(axis=1) < 1
        surprise = sparse.csr_array((surprises, (rows.ravel(), columns)))
        in_range = sparse.csr_array(np.array([self._outcomes - prior[0], prior[1] - self._outcomes]))
        self._points, self._balances = points, sparse.vstack([surprise, in_range]).T.tocsr()
        self._exact = np.arange(self._balances.shape[1]) < surprise.shape[0]
        chances = cp.Variable(len(rows), nonneg=True)
        rules = [surprise @ chances == 0, in_range @ chances >= 0, cp.sum(chances) == _UNITS]
        self._compiled = compile_problem(cp.Problem(cp.Minimize(0), rules))
        self._program = self._compiled.program()

    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        regrets = np.where(self._possible, np.concatenate([fails, happens]) - self._rival, -self._game.loss.scale)
        lure, found = regrets.copy(), [Atoms.none(self._game.experts)]
        for _ in range(min(count, _MOST_VARIANTS)):
            chances, structure = self._maximise(lure, deadline)
            if chances @ regrets <= floor:
                break
            found.append(structure)
            # The next variant must do without the cell that gave most.
            lure[np.argmax(chances * np.abs(regrets))] = -self._game.loss.scale * 100
        return Atoms.join(found)

    def pieces(self, forecasts: Floats) -> tuple[Atoms, Floats, Balances]:
        seen = np.zeros((len(self._points),) * self._game.experts, dtype=bool)
        seen.flat[self._cell_of(forecasts)] = True
        # The scheme is smooth, so the neighbours of a weak cell are weak too.
        cells = np.flatnonzero(binary_dilation(seen, iterations=2))
        used = np.concatenate([cells, cells + len(self.cells)])
        used = used[self._possible[used]]
        pieces = Atoms(self._forecasts[used, None], np.ones((len(used), 1)), self._outcomes[used, None])
        return pieces, self._rival[used], Balances(self._balances[used], self._exact)

    def combined(self, pieces: Atoms, chances: Floats) -> Atoms | None:
        used = self._cell_of(pieces.forecasts[:, 0]) + len(self.cells) * (pieces.posteriors[:, 0] > 0)
        return self._structure(np.bincount(used, chances, len(self._outcomes)).astype(np.float64))

    def _cell_of(self, forecasts: Floats) -> Ints:
        places = np.searchsorted(self._points, forecasts)
        cells: Ints = np.ravel_multi_index(tuple(places.T), (len(self._points),) * self._game.experts)
        return cells

    def _maximise(self, worth: Floats, deadline: float) -> tuple[Floats, Atoms]:
        compiled, cost = self._compiled, -worth * (_UNITS / self._game.loss.scale)
        # Points that nearly coincide can spoil a basis. A fresh start then gets a wider margin.
        for margin in (1e-6, 1e-4):
            self._program.set_cost(cost)
            optimum = self._program.solve(method="primal", deadline=deadline)
            chances = optimum.values / _UNITS
            # The chances sum to 1, so the duals bound the best from above, whatever status HiGHS gave.
            bound = optimum.duals @ compiled.limits / _UNITS + min((cost - compiled.matrix.T @ optimum.duals).min(), 0)
            if cost @ chances - bound <= margin and (structure := self._structure(chances)) is not None:
                return chances, structure
            self._program = compiled.program()
        raise SolverError("HiGHS returned a best response that fails its checks")

    def _structure(self, chances: Floats) -> Atoms | None:
        """An atom for each cell and outcome, or one for each cell if the benchmark learns nothing from the outcome."""
        chances = np.where(chances > 1e-14, chances, 0.0)
        chances /= chances.sum()
        left = chances @ self._balances
        if np.where(self._exact, np.abs(left), -left).max() > _IMBALANCE:
            return None
        used = np.flatnonzero(chances)
        apart = Atoms(self._forecasts[None, used], chances[None, used], self._outcomes[None, used])
        fails, happens = chances.reshape(2, -1)
        cells = np.flatnonzero(total := fails + happens)
        merged = Atoms(self.cells[None, cells], total[None, cells], posterior(happens, total)[None, cells])
        return merged if self._game.rival_losses(merged)[0] <= self._game.rival_losses(apart)[0] + 1e-14 else apart
