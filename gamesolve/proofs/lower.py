"""Check a lower bound: each structure of the mixture is in the game, and no reply to the mixture does better."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import comb, inf, nextafter, prod
from typing import Any

from flint import arb, fmpq

from gamesolve.errors import InputError
from gamesolve.proofs.document import Joint, Product, Range, StatedFamily, StatedGame, decimal
from gamesolve.proofs.errors import ProofError
from gamesolve.proofs.workers import Deadline

MAX_FORECASTS = 5_000_000  # in one structure

Exact = Any  # a rational of python-flint
Atom = tuple[tuple[Exact, ...], Exact, Exact]  # the forecasts, and the masses with which the event fails and happens


def exact(number: str | Fraction) -> Exact:
    return fmpq(*Fraction(number).as_integer_ratio())


def calibrations(name: str, forecasts: Sequence[tuple[Exact, ...]]) -> list[tuple[Exact, list[int]]]:
    """Sets of atoms, each with the probability that the event must have given the set."""
    groups = defaultdict(list)
    for atom, said in enumerate(forecasts):
        for expert, own in enumerate(said):
            groups[own, expert, said[:expert] if name == "Blackwell" else ()].append(atom)
    last = [(said[-1], [atom]) for atom, said in enumerate(forecasts)] if name == "Blackwell" else []
    return [(key[0], atoms) for key, atoms in groups.items()] + last


def atoms_in(family: StatedFamily, structure: Product | Joint) -> list[Atom] | None:
    """The structure's atoms, or None if it is not in the family."""
    if isinstance(structure, Product) == (family.name in ("Blackwell", "General")):
        return None
    atoms = _product(family, structure) if isinstance(structure, Product) else _joint(family, structure)
    if atoms is None or not _inside([prior := sum(happens for _, _, happens in atoms)], family.prior):
        return None
    return atoms if 0 < prior < 1 and _inside({x for said, _, _ in atoms for x in said}, family.forecasts) else None


def _inside(numbers: Iterable[Exact], span: Range) -> bool:
    low, high = (exact(decimal(end)) for end in span)
    return all(low <= number <= high for number in numbers)


def _joint(family: StatedFamily, structure: Joint) -> list[Atom] | None:
    atoms = [(tuple(map(exact, said)), exact(fails), exact(happens)) for said, fails, happens in structure.atoms]
    if any(len(said) != family.experts for said, _, _ in atoms) or sum(a + b for _, a, b in atoms) != 1:
        return None
    for chance, members in calibrations(family.name, [said for said, _, _ in atoms]):
        if sum(atoms[k][2] * (1 - chance) - atoms[k][1] * chance for k in members) != 0:
            return None
    return atoms


def _product(family: StatedFamily, structure: Product) -> list[Atom] | None:
    low, high = map(exact, structure.states)
    experts = [[(exact(said), exact(chance)) for said, chance in own] for own in structure.experts]
    if len(experts) != family.experts or high > 1 or (family.name != "UnknownStates" and (low, high) != (0, 1)):
        return None
    if family.name == "IID" and any(own != experts[0] or len(own) > (family.signals or 0) for own in experts):
        return None
    prior = sum(said * chance for said, chance in experts[0])
    for own in experts:
        sums = sum(chance for _, chance in own), sum(said * chance for said, chance in own)
        if sums != (1, prior) or not low < prior < high or not all(low <= said <= high for said, _ in own):
            return None
    count = comb(len(experts) + len(experts[0]) - 1, len(experts)) if family.name == "IID" else prod(map(len, experts))
    if count * len(experts) > MAX_FORECASTS:
        raise InputError(f"a structure of the mixture passes the limit of {MAX_FORECASTS:,} forecasts")
    # The masses of the two states, for each multiset of forecasts. The posterior does not depend on their order.
    values = sorted({said for own in experts for said, _ in own})
    masses: dict[tuple[int, ...], Any] = {(): ((high - prior) / (high - low), (prior - low) / (high - low))}
    for own in experts:
        earlier, masses = masses, defaultdict(lambda: (0, 0))
        for said, chance in own:
            place, odds = (
                values.index(said),
                (chance * (high - said) / (high - prior), chance * (said - low) / (prior - low)),
            )
            for others, (a, b) in earlier.items():
                key = tuple(sorted((*others, place)))
                masses[key] = masses[key][0] + a * odds[0], masses[key][1] + b * odds[1]
    return [
        (tuple(values[k] for k in key), a * (1 - low) + b * (1 - high), a * low + b * high)
        for key, (a, b) in masses.items()
    ]


def _least_loss(loss: str, fails: Exact, happens: Exact) -> Any:
    """The loss of the best forecast for these masses: a rational for Brier, and otherwise a ball."""
    if fails == 0 or happens == 0:
        return fmpq(0)
    total = fails + happens
    if loss == "brier":
        return fails * happens / total
    if loss == "log":
        return -sum(arb(mass) * arb(mass / total).log() for mass in (fails, happens))
    return arb(total) - arb(fails**2 + happens**2).sqrt()


def _rival_loss(game: StatedGame, structure: Product | Joint, atoms: list[Atom]) -> Any:
    if game.benchmark == "best-expert":
        if isinstance(structure, Product):
            experts = [[(exact(said), exact(chance)) for said, chance in own] for own in structure.experts]
        else:
            experts = [[(said[k], a + b) for said, a, b in atoms] for k in range(len(atoms[0][0]))]
        # Whichever expert floats pick, the best one loses no more.
        return min((sum(p * _least_loss(game.loss, 1 - x, x) for x, p in own) for own in experts), key=float)
    if game.benchmark == "bayesian":
        return _replied(game.loss, atoms)
    return _total([_least_loss(game.loss, fails, happens) for _, fails, happens in atoms])


def _replied(loss: str, atoms: Iterable[Atom]) -> Any:
    """The least loss of someone who sees the forecasts alone."""
    cells: dict[str, Any] = defaultdict(lambda: (0, 0))
    for said, fails, happens in atoms:
        key = str(said)
        cells[key] = cells[key][0] + fails, cells[key][1] + happens
    return _total([_least_loss(loss, *masses) for masses in cells.values()])


def _total(terms: Sequence[Any]) -> Any:
    """A sum by halves, which keeps most of the fractions short."""
    half = len(terms) // 2
    return sum(terms) if half < 2 else _total(terms[:half]) + _total(terms[half:])


def lower_bound(game: StatedGame, mixture: Sequence[Product | Joint], deadline: Deadline) -> float:
    """The least regret of any scheme against the mixture with its experts shuffled, rounded down."""
    weights = [exact(structure.weight) for structure in mixture]
    if sum(weights) != 1:
        raise ProofError("the weights of the mixture do not sum to 1")
    shuffled, rivals = [], []
    for place, (weight, structure) in enumerate(zip(weights, mixture, strict=True)):
        deadline.check()
        atoms = next(filter(None, (atoms_in(family, structure) for family in game.families)), None)
        if atoms is None:
            raise ProofError(f"structure {place} of the mixture is not in the game's family")
        shuffled += [(tuple(sorted(said)), weight * fails, weight * happens) for said, fails, happens in atoms]
        rivals.append(weight * _rival_loss(game, structure, atoms))
    value = _replied(game.loss, shuffled) - _total(rivals)
    bound = float(value.lower() if isinstance(value, arb) else value)
    while not value >= exact(max(decimal(bound), Fraction(bound))):
        bound = nextafter(bound, -inf)
    return bound
