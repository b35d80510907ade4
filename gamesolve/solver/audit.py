"""The worst case of any scheme."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.arrays import as_count
from gamesolve.errors import InputError
from gamesolve.model.display import html_table
from gamesolve.model.family import Family
from gamesolve.model.game import Game, as_game
from gamesolve.model.grid import Grid
from gamesolve.model.regret import Scheme, regret
from gamesolve.model.structure import Structure
from gamesolve.solver import sizes
from gamesolve.solver.search import Search


@dataclass(frozen=True, repr=False)
class WorstCase:
    """The structure that hurts a scheme most, the regret there, and how it was found."""

    regret: float
    structure: Structure
    method: str

    def __repr__(self) -> str:
        return f"Worst regret {self.regret:z.9f} ({self.method}); forecasts (probabilities):\n{self.structure}"

    def _repr_html_(self) -> str:
        return html_table([{f"worst regret ({self.method})": f"{self.regret:z.9f}", **self.structure.describe()}])


def worst_case(
    scheme: Scheme,
    game: Game | Family | None = None,
    *,
    grid: int | ArrayLike | None = None,
    priors: int | ArrayLike | None = None,
    seed: int = 0,
) -> WorstCase:
    """The structure of the game's family in which `scheme` has the most regret.

    `scheme` is any vectorised f(x1, ..., xn). It may jump, and it need not be anonymous. Over the continuum the result
    is found by search, so the true worst case may be higher. With `grid` and `priors`, as in `solve`, it is the exact
    worst case on that grid.
    """
    game = as_game(game)
    seed = as_count(seed, "seed", 0, 2**63 - 1)
    if grid is None:
        if priors is not None:
            raise InputError("priors needs a grid of forecasts too: pass grid as well")
        return worst_found(scheme, game, Search(game), seed)
    sizes.check_size(game.family, chosen := Grid.of(grid, priors))
    return worst_found(scheme, game, Search(game, only=chosen), seed)


def worst_found(scheme: Scheme, game: Game, search: Search, seed: int = 0) -> WorstCase:
    atoms, regrets = search.find(scheme, seed=seed)
    # Among equals, a structure with fewer atoms reads better.
    equals = atoms[np.flatnonzero(regrets >= regrets[0] - 1e-12)]
    structure = min(Structure.each(equals[:50]), key=lambda own: len(own.probabilities))
    return WorstCase(regret(scheme, structure, game), structure, search.method)
