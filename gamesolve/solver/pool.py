"""The structures found so far, and which of them the linear program sees."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from gamesolve.arrays import Floats
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Balances
from gamesolve.solver.arena import Arena, Rows

_IDLE_ROUNDS = 3
_FIRST_ROWS = 150


class Pool:
    """A row leaves the linear program once it has long had no weight, and returns if it is violated.

    Where the board lets atoms recombine, the program sees the structures' atoms instead. That spans far more.
    """

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._divisible = arena.divisible
        self.rows, self._idle = arena.rows(Atoms.none(arena.game.experts)), np.empty(0, dtype=np.int64)
        self._spanned = [self.rows.atoms]

    def regrets(self, values: Floats) -> Floats:
        return self.rows.regrets(*self._arena.game.loss.finite_penalties(values))

    def add(self, atoms: Atoms) -> None:
        if len(atoms):
            idle = np.append(self._idle, np.ones(len(atoms), dtype=np.int64))
            self.rows, self._idle = self.rows + self._arena.rows(atoms), idle
            if self._divisible is not None:
                self._spanned.append(atoms)

    def focus(self, values: Floats) -> None:
        """Show only the rows that are worst for these values."""
        self._idle[:] = 1
        self._idle[np.argsort(-self.regrets(values), kind="stable")[_FIRST_ROWS:]] = _IDLE_ROUNDS + 1

    def narrow(self, pieces: Atoms) -> None:
        """Where atoms recombine, show only these and those of later structures."""
        self._spanned = [pieces]

    def update(self, values: Floats, weights: Floats) -> float:
        """Take note of the program's solution, and return the worst regret among its rows."""
        regrets = self.regrets(values)
        if self._divisible is not None:
            return float(regrets.max())
        live = np.flatnonzero(self._idle <= _IDLE_ROUNDS)
        reached = float(regrets[live].max())
        self._idle += 1
        self._idle[live[weights > 0]] = 0
        self._idle[regrets > reached] = 1
        return reached

    def for_the_program(self) -> tuple[Rows, Balances]:
        """Rows, and the balances that their weights must keep."""
        if self._divisible is None:
            rows = self.rows[np.flatnonzero(self._idle <= _IDLE_ROUNDS)]
            return rows, Balances(sparse.csr_array((len(rows), 0)), np.empty(0, dtype=bool))
        return self._pieces(np.vstack([atoms.forecasts[atoms.probabilities > 0] for atoms in self._spanned]))

    def every_piece(self) -> tuple[Rows, Balances]:
        """The same for the whole of a board whose atoms recombine."""
        return self._pieces(self._arena.board.cells)

    def _pieces(self, forecasts: Floats) -> tuple[Rows, Balances]:
        assert self._divisible is not None
        pieces, rival, balances = self._divisible.pieces(forecasts)
        return replace(self._arena.rows(pieces), rival=rival), balances

    def mixture(self, rows: Rows, weights: Floats) -> tuple[Rows, Floats] | None:
        """The structures and weights that the program's duals stand for."""
        if not weights.sum() > 0:
            return None
        if self._divisible is None:
            return rows, weights
        if (whole := self._divisible.combined(rows.atoms, weights / weights.sum())) is None:
            return None
        self.add(whole)
        return self._arena.rows(whole), weights.sum(keepdims=True)
