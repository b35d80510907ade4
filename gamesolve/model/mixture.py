"""The adversary's mixed strategy, and the lower bound that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.arrays import Floats, as_probabilities, frozen
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms, posterior
from gamesolve.model.benchmark import Benchmark, as_benchmark
from gamesolve.model.cells import cell_keys, group, ordered_keys
from gamesolve.model.display import html_table, text_table
from gamesolve.model.loss import Curve, Loss, as_loss
from gamesolve.model.structure import Structure

_ROWS_SHOWN = 12
MOST_SHUFFLED = 5


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Mixture:
    """Structures, and the probability with which the adversary plays each."""

    structures: tuple[Structure, ...]
    weights: Floats

    def __init__(self, structures: Sequence[Structure], weights: ArrayLike) -> None:
        chances = as_probabilities(weights, "weights")
        if chances.shape != (len(structures),) or abs(chances.sum() - 1) > 1e-8:
            raise InputError("weights must hold one probability for each structure, and sum to 1")
        if len({structure.experts for structure in structures}) > 1:
            raise InputError("the structures of a mixture must have the same number of experts")
        self.__dict__.update(structures=tuple(structures), weights=frozen(chances))

    def __len__(self) -> int:
        return len(self.structures)

    def lower_bound(
        self, loss: str | Loss | Curve = "brier", benchmark: str | Benchmark = "omniscient", *, anonymous: bool = False
    ) -> float:
        """The regret of the best reply, which forecasts the mean posterior in each cell. No scheme does better.

        With `anonymous`, the reply may not depend on who said what.
        """
        rule = as_loss(loss)
        anonymous = anonymous or all(structure.unordered for structure in self.structures)
        atoms = Atoms.join([(own if anonymous else own.ordered()).atoms for own in self.structures])
        _, cell = group((cell_keys if anonymous else ordered_keys)(atoms.forecasts).ravel())
        chances = self.weights[:, None] * atoms.probabilities
        total = np.bincount(cell, chances.ravel()).astype(np.float64)
        happens = np.bincount(cell, (chances * atoms.posteriors).ravel()).astype(np.float64)
        rival = self.weights @ as_benchmark(benchmark).structure_loss(rule, atoms)
        return float(total @ rule.entropy(posterior(happens, total)) - rival)

    def symmetrised(self) -> "Mixture":
        """The mixture that also shuffles the experts, so that knowing who said what is of no use.

        Structures of more than five experts have too many orders to list, and stay as they are.
        """
        structures, weights = [], []
        for structure, weight in zip(self.structures, self.weights, strict=True):
            copies = _relabellings(structure)
            structures += copies
            weights += [weight / len(copies)] * len(copies)
        return _merged(structures, weights, [_fingerprint(structure) for structure in structures])

    def representatives(self) -> "Mixture":
        """One structure for each set that differs only in the order of the experts, with the set's weight."""
        keys = [_fingerprint(structure, anonymous=True) for structure in self.structures]
        return _merged(self.structures, self.weights.tolist(), keys)

    def describe(self) -> list[dict[str, str]]:
        """A row for each of the heaviest structures."""
        order = np.argsort(-self.weights, kind="stable")
        rows = [{"weight": f"{self.weights[k]:.4g}", **self.structures[k].describe()} for k in order[:_ROWS_SHOWN]]
        if len(rest := order[_ROWS_SHOWN:]):
            rows.append({"weight": f"{self.weights[rest].sum():.4g}", "prior": f"({len(rest)} more)"})
        return rows

    def __repr__(self) -> str:
        return f"Mixture of {len(self)} structures; forecasts (probabilities):\n{text_table(self.describe())}"

    def _repr_html_(self) -> str:
        return html_table(self.describe())


def _relabellings(structure: Structure) -> list[Structure]:
    if structure.unordered or structure.experts > MOST_SHUFFLED:
        return [structure]
    return [
        Structure.from_atoms(structure.forecasts[:, order], structure.probabilities, structure.posteriors)
        for order in permutations(range(structure.experts))
    ]


def _fingerprint(structure: Structure, *, anonymous: bool = False) -> int:
    forecasts = np.sort(structure.forecasts, axis=1) if anonymous else structure.forecasts
    keys = ordered_keys(np.column_stack([forecasts, structure.probabilities, structure.posteriors]))
    return int((keys * (keys >> np.uint64(7))).sum()) + structure.unordered


def _merged(structures: Sequence[Structure], weights: Sequence[float], keys: Sequence[int]) -> Mixture:
    kept: dict[int, Structure] = {}
    totals: dict[int, float] = {}
    for structure, weight, key in zip(structures, weights, keys, strict=True):
        kept.setdefault(key, structure)
        totals[key] = min(totals.get(key, 0.0) + weight, 1.0)
    return Mixture(list(kept.values()), list(totals.values()))
