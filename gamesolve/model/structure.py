"""One information structure: a joint distribution of the outcome and the experts' signals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from gamesolve.arrays import Floats, as_floats, as_probabilities, frozen
from gamesolve.errors import InputError
from gamesolve.model.atoms import Atoms, posterior
from gamesolve.model.cells import group, ordered_keys, point_keys
from gamesolve.model.display import html_table, text_table

MAX_JOINT_ENTRIES = 1 << 22


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Structure:
    """What the experts may observe, and how it relates to the outcome.

    `joint[outcome, signal 1, ..., signal n]` is a probability distribution, with outcome 1 for the event. Each expert
    reports their posterior, unless `reports[i][s]` says what expert i reports on signal s.

    The atoms are the combinations of signals that can occur: `forecasts` has shape (atoms, experts), and
    `probabilities` and `posteriors` have shape (atoms,). If the structure is `unordered`, its experts are alike and
    each atom stands for all the orders of its forecasts.
    """

    forecasts: Floats
    probabilities: Floats
    posteriors: Floats
    unordered: bool
    given_joint: Floats | None = None

    def __init__(self, joint: ArrayLike, reports: Sequence[ArrayLike] | None = None) -> None:
        table = _checked_joint(joint)
        total = table[0] + table[1]
        signals = np.nonzero(total)
        said = _own_posteriors(table) if reports is None else _checked_reports(reports, total.shape)
        forecasts = np.column_stack([own[signal] for own, signal in zip(said, signals, strict=True)])
        self._fill(forecasts, total[signals], table[1][signals] / total[signals], unordered=False)
        self.__dict__["given_joint"] = frozen(table)

    @classmethod
    def from_atoms(
        cls, forecasts: Floats, probabilities: Floats, posteriors: Floats, *, unordered: bool = False
    ) -> "Structure":
        """A structure from its atoms. Impossible atoms are dropped, and equal ones merged."""
        possible = probabilities > 0
        forecasts, probabilities, posteriors = forecasts[possible], probabilities[possible], posteriors[possible]
        if unordered:
            forecasts = np.sort(forecasts, axis=1)
        first, member = group(ordered_keys(np.column_stack([forecasts, posteriors])))
        order = np.lexsort((posteriors[first], *forecasts[first].T[::-1]))
        merged = np.bincount(member, probabilities).astype(np.float64)
        structure = cls.__new__(cls)
        structure._fill(forecasts[first][order], merged[order], posteriors[first][order], unordered=unordered)
        return structure

    @classmethod
    def each(cls, atoms: Atoms) -> list["Structure"]:
        """The structures of a batch."""
        parts = zip(atoms.forecasts, atoms.probabilities, atoms.posteriors, atoms.unordered_flags, strict=True)
        return [cls.from_atoms(x, p, g, unordered=bool(unordered)) for x, p, g, unordered in parts]

    def _fill(self, forecasts: Floats, probabilities: Floats, posteriors: Floats, *, unordered: bool) -> None:
        self.__dict__.update(forecasts=frozen(forecasts), probabilities=frozen(probabilities))
        self.__dict__.update(posteriors=frozen(posteriors), unordered=unordered)

    @property
    def experts(self) -> int:
        return int(self.forecasts.shape[1])

    @property
    def prior(self) -> float:
        return float(self.probabilities @ self.posteriors)

    @property
    def atoms(self) -> Atoms:
        """This structure as a batch of one."""
        return Atoms(self.forecasts[None], self.probabilities[None], self.posteriors[None], self.unordered)

    def marginal(self, expert: int) -> tuple[Floats, Floats]:
        """The forecasts that one expert makes, in increasing order, and their probabilities. Experts count from 0."""
        own = self.forecasts if self.unordered else self.forecasts[:, [expert]]
        first, member = group(point_keys(own).ravel())
        values = own.ravel()[first]
        chances = np.bincount(member, np.repeat(self.probabilities, own.shape[1])) / own.shape[1]
        return np.sort(values), chances[np.argsort(values)]

    def ordered(self) -> "Structure":
        """The same structure with every order of the forecasts listed as an atom of its own."""
        if not self.unordered:
            return self
        values, _ = self.marginal(0)
        _check_size((len(values),) * self.experts)
        forecasts = values[np.indices((len(values),) * self.experts).reshape(self.experts, -1).T]
        first, member = group(ordered_keys(np.vstack([self.forecasts, np.sort(forecasts, axis=1)])))
        source = first[member[len(self.forecasts) :]]
        forecasts, source = forecasts[source < len(self.forecasts)], source[source < len(self.forecasts)]
        shared = self.probabilities[source] / np.bincount(source)[source]
        return Structure.from_atoms(forecasts, shared, self.posteriors[source])

    @cached_property
    def joint(self) -> Floats:
        """P(outcome, signal 1, ..., signal n), of shape (2, s1, ..., sn)."""
        if self.given_joint is not None:
            return self.given_joint
        listed = self.ordered()
        signals = []
        for own in listed.forecasts.T:
            first, member = group(point_keys(own))
            signals.append(np.argsort(np.argsort(own[first]))[member])
        # Atoms with equal forecasts are told apart by a secret, held by two experts in shares that say nothing alone.
        first, member = group(ordered_keys(listed.forecasts))
        secret = np.arange(len(member)) - first[member]
        secrets = int(secret.max()) + 1
        shape = [(int(own.max()) + 1) * (secrets if expert < 2 else 1) for expert, own in enumerate(signals)]
        _check_size(shape)
        table = np.zeros((2, *shape))
        for key in range(secrets):
            shares = (np.full(len(secret), key), (key + secret) % secrets)
            place = [own * secrets + share for own, share in zip(signals, shares, strict=False)] + signals[2:]
            for outcome, chance in enumerate((1 - listed.posteriors, listed.posteriors)):
                np.add.at(table[outcome], tuple(place), listed.probabilities * chance / secrets)
        return frozen(table)

    def describe(self) -> dict[str, str]:
        """The prior, and each expert's forecasts with their probabilities in brackets."""
        row = {"prior": f"{self.prior:.4g}"}
        for expert in range(1 if self.unordered else self.experts):
            parts = [f"{value:.4g} ({chance:.1%})" for value, chance in zip(*self.marginal(expert), strict=True)]
            shown = parts if len(parts) <= 6 else [*parts[:5], f"and {len(parts) - 5} more"]
            row[f"each of {self.experts} experts" if self.unordered else f"expert {expert + 1}"] = ", ".join(shown)
        return row

    def __repr__(self) -> str:
        return f"Structure({'; '.join(f'{name}: {text}' for name, text in self.describe().items())})"

    def __str__(self) -> str:
        return text_table([self.describe()])

    def _repr_html_(self) -> str:
        return html_table([self.describe()])


