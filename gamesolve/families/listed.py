"""The best response over structures that are all listed."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy import sparse

from gamesolve.arrays import Floats, Ints
from gamesolve.families.variety import varied
from gamesolve.model.atoms import Atoms
from gamesolve.model.cells import group, ordered_keys
from gamesolve.model.family import Board
from gamesolve.model.game import Game


class ListedBoard(Board):
    """Two sparse matrices hold the chance of each cell in each structure, with the event failing and happening.

    `batches` lists the structures, `features` has a row for each, and `pick` rebuilds those at some positions.
    """

    def __init__(self, game: Game, batches: Iterable[Atoms], features: Floats, pick: Callable[[Ints], Atoms]) -> None:
        self._features, self._pick = features, pick
        keys, cells, masses, counts, rivals = [], [], [], [], []
        seen = np.empty(0, dtype=np.uint64)
        for atoms in batches:
            possible = atoms.probabilities > 0
            forecasts, chances = atoms.forecasts[possible], atoms.probabilities[possible]
            keys.append(ordered_keys(forecasts))
            first, _ = group(keys[-1])
            fresh = first[~np.isin(keys[-1][first], seen, assume_unique=True)]
            seen = np.concatenate([seen, keys[-1][fresh]])
            cells.append(forecasts[fresh])
            masses.append(chances * np.stack([1 - atoms.posteriors[possible], atoms.posteriors[possible]]))
            counts.append(possible.sum(axis=1))
            rivals.append(game.rival_losses(atoms))
        order = np.argsort(seen)
        self.cells, self._rivals = np.concatenate(cells)[order], np.concatenate(rivals)
        layout = np.searchsorted(seen[order], np.concatenate(keys)), np.cumsum(np.concatenate([[0], *counts]))
        shape = len(self._rivals), len(seen)
        self._fails, self._happens = (sparse.csr_array((own, *layout), shape=shape) for own in np.hstack(masses))

    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        regrets = self._fails @ fails + self._happens @ happens - self._rivals
        return self._pick(varied(self._features, regrets, count, floor))
