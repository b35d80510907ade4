"""What the solver asks of a family of structures."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np

from gamesolve.arrays import as_count
from gamesolve.errors import InputError
from gamesolve.model.grid import Grid, Range, as_range, within

if TYPE_CHECKING:
    from gamesolve.arrays import Bools, Floats
    from gamesolve.model.atoms import Atoms
    from gamesolve.model.game import Game
    from gamesolve.model.regret import Scorer


class EmptyGridError(InputError):
    """No structure of the family lies on the grid."""

    def __init__(self, family: Family) -> None:
        super().__init__(
            f"no structure of {family!r} lies on this grid; use a finer grid, or list points in its ranges"
        )


class Board(ABC):
    """A family's structures on one grid. `cells`, of shape (cells, experts), lists the forecasts that can occur."""

    cells: Floats

    @abstractmethod
    def respond(self, fails: Floats, happens: Floats, count: int, floor: float, deadline: float) -> Atoms:
        """Up to `count` varied structures whose regret passes `floor`, given a scheme's two penalties in each cell.

        `floor` is finite. If any structure passes it, the worst is among them.
        """


class Balances(NamedTuple):
    """Chances of atoms make a structure if chances·matrix ≥ 0, with equality in the columns that are `exact`."""

    matrix: Any
    exact: Bools


class DivisibleBoard(Board):
    """A board whose structures are all the mixtures of single atoms that keep some linear balances."""

    @abstractmethod
    def pieces(self, forecasts: Floats) -> tuple[Atoms, Floats, Balances]:
        """Single atoms at and near these forecasts, the benchmark's loss in each, and their balances."""

    @abstractmethod
    def combined(self, pieces: Atoms, chances: Floats) -> Atoms | None:
        """The structure that mixes some pieces, or None if it is out of balance."""


class Family(ABC):
    """A set of structures from which the adversary picks. To write your own, subclass `Parametric`."""

    experts: int = 2
    prior: Range = (0.0, 1.0)
    forecasts: Range = (0.0, 1.0)

    @property
    def members(self) -> tuple[Family, ...]:
        """The families that make up this one."""
        return (self,)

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

    @property
    def order(self) -> Literal["any", "every", "random", "fixed"]:
        """What other orders of the experts a listed structure stands for.

        "any": all, as the adversary likes. "random": all, left to chance. "fixed": none.
        "every": all, and they are listed too, though the first expert counts as the best.
        """
        return "any"

    def check(self, game: Game) -> None:  # noqa: B027
        """Raise if the family cannot be played with this loss or benchmark."""

    @abstractmethod
    def effort(self, points: int, priors: int) -> float:
        """The rough cost, in seconds, of one response on a grid of this size. It sets the limits of size."""

    @abstractmethod
    def board(self, game: Game, grid: Grid) -> Board:
        """The structures on a grid."""

    def polish(self, scorer: Scorer, seeds: Atoms, *, thorough: bool, seed: int, deadline: float) -> Atoms:
        """Structures of high regret from the whole family, given a board's response as `seeds`."""
        return seeds

    def landmarks(self, atoms: Atoms) -> Floats:
        """The points that a grid needs in order to hold these structures."""
        return atoms.forecasts[atoms.probabilities > 1e-7].ravel()

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


@dataclass(frozen=True, repr=False)
class Calibrated(Family):
    """Experts who report their posteriors, with a range for the prior and a range for the forecasts."""

    experts: int = 2
    prior: Range = (0.0, 1.0)
    forecasts: Range = (0.0, 1.0)

    most_experts: ClassVar[int] = 4

    def __post_init__(self) -> None:
        experts = as_count(self.experts, f"experts, for {type(self).__name__},", 2, self.most_experts)
        prior, forecasts = as_range(self.prior, "prior"), as_range(self.forecasts, "forecasts")
        self.__dict__.update(experts=experts, prior=prior, forecasts=forecasts)
        if prior[0] > forecasts[1] or prior[1] < forecasts[0]:
            raise InputError(f"forecasts average to the prior, so prior={prior} must meet forecasts={forecasts}")

    @property
    def mirrored(self) -> bool:
        return all(abs(sum(span) - 1) <= 1e-15 for span in (self.prior, self.forecasts))

    def on_grid(self, grid: Grid) -> Grid:
        """The forecasts in range, and the priors in range to which they can average."""
        points = within(grid.points, self.forecasts)
        if not len(points) or not len(priors := within(grid.priors_within(self.prior), (points[0], points[-1]))):
            raise EmptyGridError(self)
        # A prior that differs from a point by rounding alone is that point.
        close = points[np.minimum(np.searchsorted(points, priors - 1e-15), len(points) - 1)]
        return Grid(points, np.where(np.abs(close - priors) <= 1e-15, close, priors))

    def __repr__(self) -> str:
        values = ((own.name, getattr(self, own.name), own.default) for own in fields(self))
        return (
            f"{type(self).__name__}({', '.join(f'{name}={value}' for name, value, usual in values if value != usual)})"
        )