def _checked_joint(joint: ArrayLike) -> Floats:
    table = as_floats(joint, "joint")
    if table.ndim < 2 or table.shape[0] != 2:
        raise InputError(f"joint must have shape (2, signals of expert 1, ...), outcome first, not {table.shape}")
    _check_size(table.shape[1:])
    total = as_probabilities(table, "the entries of joint").sum()
    if abs(total - 1) > 1e-8:
        raise InputError(f"joint is no distribution: its entries must sum to 1, not {total:.10g}")
    normalised: Floats = table / total
    return normalised


def _check_size(signals: Sequence[int]) -> None:
    if 2 * prod(signals) > MAX_JOINT_ENTRIES:
        raise InputError(f"the joint table of these {len(signals)} experts passes the limit of 2^22 entries")


def _own_posteriors(table: Floats) -> list[Floats]:
    axes = range(1, table.ndim)
    marginals = [table.sum(axis=tuple(other for other in axes if other != axis)) for axis in axes]
    return [posterior(marginal[1], marginal.sum(axis=0)) for marginal in marginals]


def _checked_reports(reports: Sequence[ArrayLike], signals: tuple[int, ...]) -> list[Floats]:
    said = [as_probabilities(own, "reports") for own in reports]
    if [own.shape for own in said] != [(count,) for count in signals]:
        raise InputError(f"reports must give each expert one forecast for each signal; the joint has {signals} signals")
    return said
