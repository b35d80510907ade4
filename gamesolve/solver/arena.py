"""A board as the solver sees it: one value of the scheme for each anonymous cell."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from gamesolve.arrays import Bools, Floats, Ints
from gamesolve.model.atoms import Atoms
from gamesolve.model.cells import cell_keys, group
from gamesolve.model.family import DivisibleBoard
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid, distinct, with_mirror


@dataclass(frozen=True, eq=False)
class Rows:
    """Structures as rows: the chance of each cell with the event failing and happening, and the benchmark's loss."""

    atoms: Atoms
    fails: Any
    happens: Any
    rival: Floats

    def __len__(self) -> int:
        return len(self.rival)

    def __getitem__(self, chosen: Ints) -> "Rows":
        return Rows(self.atoms[chosen], self.fails[chosen], self.happens[chosen], self.rival[chosen])

    def __add__(self, other: "Rows") -> "Rows":
        fails, happens = (sparse.vstack(pair) for pair in ([self.fails, other.fails], [self.happens, other.happens]))
        return Rows(Atoms.join([self.atoms, other.atoms]), fails, happens, np.concatenate([self.rival, other.rival]))

    def regrets(self, fails: Floats, happens: Floats) -> Floats:
        regrets: Floats = self.fails @ fails + self.happens @ happens - self.rival
        return regrets


class Arena:
    """`cells` holds one row of forecasts for each value of the scheme.

    If `folded`, the scheme obeys f(1 − x) = 1 − f(x). A cell then stands for its mirror image too, and a structure
    for an even mixture of itself and its mirror image.
    """

    def __init__(self, game: Game, grid: Grid, *, folded: bool, extra_cells: Floats | None = None) -> None:
        self.game, self.grid, self.folded = game, grid, folded
        self.board = game.family.board(game, grid.lower_half() if folded else grid)
        listed = self.board.cells if extra_cells is None else np.vstack([self.board.cells, extra_cells])
        keys, flipped, central = self._canonical_keys(listed)
        first, member = group(keys)
        self._keys, self.central = keys[first], central[first]
        self.cells = np.where(flipped[first, None], 1 - listed[first], listed[first])
        size = len(self.board.cells)
        self._fails_at = (member + len(first) * flipped)[:size]
        self._happens_at = (member + len(first) * ~flipped)[:size]

    @property
    def divisible(self) -> DivisibleBoard | None:
        """The board, if its atoms recombine."""
        return self.board if isinstance(self.board, DivisibleBoard) else None

    @property
    def points(self) -> Floats:
        """Every forecast in the cells and their images, with 0 and 1."""
        points = distinct(np.unique(self.cells), [0, 1])
        return with_mirror(points) if self.folded else points

    def respond(self, values: Floats, count: int, floor: float, deadline: float) -> Atoms:
        penalties = np.concatenate(self.game.loss.finite_penalties(values))
        return self.board.respond(penalties[self._fails_at], penalties[self._happens_at], count, floor, deadline)

    def locate(self, forecasts: Floats) -> tuple[Ints, Bools]:
        """The cell of each row of forecasts, and whether the row is that cell's mirror image."""
        keys, flipped, _ = self._canonical_keys(forecasts)
        return np.searchsorted(self._keys, keys), flipped

    def rows(self, atoms: Atoms) -> Rows:
        structure, atom = np.nonzero(atoms.probabilities)
        cell, flipped = self.locate(atoms.forecasts[structure, atom])
        truth = atoms.posteriors[structure, atom]
        truth = np.where(self.central[cell], 0.5, np.where(flipped, 1 - truth, truth))
        chances, shape = atoms.probabilities[structure, atom], (len(atoms), len(self.cells))
        fails, happens = (sparse.csr_array((chances * own, (structure, cell)), shape) for own in (1 - truth, truth))
        return Rows(atoms, fails, happens, self.game.rival_losses(atoms))

    def _canonical_keys(self, forecasts: Floats) -> tuple[Any, Bools, Bools]:
        """The key of each row's cell, whether the row is flipped, and whether it is its own mirror image."""
        keys = cell_keys(forecasts)
        if not self.folded:
            return keys, np.zeros(len(keys), dtype=bool), np.zeros(len(keys), dtype=bool)
        mirrored = cell_keys(1 - forecasts)
        return np.minimum(keys, mirrored), mirrored < keys, mirrored == keys
