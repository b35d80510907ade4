"""The smooth scheme that best meets a goal, among those whose worst regret keeps to a budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.model.atoms import Atoms
from gamesolve.model.game import Game
from gamesolve.schemes.smooth import SmoothScheme
from gamesolve.solver.goal import Goal
from gamesolve.solver.search import Search
from gamesolve.solver.smooth_fit import SmoothFit
from gamesolve.solver.watch import Watch

# What is done to each forecast before the scheme sees it.
Reading = Callable[[Floats], Floats]

_PULL = 1e-2
_ATTEMPTS = 6


@dataclass(frozen=True)
class Budgeted:
    """A scheme, and its worst regret as found by search. That is above the budget if no scheme was found within it."""

    scheme: SmoothScheme
    regret: float


def fit_within_budget(
    game: Game,
    start: SmoothScheme,
    goal: Goal,
    budget: float,
    *,
    readings: Sequence[Reading] = (np.asarray,),
    margin: float = 1e-3,
    thorough: bool = True,
    watch: Watch | None = None,
) -> Budgeted:
    """Fit the coefficients of `start`, its tilt included, so that the budget holds after each of the `readings`.

    Up to twice `margin`, a share of the budget, is left unspent. Without `thorough`, only quick searches check it.
    """
    watch = Watch() if watch is None else watch
    quick, seeds = Search(game, thorough=False), count()
    last = Search(game) if thorough else quick

    def worst(search: Search, scheme: SmoothScheme, seed: int) -> tuple[Atoms, float]:
        """The worst structures, with their forecasts as the scheme sees them, and the worst regret."""
        found, regret = [], -np.inf
        for reading in readings:
            atoms, regrets = search.find(_after(reading, scheme), seed=seed, deadline=watch.deadline)
            found.append(replace(atoms[:60], forecasts=reading(atoms.forecasts[:60])))
            regret = max(regret, float(regrets[0]))
        return Atoms.join(found), regret

    precision = margin * budget
    fit = SmoothFit(game, start, goal, pull=_PULL, budget=budget - 2 * precision)
    for remaining in reversed(range(_ATTEMPTS)):
        level = fit.exchange(lambda own, _: worst(quick, own, next(seeds))[0], precision, 30, lambda _: watch.tick())
        if level > budget and remaining and fit.pull > _PULL / 500:
            fit.pull /= 10
            continue
        atoms, regret = worst(last, fit.scheme, 0)
        fit.add(atoms)
        reached = max(regret, float(fit.regrets.max()))
        if reached <= budget or level > budget:
            break
        # A reading also moves the forecasts that the best-expert benchmark is scored on, which flatters the pool.
        fit.budget -= max(regret - fit.level, 0)
    return Budgeted(fit.scheme, reached)


def _after(reading: Reading, scheme: SmoothScheme) -> Callable[..., Floats]:
    return lambda *forecasts: scheme(*map(reading, forecasts))
