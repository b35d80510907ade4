"""From a mixture in floating point to a nearby one that is exactly in the game."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from msgspec.structs import replace

from gamesolve.errors import InputError
from gamesolve.model.cells import point_keys
from gamesolve.model.mixture import Mixture
from gamesolve.model.structure import Structure
from gamesolve.proofs.document import Joint, LowerProof, Product, Range, StatedFamily, StatedGame, decimal
from gamesolve.proofs.lower import Atom, Exact, atoms_in, calibrations, exact, lower_bound
from gamesolve.proofs.workers import Deadline

_NEGLIGIBLE = 1e-6  # the most weight that may be left out


def lower_proof(game: StatedGame, mixture: Mixture, deadline: Deadline) -> LowerProof:
    """The mixture in rationals, and the bound that it proves."""
    mixture, forecasts = mixture.representatives(), _Forecasts()
    kept, lost = [], 0.0
    for weight, structure in zip(mixture.weights.tolist(), mixture.structures, strict=True):
        deadline.check()
        if weight < 1e-14 or not 1e-13 < structure.prior < 1 - 1e-13:  # with no doubt, it adds nothing
            continue
        if stated := next(filter(None, (_member(family, structure, forecasts) for family in game.families)), None):
            kept.append((round(weight * 10**16), stated))
        elif (lost := lost + weight) > _NEGLIGIBLE:
            raise InputError(f"the mixture holds a structure that is not in the game's family: {structure!r}")
    if not kept:
        raise InputError("the mixture holds no structure with a prior strictly between 0 and 1")
    total = sum(weight for weight, _ in kept)
    listed = [replace(stated, weight=str(fmpq(weight, total))) for weight, stated in kept]
    return LowerProof(lower_bound(game, listed, deadline), listed)


def _simple(number: float, error: float = 1e-15) -> Exact:
    """A short fraction, if there is one within `error`."""
    short = Fraction(number).limit_denominator(10**5)
    return exact(short if abs(short - number) <= error else decimal(float(f"{number:.15g}")))


def _clipped(number: Exact, span: Range) -> Exact:
    return min(max(number, exact(decimal(span[0]))), exact(decimal(span[1])))


class _Forecasts:
    """One fraction for all the floats that count as one forecast, so that structures still share their cells."""

    def __init__(self) -> None:
        self._known: dict[int, Exact] = {}

    def __call__(self, forecast: float, span: Range) -> Exact:
        key = int(point_keys(np.array([forecast]))[0])
        if key not in self._known:
            self._known[key] = _simple(float(forecast), 1e-13)
        return _clipped(self._known[key], span)


def _member(family: StatedFamily, structure: Structure, forecasts: _Forecasts) -> Product | Joint | None:
    if structure.experts != family.experts:
        return None
    build = _joint if family.name in ("Blackwell", "General") else _product
    stated = build(family, structure, forecasts)
    if stated is None or (atoms := atoms_in(family, stated)) is None:
        return None
    return stated if _alike(atoms, structure) else None


def _alike(atoms: list[Atom], structure: Structure) -> bool:
    """Whether some moments agree, whatever the order of the experts."""

    def moments(forecasts: Any, chances: Any, posteriors: Any) -> Any:
        features = np.array([forecasts.min(axis=1), forecasts.max(axis=1), forecasts.mean(axis=1), posteriors])
        return (features * chances) @ features.T

    rows = np.array([[*map(float, said), float(a + b), float(b / (a + b))] for said, a, b in atoms if a + b > 0])
    own = moments(rows[:, :-2], rows[:, -2], rows[:, -1])
    return bool(np.abs(own - moments(structure.forecasts, structure.probabilities, structure.posteriors)).max() < 1e-6)


def _product(family: StatedFamily, structure: Structure, forecasts: _Forecasts) -> Product:
    experts = []
    for expert in range(1 if family.name == "IID" else family.experts):
        said, chances = structure.marginal(expert)
        experts.append(
            [(forecasts(x, family.forecasts), _simple(p)) for x, p in zip(said, chances, strict=True) if p > 1e-14]
        )
    # An expert who knows nothing forecasts the prior. Every expert has forecasts on both sides of it.
    prior = _clipped(_clipped(_simple(structure.prior, 1e-13), family.prior), family.forecasts)
    prior = min(max(prior, *(own[0][0] for own in experts)), *(own[-1][0] for own in experts))
    experts = [_with_mean(own, prior) for own in experts] * (family.experts // len(experts))
    low, high = _states(structure) if family.name == "UnknownStates" else (fmpq(0), fmpq(1))
    states = min(low, *(own[0][0] for own in experts)), max(high, *(own[-1][0] for own in experts))
    return Product("1", (str(states[0]), str(states[1])), [[(str(x), str(p)) for x, p in own] for own in experts])


def _with_mean(own: list[tuple[Exact, Exact]], mean: Exact) -> list[tuple[Exact, Exact]]:
    """A nearby distribution with this mean: the side that pulls harder gives way."""
    below = sum(p * (mean - x) for x, p in own if x < mean)
    above = sum(p * (x - mean) for x, p in own if x > mean)
    if below == 0 or above == 0:
        return [(mean, fmpq(1))]
    scaled = [(x, p * min(below, above) / (below if x < mean else above) if x != mean else p) for x, p in own]
    total = sum(p for _, p in scaled)
    return [(x, p / total) for x, p in scaled]


def _states(structure: Structure) -> tuple[Exact, Exact]:
    """The two states, from the moments of the two experts who know most. With one such expert, any states will do."""
    listed = structure.ordered()
    prior, chances, offsets = listed.prior, listed.probabilities, listed.forecasts - listed.prior
    first, second = offsets.T[np.argsort(chances @ offsets**2)[-2:]]
    variances, covariance = (chances @ first**2) * (chances @ second**2), chances @ (first * second)
    if min(variances, covariance) < 1e-18:
        return fmpq(0), fmpq(1)
    # θ₁ − prior and θ₂ − prior have this sum and this product.
    total = chances @ (first * second * (listed.posteriors - prior)) / covariance
    root = np.sqrt(total**2 + 4 * variances / covariance)
    low, high = np.clip([prior + (total - root) / 2, prior + (total + root) / 2], 0, 1).tolist()
    return _simple(low, 1e-12), _simple(high, 1e-12)


def _joint(family: StatedFamily, structure: Structure, forecasts: _Forecasts) -> Joint | None:
    listed = structure.ordered()
    order = np.argsort(listed.probabilities @ listed.forecasts**2, kind="stable")  # the least informed first
    said = [tuple(forecasts(x, family.forecasts) for x in row) for row in listed.forecasts[:, order]]
    masses = (listed.probabilities[:, None] * np.column_stack([1 - listed.posteriors, listed.posteriors])).ravel()
    equations = [
        {2 * k + y: y - chance for k in atoms for y in (0, 1)} for chance, atoms in calibrations(family.name, said)
    ]
    solved = _solved(equations, masses)
    if solved is not None and (prior := _clipped(sum(solved[1::2]), family.prior)) != sum(solved[1::2]):
        solved = _solved([*equations, {k: k % 2 - prior for k in range(len(masses))}], masses)
    if solved is None:
        return None
    atoms = zip(said, solved[::2], solved[1::2], strict=True)
    return Joint("1", [([str(x) for x in row], str(a), str(b)) for row, a, b in atoms if a + b > 0])


def _solved(equations: list[dict[int, Exact]], masses: Any) -> list[Exact] | None:
    """A distribution near `masses` that solves the homogeneous equations exactly. The largest masses give way."""
    used = [k for k in np.argsort(-masses, kind="stable").tolist() if masses[k] > 1e-14]
    rows = [[equation.get(k, 0) for k in used] + [0] for equation in equations] + [[1] * (len(used) + 1)]
    reduced, rank = fmpq_mat(rows).rref()
    values = [_simple(float(masses[k])) for k in used]
    for row in reduced.tolist()[:rank]:
        pivot = next(column for column, entry in enumerate(row) if entry != 0)
        if pivot == len(used):
            return None
        values[pivot] = row[-1] - sum(row[k] * values[k] for k in range(pivot + 1, len(used)) if row[k] != 0)
    found = dict(zip(used, values, strict=True))
    return None if min(values) < 0 else [found.get(k, fmpq(0)) for k in range(len(masses))]
