"""The union of families."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms
from gamesolve.model.family import Board, EmptyGridError, Family
from gamesolve.model.game import Game
from gamesolve.model.grid import Grid


@dataclass(frozen=True, init=False, repr=False)
class Union(Family):
    """The adversary may pick from any of the families."""

    families: tuple[Family, ...]

    def __init__(self, *families: Family) -> None:
        if not families or not all(isinstance(family, Family) for family in families):
            raise InputError(f"Union takes families, such as Union(Independent(), Blackwell()), not {families!r}")
        members = tuple(member for family in families for member in family.members)
        if len(experts := sorted({member.experts for member in members})) > 1:
            raise InputError(f"the families of a union must have the same number of experts, not {experts}")
        self.__dict__.update(families=members, experts=experts[0])
        for name in ("prior", "forecasts"):
            ends = np.hstack([getattr(member, name) for member in members])
            self.__dict__[name] = float(ends.min()), float(ends.max())

    @property
    def members(self) -> tuple[Family, ...]:
        return self.families

    @property
    def mirrored(self) -> bool:
        return all(member.mirrored for member in self.members)

    @property
    def exact(self) -> bool:
        return all(member.exact for member in self.members)

    @property
    def finite(self) -> bool:
        return all(member.finite for member in self.members)

    def check(self, game: Game) -> None:
        for member in self.members:
            member.check(game)

    def effort(self, points: int, priors: int) -> float:
        return sum(member.effort(points, priors) for member in self.members)

    def board(self, game: Game, grid: Grid) -> Board:
        boards = []
        for member in self.members:
            with suppress(EmptyGridError):
                boards.append(member.board(game, grid))
        if not boards:
            raise EmptyGridError(self)
        return _JointBoard(boards)

    def landmarks(self, atoms: Atoms) -> Floats:
        return np.concatenate([member.landmarks(atoms) for member in self.members])

    def __repr__(self) -> str:
        return f"Union({', '.join(map(repr, self.members))})"


class _JointBoard(Board):
    def __init__(self, boards: list[Board]) -> None:
        self._boards = boards
        self.cells = np.vstack([board.cells for board in boards])

    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        ends = np.cumsum([len(board.cells) for board in self._boards])[:-1]
        parts = zip(self._boards, np.split(fails, ends), np.split(happens, ends), strict=True)
        share = max(count // len(self._boards), 1)
        return Atoms.join([board.respond(own, other, share, floor, deadline) for board, own, other in parts])
