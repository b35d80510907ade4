"""For each family, inequalities in two forecasts that bound the regret in every structure. See docs/proofs.md.

The formulas take floats, which is how multipliers are found, and expressions, which is how they are checked.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gamesolve.errors import InputError
from gamesolve.proofs.bisection import surrounding
from gamesolve.proofs.document import Range, Split, StatedFamily, StatedGame
from gamesolve.proofs.scheme import Formula

Number = Any


class Region(NamedTuple):
    """Ranges of the chance of the high state, of the two states, and of each expert's low and high posterior."""

    prior: Range
    low_state: Range
    high_state: Range
    low_1: Range
    high_1: Range
    low_2: Range
    high_2: Range

    def halves(self, axis: str, at: float) -> tuple[Region, Region]:
        low, high = getattr(self, axis)
        return self._replace(**{axis: (low, at)}), self._replace(**{axis: (at, high)})

    def __str__(self) -> str:
        ranges = ((name, own) for name, own in self._asdict().items() if own not in ((0, 1), (0, 0), (1, 1)))
        return ", ".join(f"{name} in [{low:.9g}, {high:.9g}]" for name, (low, high) in ranges) or "all priors"


class Terms(NamedTuple):
    """What an inequality is made of, at one point."""

    point: Sequence[Number]  # the experts' posteriors of the high state, and the two states
    regret: Callable[[Number], Number]  # the regret there, if the event has the given probability
    bound: Number
    first: Sequence[Number]  # multipliers, as functions of the first expert's posterior
    second: Sequence[Number]
    tilts: Sequence[Number]
    lift: Callable[[float], Number]


@dataclass(frozen=True)
class Case:
    """One family, with the experts in one order. The first is the less informed, or else the benchmark."""

    family: StatedFamily
    loss: str
    best_expert: bool
    scheme: Formula
    swapped: bool

    @property
    def product(self) -> bool:
        """Whether the experts are independent given the state."""
        return self.family.name not in ("Blackwell", "General")

    @property
    def hidden_states(self) -> bool:
        return self.family.name == "UnknownStates"

    @property
    def axes(self) -> tuple[str, ...]:
        """What a proof may split."""
        splits = {"UnknownStates": Region._fields, "Independent": ("prior", *Region._fields[3:])}
        return {**splits, "IID": ("prior", "low_1", "high_1")}.get(self.family.name, ())

    @property
    def root(self) -> Region:
        prior, said = (
            (surrounding(own[0])[0], surrounding(own[1])[1]) for own in (self.family.prior, self.family.forecasts)
        )
        states = ((0.0, 1.0), (0.0, 1.0)) if self.hidden_states else ((0.0, 0.0), (1.0, 1.0))
        return Region((max(prior[0], said[0]), min(prior[1], said[1])), *states, said, said, said, said)

    def allows(self, region: Region, split: Split) -> bool:
        return split.axis in self.axes and bool(
            getattr(region, split.axis)[0] < split.at < getattr(region, split.axis)[1]
        )

    def supports(self, region: Region) -> list[list[Range]]:
        """For each expert, intervals that hold their posteriors. They are none if the region has no structure."""
        least, most = region.prior
        pairs = [region[3:5], region[3:5] if self.family.name == "IID" else region[5:7]]
        if region.low_state[0] >= region.high_state[1] or any(low[0] > most or high[1] < least for low, high in pairs):
            return []
        cut = [((low[0], min(low[1], most)), (max(high[0], least), high[1])) for low, high in pairs]
        return [
            [(min(low[0], high[0]), max(low[1], high[1]))] if low[1] >= high[0] else [low, high] for low, high in cut
        ]

    def symmetric(self, region: Region) -> bool:
        """Whether exchanging the experts changes nothing, so that one set of multipliers serves both."""
        alike = self.family.name == "IID" or region[3:5] == region[5:7]
        return alike and self.scheme.anonymous and not self.best_expert and self.family.name != "Blackwell"

    def shape(self, region: Region) -> tuple[int, int, int]:
        """How many sets of multipliers there are, how many functions each has, and how many tilts."""
        sets = 1 if self.symmetric(region) or self.family.name == "Blackwell" else 2
        if self.product:
            return sets, 4 if self.hidden_states else 2, 0
        return sets, 1, 0 if self.family.prior == (0, 1) else 2

    def answer(self, point: Sequence[Number]) -> Number:
        x1, x2 = (self._chance(own, point) for own in point[:2])
        return self.scheme(x2, x1) if self.swapped else self.scheme(x1, x2)

    def regret(self, point: Sequence[Number]) -> Callable[[Number], Number]:
        """The scheme's loss less the benchmark's, at a point, as a function of the event's probability there."""
        (x1, x2), answer = (self._chance(own, point) for own in point[:2]), self.answer(point)
        if self.loss == "brier" and self.best_expert:
            return lambda truth: (x1 - answer) * (2 * truth - x1 - answer)
        if self.loss == "brier":
            return lambda truth: (truth - answer) ** 2
        fails, happens = _penalties(self.loss, answer)
        if self.loss == "log":  # An outcome that an expert rules out has no mass, so its penalty may be anything.
            fails, happens = np.where((x1 < 1) & (x2 < 1), fails, 0), np.where((x1 > 0) & (x2 > 0), happens, 0)
        if not self.best_expert:
            return lambda truth: (1 - truth) * fails + truth * happens - _entropy(self.loss, truth)
        rival = [np.minimum(penalty, 40) for penalty in _penalties(self.loss, x1)]  # a cap only raises the regret
        return lambda truth: (1 - truth) * (fails - rival[0]) + truth * (happens - rival[1])

    def slacks(self, region: Region, terms: Terms) -> list[Number]:
        """Numbers that must be at least 0 at every point of the region."""
        if self.product:
            return self._product_slacks(region, terms)
        (x1, x2, *_), regret, spare, (first,), (second,), tilts, lift = terms
        if tilts:
            mean = (x1 + x2) / 2
            spare = spare + tilts[0] * (lift(region.prior[0]) - mean) + tilts[1] * (mean - lift(region.prior[1]))
        if self.family.name == "Blackwell":
            return [spare + (x2 - x1) * first - regret(x2), *tilts]
        return [*(spare + (y - x1) * first + (y - x2) * second - regret(lift(y)) for y in (0, 1)), *tilts]

    def _chance(self, posterior: Number, point: Sequence[Number]) -> Number:
        """The event's probability, given that of the high state."""
        return np.clip((1 - posterior) * point[2] + posterior * point[3], 0, 1) if self.hidden_states else posterior

    def _product_slacks(self, region: Region, terms: Terms) -> list[Number]:
        (p1, p2, *states), regret, bound, first, second, _, lift = terms
        if self.hidden_states:
            shifts = [state - lift(sum(own) / 2) for state, own in zip(states, region[1:3], strict=True)]
            first, second = ([own + (m[2] * shifts[0] + m[3] * shifts[1]) for own in m[:2]] for m in (first, second))
        ends, high, low = [lift(end) for end in region.prior], p1 * p2, (1 - p1) * (1 - p2)

        def cost(end: int) -> Number:
            if region.prior[end] == end:
                return low * regret(states[0]) if end else high * regret(states[1])
            happens = high * (1 - ends[end])
            mass = happens + low * ends[end]
            return mass * regret(self._chance(np.clip(happens / mass, 0, 1), terms.point))

        def term(i: int, j: int) -> Number:
            return bound * (ends[i] * (1 - ends[j])) + (p1 - ends[i]) * second[j] + (p2 - ends[i]) * first[j] - cost(i)

        slacks = [term(0, 1) + term(1, 0)]
        for end in (0, 1):
            if region.prior[end] == end:  # term(end, end) is 0 at a corner, so check two factors that imply it
                pairs = ((p1, first[end]), (p2, second[end]))
                slacks += [(2 - 4 * end) * own - np.abs(p - end) * regret(states[1 - end]) for p, own in pairs]
            else:
                slacks.append(term(end, end))
        return slacks


