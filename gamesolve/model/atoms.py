"""Many information structures at once, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gamesolve.arrays import Bools, Floats, Ints
from gamesolve.model.loss import weighted


@dataclass(frozen=True, eq=False)
class Atoms:
    """A batch of structures, each a few atoms. An atom is one thing that the experts may jointly observe.

    `forecasts` has shape (structures, atoms, experts). `probabilities` and `posteriors` have shape
    (structures, atoms): the chance of each atom, and of the event given the atom. Atoms of probability 0 are padding.
    In a structure marked `unordered`, each atom stands for all the orders of its forecasts, equally likely.
    `settings`, of shape (structures, parameters), records what a parametric family made each structure from.
    """

    forecasts: Floats
    probabilities: Floats
    posteriors: Floats
    unordered: Bools | bool = False
    settings: Floats | None = None

    @property
    def unordered_flags(self) -> Bools:
        return np.full(len(self), self.unordered)

    def __len__(self) -> int:
        return len(self.probabilities)

    def __getitem__(self, chosen: Ints | Bools | slice) -> "Atoms":
        arrays = self.forecasts[chosen], self.probabilities[chosen], self.posteriors[chosen]
        return Atoms(*arrays, self.unordered_flags[chosen], None if self.settings is None else self.settings[chosen])

    @property
    def priors(self) -> Floats:
        return self.average(self.posteriors)

    @property
    def features(self) -> Floats:
        """A few probabilities for each structure that ignore the order of the experts and atoms that hardly occur."""
        low, high = self.forecasts.min(axis=-1), self.forecasts.max(axis=-1)
        truth, moments = self.posteriors, []
        for own in (low, high):
            moments += [self.average(own), self.average(np.sqrt(own)), self.average(np.sqrt(1 - own))]
        return np.column_stack([self.priors, 4 * self.average(truth * (1 - truth)), *moments])

    def average(self, values: Floats) -> Floats:
        """Each structure's expectation of a value given for every atom."""
        means: Floats = np.einsum("sa->s", weighted(self.probabilities, values))
        return means

    def mirrored(self) -> "Atoms":
        """The same structures with the event and its complement exchanged."""
        return Atoms(1 - self.forecasts, self.probabilities, 1 - self.posteriors, self.unordered)

    def reordered(self, order: Sequence[int]) -> "Atoms":
        """The same structures with the experts in another order."""
        return replace(self, forecasts=self.forecasts[..., list(order)])

    @staticmethod
    def none(experts: int) -> "Atoms":
        return Atoms(np.empty((0, 1, experts)), np.empty((0, 1)), np.empty((0, 1)))

    @staticmethod
    def join(batches: Sequence["Atoms"]) -> "Atoms":
        width = max(batch.probabilities.shape[1] for batch in batches)
        padded = [batch._padded(width) for batch in batches]
        given = [np.empty((len(batch), 0)) if batch.settings is None else batch.settings for batch in batches]
        parameters = max(own.shape[1] for own in given)
        return Atoms(
            np.concatenate([batch.forecasts for batch in padded]),
            np.concatenate([batch.probabilities for batch in padded]),
            np.concatenate([batch.posteriors for batch in padded]),
            np.concatenate([batch.unordered_flags for batch in batches]),
            np.concatenate([np.hstack([own, np.zeros((len(own), parameters - own.shape[1]))]) for own in given]),
        )

    def _padded(self, width: int) -> "Atoms":
        own = self.probabilities.shape[1]
        if own == width:
            return self
        source = np.minimum(np.arange(width), own - 1)
        real = np.arange(width) < own
        return Atoms(self.forecasts[:, source], self.probabilities[:, source] * real, self.posteriors[:, source])


def posterior(happens: Floats, total: Floats) -> Floats:
    """happens / total, and 0 where the total is 0."""
    return happens / np.maximum(total, 1e-300)
