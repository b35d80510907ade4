"""The lower bound that a mixture gives, recomputed from its weights."""

from dataclasses import dataclass

import numpy as np

from gamesolve.arrays import Floats
from gamesolve.model.atoms import Atoms, posterior
from gamesolve.model.loss import Loss
from gamesolve.solver.arena import Rows
from gamesolve.solver.shaping import Inequalities

# The pull towards the start leaves a dust of small weights. Each of these shares of the largest is tried as a cut-off.
_CUT_OFFS = (0.3, 3e-2, 3e-3, 3e-4, 3e-5, 3e-6, 3e-7, 3e-8, 0.0)


@dataclass(frozen=True, eq=False)
class Threat:
    """A mixture, and the regret that it forces on every scheme."""

    bound: float
    atoms: Atoms
    weights: Floats

    def beats(self, other: "Threat | None", slack: float) -> bool:
        """A gain within `slack` is not worth a mixture that is harder to read."""
        if other is None:
            return True
        simpler = np.count_nonzero(self.atoms.probabilities) <= np.count_nonzero(other.atoms.probabilities)
        return self.bound > other.bound + (0 if simpler else slack)

    def unfolded(self) -> "Threat":
        """The even mixture of these structures and their mirror images."""
        return Threat(self.bound, Atoms.join([self.atoms, self.atoms.mirrored()]), np.tile(self.weights / 2, 2))


def bounds_alone(loss: Loss, rows: Rows) -> Floats:
    """The regret that each structure forces on its own."""
    total = (rows.fails + rows.happens).tocoo()
    losses = total.data * loss.entropy(posterior(rows.happens[total.coords], total.data))
    bounds: Floats = np.bincount(total.coords[0], losses, len(rows)) - rows.rival
    return bounds


def plain_threat(loss: Loss, rows: Rows, weights: Floats, *, slack: float) -> Threat:
    """`best_threat` against schemes of any shape."""
    return best_threat(
        loss, rows, weights, Inequalities.none(rows.fails.shape[1]), np.empty(0), np.empty(0), slack=slack
    )


def best_threat(
    loss: Loss, rows: Rows, weights: Floats, shape: Inequalities, prices: Floats, extras: Floats, *, slack: float
) -> Threat:
    """The smallest part of a mixture whose bound is within `slack` of the best part's."""
    support = np.flatnonzero(weights > 0)
    rows, weights = rows[support], weights[support]
    cut_offs = np.array(_CUT_OFFS)[:, None] * weights.max()
    parts = np.where(weights > cut_offs, weights, 0.0)
    totals = parts.sum(axis=1, keepdims=True)
    parts /= totals
    cells = np.union1d(rows.fails.indices, shape.on_values[prices > 0].indices)
    fails, happens = parts @ rows.fails[:, cells], parts @ rows.happens[:, cells]
    bounds = np.einsum("pc,pc->p", fails + happens, loss.entropy(posterior(happens, fails + happens)))
    if prices.any():
        # Weak duality: a scheme of this shape gains nothing from paying these prices for breaking it.
        fees = np.where(prices > cut_offs * loss.scale, prices, 0.0) / totals
        least = _least_with_fee(loss, fails, happens, fees @ shape.on_values[:, cells]).sum(axis=1)
        bounds = np.maximum(bounds, least + fees @ (shape.on_extras @ extras - shape.limits))
    bounds -= parts @ rows.rival
    chosen = int(np.argmax(bounds >= bounds.max() - slack))
    kept = np.flatnonzero(parts[chosen])
    return Threat(float(bounds[chosen]), rows.atoms[kept], parts[chosen, kept])


def _least_with_fee(loss: Loss, fails: Floats, happens: Floats, fee: Floats) -> Floats:
    """The least over f of a cell's loss + fee·f, which is convex, by golden section."""

    def cost(value: Floats) -> Floats:
        if_fails, if_happens = loss.finite_penalties(value)
        return fails * if_fails + happens * if_happens + fee * value

    ratio = (5**0.5 - 1) / 2
    # Each step keeps one inner point. The interval runs from `near` to `far`, in either direction.
    near, far = np.zeros_like(fee), np.ones_like(fee)
    inner = near + ratio * (far - near)
    least = cost(inner)
    for _ in range(38):
        other = far + ratio * (near - far)
        better = (there := cost(other)) < least
        near, far = np.where(better, near, far), np.where(better, inner, other)
        inner, least = np.where(better, other, inner), np.minimum(least, there)
    return np.minimum(least, np.minimum(cost(0 * fee), cost(0 * fee + 1)))
