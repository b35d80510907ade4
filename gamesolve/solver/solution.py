"""What a solve returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from gamesolve.model.display import html_table
from gamesolve.solver.audit import WorstCase, worst_found
from gamesolve.solver.search import Search, grid_method

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import ArrayLike

    from gamesolve.files import PathLike
    from gamesolve.model.game import Game
    from gamesolve.model.grid import Grid
    from gamesolve.model.mixture import Mixture
    from gamesolve.model.regret import Scheme
    from gamesolve.schemes.solved import SolvedScheme
    from gamesolve.shapes import ShapeLike
    from gamesolve.solver.band import Band
    from gamesolve.solver.compare import Comparison
    from gamesolve.solver.watch import Round

Status = Literal["converged", "time limit", "interrupted", "stalled"]


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """Both strategies of a game, and bounds on its value.

    No scheme (of the named `shapes`) has a worst regret below `lower`, which is recomputed from `adversary` and so
    holds for the continuous game. `grid` is the grid that was asked for or, if the game is `continuous`, the last one
    that the solver chose. `history` holds both bounds round by round.
    """

    game: Game
    scheme: SolvedScheme
    adversary: Mixture
    lower: float
    status: Status
    tol: float
    grid: Grid
    continuous: bool
    shapes: tuple[str, ...] = ()
    history: tuple[Round, ...] = ()

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    @cached_property
    def grid_upper(self) -> float:
        """The scheme's worst regret over every structure on the grid. It guarantees nothing off the grid."""
        return worst_found(self.scheme, self.game, Search(self.game, only=self.grid)).regret

    @cached_property
    def worst(self) -> WorstCase:
        """The scheme's worst structure over the continuum, found by search."""
        return worst_found(self.scheme, self.game, Search.of(self.scheme, self.game, self.grid))

    @cached_property
    def upper(self) -> float:
        """The scheme's worst regret over the continuum, found by search on first use. It is not a proof."""
        return max(self.worst.regret, self.grid_upper)

    def knowing(self, **bounds: float | None) -> Solution:
        """Take note of bounds that are already computed."""
        self.__dict__.update({name: bound for name, bound in bounds.items() if bound is not None})
        return self

    def compare(self, scheme: Scheme | None = None) -> Comparison:
        """Set the solved scheme beside another: by default the precision scheme or, beyond two experts, the mean."""
        from gamesolve.solver.compare import compare

        return compare(self, scheme)

    def band(
        self,
        slack: float = 1e-4,
        *,
        grid: int | ArrayLike | None = None,
        shape: ShapeLike | Iterable[ShapeLike] | None = None,
    ) -> Band:
        """The lowest and highest forecast, in each cell of a coarse grid, of schemes within `slack` of the value."""
        from gamesolve.solver.band import band_of

        return band_of(self, slack, grid, shape)

    def save(self, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
        """Store the solution as versioned JSON, atomically, and never over one of `inputs`."""
        from gamesolve.solver.storage import save

        save(self, path, inputs)

    def bounds(self, *, search: bool = True) -> list[tuple[str, float, str]]:
        """Each bound's name, value and meaning. Without `search`, only those that are already known."""
        family, among = self.game.family, f" that is {' and '.join(self.shapes)}" if self.shapes else ""
        meanings = {
            "lower": f"no scheme{among} does better (from the mixture)",
            "grid_upper": f"this scheme's worst regret ({grid_method(family)})",
            "upper": f"this scheme's worst regret ({'exact' if family.finite else 'found by search, not proved'})",
        }
        if self.continuous or family.finite:
            del meanings["grid_upper"]
        return [(name, getattr(self, name), text) for name, text in meanings.items() if search or name in self.__dict__]

    def headline(self) -> str:
        where = "" if self.game.family.finite else ", continuous" if self.continuous else f" on {self.grid}"
        state = f"converged to {self.tol:g}" if self.converged else f"NOT converged ({self.status})"
        return f"{self.game}{where}: {state}"

    def summary(self) -> dict[str, Any]:
        """The bounds and the state, as plain data."""
        known = {"lower": self.lower, "grid_upper": self.grid_upper, "upper": self.upper, "tol": self.tol}
        return {"game": repr(self.game), "converged": self.converged, "status": self.status, **known}

    def __repr__(self) -> str:
        lines = [f"  {name:<10} {value:z.9f}  {text}" for name, value, text in self.bounds(search=False)]
        return "\n".join([f"Solution of {self.headline()}", *lines])

    def _repr_html_(self) -> str:
        rows = [
            {"bound": name, "value": f"{value:z.9f}", "meaning": text}
            for name, value, text in self.bounds(search=False)
        ]
        return html_table(rows, caption=self.headline())
