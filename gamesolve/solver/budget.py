"""The smooth scheme that best meets a goal, among those whose worst regret keeps to a budget."""

from dataclasses import dataclass
from itertools import count

from gamesolve.errors import SolverError
from gamesolve.model.atoms import Atoms
from gamesolve.model.game import Game
from gamesolve.schemes.smooth import SmoothScheme
from gamesolve.solver.goal import Goal
from gamesolve.solver.search import Search
from gamesolve.solver.smooth_fit import SmoothFit
from gamesolve.solver.watch import Watch

_PULL = 1e-2


@dataclass(frozen=True)
class Budgeted:
    """A scheme, and its worst regret as found by search."""

    scheme: SmoothScheme
    regret: float


def fit_within_budget(
    game: Game, start: SmoothScheme, goal: Goal, budget: float, *, thorough: bool = True, watch: Watch | None = None
) -> Budgeted:
    """Fit the coefficients of `start`, its tilt included. Without `thorough`, only quick searches check the budget."""
    watch = Watch() if watch is None else watch
    quick, last, seeds = Search(game, thorough=False), Search(game, thorough=thorough), count()

    def oracle(scheme: SmoothScheme, _: float) -> Atoms:
        return quick.find(scheme, seed=next(seeds), deadline=watch.deadline)[0][:60]

    margin = 1e-3 * budget
    fit = SmoothFit(game, start, goal, pull=_PULL, budget=budget - 2 * margin)
    for _ in range(6):
        if fit.exchange(oracle, margin, 30, lambda _: watch.tick()) > budget:
            fit.pull /= 10
            continue
        atoms, regrets = last.find(fit.scheme, deadline=watch.deadline)
        fit.add(atoms[:60])
        if fit.level <= budget:
            return Budgeted(fit.scheme, float(max(regrets[0], fit.regrets.max())))
    raise SolverError(f"no scheme was found within the budget {budget:.6g}; the least regret reached was {fit.level:.6g}")
