"""A solved scheme beside another."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.model.display import html_table, text_table
from gamesolve.model.grid import as_range
from gamesolve.model.regret import Scheme, evaluate
from gamesolve.schemes.named import mean, precision
from gamesolve.solver.audit import WorstCase, worst_case
from gamesolve.solver.goal import spread_forecasts
from gamesolve.solver.solution import Solution


@dataclass(frozen=True, repr=False)
class Comparison:
    """Each scheme's worst regret over the continuum, and how far the two lie apart inside the range of forecasts.

    They differ most at the forecasts `where`, at which the solved scheme says `solved_there` and the other says
    `other_there`. `worst` is the structure that hurts the other scheme most.
    """

    name: str
    solved_regret: float
    other_regret: float
    largest_difference: float
    mean_difference: float
    where: tuple[float, ...]
    solved_there: float
    other_there: float
    worst: WorstCase

    def _rows(self) -> list[dict[str, str]]:
        place = "at (" + ", ".join(f"{x:.3g}" for x in self.where[:6]) + (", ...)" if len(self.where) > 6 else ")")
        sides = ("solved", self.solved_regret, self.solved_there), (self.name, self.other_regret, self.other_there)
        heading = f"worst regret ({self.worst.method})"
        return [{"scheme": name, heading: f"{regret:z.9f}", place: f"{there:.4f}"} for name, regret, there in sides]

    def _differences(self) -> str:
        return f"They differ by {self.mean_difference:.4f} on average, and by {self.largest_difference:.4f} at most."

    def __repr__(self) -> str:
        return f"{text_table(self._rows())}\n{self._differences()}"

    def _repr_html_(self) -> str:
        return html_table(self._rows(), caption=self._differences())


def compare(solution: Solution, other: Scheme | None) -> Comparison:
    game = solution.game
    other = (precision if game.experts == 2 else mean) if other is None else other
    worst = worst_case(other, game)
    forecasts = _interior(game.experts, as_range(game.family.forecasts, "forecasts"))
    ours, theirs = evaluate(solution.scheme, forecasts), evaluate(other, forecasts)
    apart = np.abs(ours - theirs)
    most = int(np.argmax(apart > apart.max() - 1e-12))
    there = tuple(forecasts[most].tolist()), float(ours[most]), float(theirs[most])
    name = getattr(other, "__name__", repr(other))
    return Comparison(name, solution.upper, worst.regret, float(apart.max()), float(apart.mean()), *there, worst)


def _interior(experts: int, span: tuple[float, float]) -> Floats:
    """Forecasts short of 0 and 1, where schemes differ by convention only."""
    if experts > 3:
        return spread_forecasts(experts, span).clip(0.01, 0.99)
    steps = 100 if experts < 3 else 20
    return np.array(list(product(np.linspace(*span, steps + 1)[1:-1].round(12).tolist(), repeat=experts)))
