"""What the solver asks of a family of structures."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gamesolve.arrays import Floats
    from gamesolve.model.atoms import Atoms
    from gamesolve.model.game import Game
    from gamesolve.model.grid import Grid
    from gamesolve.model.regret import Scorer

Range = tuple[float, float]


class Board(ABC):
    """A family's structures on one grid. `cells`, of shape (cells, experts), lists the forecasts that can occur."""

    cells: Floats

    @abstractmethod
    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        """Up to `count` varied structures of high regret, given a scheme's two penalties in each cell.

        The worst structure is always among them. Others whose regret is below `floor` are not worth finding.
        """


class Family(ABC):
    """A set of structures from which the adversary picks. To write your own, subclass `Parametric`."""

    experts: int = 2
    prior: Range = (0.0, 1.0)
    forecasts: Range = (0.0, 1.0)

    @property
    def mirrored(self) -> bool:
        """Whether exchanging the event and its complement maps the family onto itself."""
        return False

    @property
    def exact(self) -> bool:
        """Whether a board's response is exact. Otherwise it is a search."""
        return True

    @property
    def finite(self) -> bool:
        """Whether the family ignores the grid, so that any board holds all of it."""
        return False

    def check(self, game: Game) -> None:  # noqa: B027
        """Raise if the family cannot be played with this loss or benchmark."""

    @abstractmethod
    def effort(self, points: int, priors: int) -> float:
        """The cost of one response on a grid of this size, as a share of the most that is allowed."""

    @abstractmethod
    def board(self, game: Game, grid: Grid) -> Board:
        """The structures on a grid."""

    @abstractmethod
    def search(self, scorer: Scorer, thoroughness: int, seed: int, deadline: float) -> Atoms:
        """Structures of high regret from the whole family. `thoroughness` runs from 0, a quick look, to 2."""