def _penalties(loss: str, forecast: Number) -> tuple[Number, Number]:
    if loss == "log":
        return -np.log(1 - forecast), -np.log(forecast)
    length = _length(forecast)
    return 1 - (1 - forecast) / length, 1 - forecast / length


def _length(p: Number) -> Number:
    """√(p² + (1 − p)²), in a form that intervals keep away from 0."""
    return np.sqrt(0.5 + 2 * (p - 0.5) ** 2)


def _entropy(loss: str, p: Number) -> Number:
    return -p.graph.apply("xlogx", p) - p.graph.apply("xlogx", 1 - p) if loss == "log" else 1 - _length(p)


def check_provable(game: StatedGame) -> None:
    """Raise unless these inequalities bound the regret in the game."""
    for family in game.families:
        if family.experts != 2:
            advice = "for a lower bound alone, certify the adversary's mixture"
            raise InputError(f"an upper bound can be proved for two experts, not {family.experts}; {advice}")
        if family.name == "IID" and family.signals != 2:
            raise InputError("an upper bound for IID needs signals=2; a bound for Independent holds for any number")
        if family.name == "UnknownStates" and (family.prior, family.forecasts) != ((0, 1), (0, 1)):
            raise InputError("an upper bound for UnknownStates needs full ranges; it then holds for narrower ones")
        if family.name == "UnknownStates" and game.loss == "log":
            raise InputError("an upper bound for UnknownStates needs the Brier or the spherical loss")
        if max(family.prior[0], family.forecasts[0]) > min(family.prior[1], family.forecasts[1]):
            raise InputError(f"{family.name} has no structure with these ranges of the prior and the forecasts")
        if family.prior[1] == 0 or family.prior[0] == 1 or family.forecasts[1] == 0 or family.forecasts[0] == 1:
            raise InputError("the ranges must allow a prior strictly between 0 and 1")


def cases(game: StatedGame, scheme: Formula) -> list[Case]:
    """The cases that together cover the game."""
    check_provable(game)
    listed = []
    for family in game.families:
        # Under Blackwell's order the best expert is omniscient. The Bayesian never beats the omniscient forecaster.
        best_expert = game.benchmark == "best-expert" and family.name != "Blackwell"
        ordered = (best_expert or family.name == "Blackwell") and not scheme.anonymous
        listed += [Case(family, game.loss, best_expert, scheme, swapped) for swapped in (False, True)[: 1 + ordered]]
    return listed
