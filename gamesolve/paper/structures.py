"""The paper's structures and mixtures of two experts."""

from math import sqrt

import numpy as np

from gamesolve.arrays import as_number, as_probabilities
from gamesolve.errors import InputError
from gamesolve.families.blackwell import Blackwell
from gamesolve.families.independent import Independent
from gamesolve.families.parametric import Parametric
from gamesolve.model.mixture import Mixture
from gamesolve.model.structure import Structure

VALUE = (5 * sqrt(5) - 11) / 8
"""The regret of Theorem 1."""
HARDEST = (3 - sqrt(5)) / 4
"""The x at which the mixtures of Theorems 1 and 2 force that regret."""

Pair = tuple[float, float]


def parity() -> Structure:
    """Proposition 1: each signal is a fair coin, and the event happens if the two differ."""
    return Structure(np.array([[[1, 0], [0, 1]], [[0, 1], [1, 0]]]) / 4)


def tilted_parity(delta: float) -> Mixture:
    """Proposition 3: P₁(δ) and P₂(δ). Both give the same forecasts, which mean opposite outcomes in the two."""
    delta = as_number(delta, "delta", 1e-9, 1 - 1e-9)
    first = np.array([[[1, 0], [0, 1]], [[0, 1 + delta], [1 - delta, 0]]])
    second = np.array([[[1 + delta, 0], [0, 1 - delta]], [[0, 1 - delta**2], [1 - delta**2, 0]]])
    return Mixture([Structure(first / 4), Structure(second / (4 - 2 * delta**2))], [0.5, 0.5])


def split(x: float, y: float, z: float) -> Structure:
    """M(x, y, z) of Figure 3: expert 1 knows only the prior y, and expert 2 says x or z."""
    return independent(y, (y, y), (x, z))


def independent(prior: float, first: Pair, second: Pair) -> Structure:
    """Conditionally independent experts, each with a low and a high forecast (equation 4)."""
    return _member(Independent(), [prior, *first, *second], "each pair of forecasts must lie around the prior")


def martingale(x: float, y: float, alpha: float) -> Structure:
    """M(x, y, α) of Figure 5: expert 1 says x with probability α, or else y. Expert 2 then says 0 or y, or x or 1."""
    alpha = as_number(alpha, "alpha", 0, 1)
    prior = min(max(alpha * x + (1 - alpha) * y, x), y)
    return _member(Blackwell(), [prior, x, y, 0, y, x, 1], "x must not exceed y")


def against_mean() -> Structure:
    """Section 4.1: expert 1 knows nothing, and expert 2 knows the outcome."""
    return split(0, 0.5, 1)


def against_most_extreme() -> Structure:
    """Figure 1: the less informed expert is sometimes the more extreme."""
    return _member(Blackwell(), [0.5, 0.2, 0.8, 0, 0.7, 0.3, 1])


def blackwell_mixture(x: float = HARDEST) -> Mixture:
    """Theorem 1 and Figure 2: M(x, 1 − x, 1/2), with a coin to decide which expert knows more."""
    x = as_number(x, "x", 0, 0.5)
    return Mixture([martingale(x, 1 - x, 0.5)], [1]).symmetrised()


def independent_mixture(x: float = HARDEST) -> Mixture:
    """Theorem 2 and Figure 4: the prior is x or 1 − x, and each expert is either certain or says 1/2."""
    x = as_number(x, "x", 0, 0.5)
    return Mixture([independent(x, (0, 0.5), (0, 0.5)), independent(1 - x, (0.5, 1), (0.5, 1))], [0.5, 0.5])


def uninformed_mixture(x: float = HARDEST) -> Mixture:
    """Theorem 1's two maximisers, in both orders. One expert knows nothing, so they are ordered and independent."""
    x = as_number(x, "x", 0, 0.5)
    return Mixture([split(0, x, 1 - x), split(x, 1 - x, 1)], [0.5, 0.5]).symmetrised()


def figures() -> dict[str, Structure]:
    """The trees of Figures 1 to 5, by title."""
    low, high = independent_mixture().structures
    return {
        "Figure 1: against the most extreme forecast": against_most_extreme(),
        "Figure 2: Theorem 1's martingale": blackwell_mixture().structures[0],
        "Figure 3: M(x, y, z) = M(0.1, 0.4, 0.9)": split(0.1, 0.4, 0.9),
        "Figure 4: Theorem 2's low prior": low,
        "Figure 4: Theorem 2's high prior": high,
        "Figure 5: M(x, y, α) = M(0.3, 0.8, 0.4)": martingale(0.3, 0.8, 0.4),
    }


def _member(family: Parametric, settings: list[float], rule: str = "") -> Structure:
    row = as_probabilities(settings, "priors and forecasts")[None]
    if (family.repair(row) != row).any():
        raise InputError(rule)
    return Structure.each(family.build(row))[0]
