"""The search for a scheme's worst structures over a whole family."""

from contextlib import suppress
from itertools import permutations

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, EmptyGridError, Family
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid, distinct
from gamesolve.model.regret import Scheme, Scorer, is_anonymous
from gamesolve.schemes.solved import SolvedScheme
from gamesolve.solver import sizes
from gamesolve.solver.goal import spread_forecasts

MAX_NAMED_EXPERTS = 6
_SLOWEST_PROBE = 3.0


def grid_method(family: Family) -> str:
    return "exact on the grid" if family.exact else "found by search on the grid"


class Search:
    """Exact responses on probing grids give seeds, which each family then polishes off the grid."""

    def __init__(
        self, game: Game, *, thorough: bool = True, also: Grid | None = None, only: Grid | None = None
    ) -> None:
        """`also` is a further grid to probe. With `only`, the search keeps to that grid."""
        self._game, self._thorough, self._only = game, thorough, only
        self._boards = [(member, self._probes(member, also)) for member in game.family.members]
        if only is not None and not any(boards for _, boards in self._boards):
            raise EmptyGridError(game.family)

    @classmethod
    def of(cls, scheme: SolvedScheme, game: Game, grid: Grid) -> "Search":
        """A thorough search. A scheme that is corrected on a grid is weakest between its points."""
        return cls(game, also=None if scheme.correction is None else grid.halved())

    @property
    def method(self) -> str:
        family = self._game.family
        if family.finite:
            return "exact"
        return "found by search" if self._only is None else grid_method(family)

    def find(self, scheme: Scheme, *, seed: int = 0, deadline: float = np.inf) -> tuple[Atoms, Floats]:
        """Structures of high regret, the worst first, and their regrets."""
        found, regrets = [], []
        for member, boards in self._boards:
            for orders in self._orders(scheme, member, boards):
                scorer = Scorer(self._game, scheme, orders)
                floor = -10 * self._game.loss.scale
                seeds = [
                    board.respond(*scorer.penalties(board.cells), 2000 if self._thorough else 300, floor, deadline)
                    for board in boards
                ]
                atoms = Atoms.join([Atoms.none(member.experts), *seeds])
                if self._only is None:
                    atoms = member.polish(scorer, atoms, thorough=self._thorough, seed=seed, deadline=deadline)
                regrets.append(scorer.regrets(atoms))
                found.append(atoms.reordered(orders[0]) if len(orders) == 1 else atoms)
        order = np.argsort(-np.concatenate(regrets), kind="stable")
        return Atoms.join(found)[order], np.concatenate(regrets)[order]

    def _probes(self, member: Family, also: Grid | None) -> list[Board]:
        boards = []
        for grid in self._probing_grids(member, also) if self._only is None else [self._only]:
            with suppress(EmptyGridError):
                boards.append(member.board(self._game, grid))
        return boards

    def _probing_grids(self, member: Family, also: Grid | None) -> list[Grid]:
        count = max(sizes.affordable(member, *((0.1, 121) if self._thorough else (0.01, 41))), 3)
        grids = [sizes.covering(member, count)]
        if self._thorough and not member.finite:
            # Schemes tend to jump at round numbers, and right next to 0 and 1.
            steps = max(count - 3 - (count - 3) % (10 if count > 12 else 2), 2)
            even = distinct(np.arange(steps + 1) / steps, [1e-9, 1 - 1e-9])
            grids += [Grid(even, even), *([] if also is None else [also])]
        return [grid for grid in grids if sizes.effort(member, grid) <= _SLOWEST_PROBE]

    def _orders(self, scheme: Scheme, member: Family, boards: list[Board]) -> list[tuple[tuple[int, ...], ...]]:
        """The orders of the experts to search in turn. Losses are averaged over the orders within each entry."""
        if member.order == "fixed" or (member.order == "every" and self._game.benchmark.anonymous):
            return [()]
        probes = [board.cells[:: len(board.cells) // 5000 + 1] for board in boards]
        if is_anonymous(scheme, np.vstack(probes) if probes else spread_forecasts(member.experts)):
            return [()]
        if member.experts > MAX_NAMED_EXPERTS:
            raise InputError(f"with more than {MAX_NAMED_EXPERTS} experts, the scheme must ignore their order")
        every = tuple(permutations(range(member.experts)))
        return [every] if member.order == "random" else [(order,) for order in every]
