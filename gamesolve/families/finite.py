"""A family of the user's own joint tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, Family
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid
from gamesolve.model.structure import Structure

MAX_FORECASTS = 20_000_000


@dataclass(frozen=True, init=False, repr=False)
class Finite(Family):
    """The listed structures, or joint tables, and no others. They may have any numbers of signals."""

    structures: tuple[Structure, ...]

    def __init__(self, structures: Iterable[Structure | ArrayLike]) -> None:
        if not isinstance(structures, Iterable):
            raise InputError(f"Finite takes a list of structures, not {structures!r}")
        listed = tuple(own if isinstance(own, Structure) else Structure(own) for own in structures)
        if len(experts := sorted({own.experts for own in listed})) != 1:
            raise InputError(f"Finite needs one or more structures with the same number of experts, not {experts}")
        if len(listed) * max(own.forecasts.size for own in listed) > MAX_FORECASTS:
            raise InputError(f"structures times atoms times experts passes the limit of {MAX_FORECASTS:,}")
        self.__dict__.update(structures=listed, experts=experts[0])

    @property
    def finite(self) -> bool:
        return True

    @property
    def order(self) -> Literal["fixed"]:
        return "fixed"

    def effort(self, points: int, priors: int) -> float:
        return 0.0

    def board(self, game: Game, grid: Grid) -> Board:
        from gamesolve.families.listed import ListedBoard

        atoms = Atoms.join([own.atoms for own in self.structures])
        return ListedBoard(game, [atoms], np.zeros((len(atoms), 1)), lambda chosen: atoms[chosen])

    def __repr__(self) -> str:
        return f"Finite({len(self.structures)} structures of {self.experts} experts)"
