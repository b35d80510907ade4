"""What can be promised of a scheme, in numbers and in a sentence."""

import math
from dataclasses import dataclass
from typing import Any

from gamesolve.model.game import Game

_RELATIONS = {
    "Independent": "are calibrated and their evidence is independent given the outcome",
    "Blackwell": "are calibrated and can be ordered so that each knows all that the one before knows",
    "General": "are calibrated, however their evidence is related",
}
_RIVALS = {
    "omniscient": "someone who sees all their evidence",
    "bayesian": "someone who knows how their evidence is related",
    "best-expert": "the best of them",
}
_SCORES = {"brier": "Brier score", "log": "log score", "spherical": "spherical loss"}


@dataclass(frozen=True)
class Guarantee:
    """The promise for events that `experts` forecasters answered.

    `regret` is the worst case in `game` of the scheme as applied, found by search. No scheme has less than `least`.
    Where there is no promise, these three are None.
    """

    experts: int
    scheme: str
    game: Game | None = None
    regret: float | None = None
    least: float | None = None

    def __str__(self) -> str:
        if self.experts == 1:
            return "A lone forecast stands as it is."
        if self.game is None or self.regret is None:
            return (
                f"This many forecasters are beyond the solver's reach, so {self.scheme} pools them, with no guarantee."
                " For large crowds, Theorem 4 of Arieli, Babichenko and Smorodinsky (2018) leaves no useful one."
            )
        score = _SCORES.get(self.game.loss.name, "loss")
        rival = _RIVALS.get(self.game.benchmark.name, f"the {self.game.benchmark.name} benchmark")
        gap = (
            f"is at most {_figure(self.regret, up=True)}"
            if self.regret < 100 * self.game.loss.scale
            else "can be infinitely"
        )
        least = "" if self.least is None else f"; no scheme can promise less than {_figure(self.least, up=False)}"
        return (
            f"If {_assumption(self.game)}, the expected {score} {gap} worse than that of {rival}"
            f" (the worst case found by search{least})."
        )

    def data(self) -> dict[str, Any]:
        game = None if self.game is None else repr(self.game)
        return {**vars(self), "game": game, "statement": str(self)}


def _figure(value: float, *, up: bool) -> str:
    """Rounded to the safe side."""
    return f"{(math.ceil(value * 1e4 - 1e-8) if up else math.floor(value * 1e4)) / 1e4:.4f}"


def _assumption(game: Game) -> str:
    family = game.family
    relation = _RELATIONS.get(type(family).__name__)
    if relation is None:
        return f"the {game.experts} forecasters are as in {family!r}"
    clauses = [f"the {game.experts} forecasters {relation}"]
    for subject, (low, high) in (("the base rate is", family.prior), ("their forecasts are", family.forecasts)):
        if (low, high) != (0, 1):
            clauses.append(f"{subject} {low:g}" if low == high else f"{subject} between {low:g} and {high:g}")
    return ", and ".join(clauses)
