"""Two baselines for two independent experts under the Brier loss. They share no code with the package."""

import cvxpy as cp
import numpy as np
from scipy import sparse


def every_structure(steps, prior_steps):
    """Sparse matrices of structures by anonymous cells, holding p and p·g, and each structure's sum of p·g²."""
    points = np.arange(steps + 1) / steps
    cell = np.zeros((steps + 1, steps + 1), dtype=np.int32)
    cell[np.triu_indices(steps + 1)] = np.arange((steps + 1) * (steps + 2) // 2)
    cell = np.maximum(cell, cell.T)
    cells, chances, truths = [], [], []
    for prior in np.arange(1, prior_steps) / prior_steps:
        pairs = [(a, b) for a in np.flatnonzero(points < prior) for b in np.flatnonzero(points > prior)]
        splits = np.array(pairs + [(k, k) for k in np.flatnonzero(points == prior)])
        low, high = points[splits].T
        of_high = (prior - low) / np.maximum(high - low, 1e-300)
        marginals = np.column_stack([1 - of_high, of_high])
        first, second = np.triu_indices(len(splits))
        i, j = splits[first][:, :, None], splits[second][:, None, :]
        both = marginals[first][:, :, None] * marginals[second][:, None, :]
        happens, fails = points[i] * points[j] / prior, (1 - points[i]) * (1 - points[j]) / (1 - prior)
        cells.append(cell[i, j].ravel())
        chances.append((both * (happens + fails)).ravel())
        truths.append((happens / np.maximum(happens + fails, 1e-300)).ravel())
    cells, p, g = np.concatenate(cells), np.concatenate(chances), np.concatenate(truths)
    layout = np.arange(len(cells)) // 4, cells
    return sparse.csr_array((p, layout)), sparse.csr_array((p * g, layout)), (p * g * g).reshape(-1, 4).sum(axis=1)


def full_lp(steps=20, tangents=101):
    """A: one linear program with a row for every structure. Returns its value."""
    mass, moment, constant = every_structure(steps, steps)
    f, square, value = cp.Variable(mass.shape[1]), cp.Variable(mass.shape[1]), cp.Variable()
    touch = np.linspace(0, 1, tangents)[:, None]
    each = sparse.eye_array(mass.shape[1])
    cuts = sparse.kron(np.ones_like(touch), each) @ square >= sparse.kron(2 * touch, each) @ f - (touch**2).repeat(
        f.size
    )
    problem = cp.Problem(cp.Minimize(value), [mass @ square - 2 * moment @ f + constant <= value, cuts])
    return problem.solve(solver=cp.HIGHS)


def multiplicative_weights(steps=20, prior_steps=400, gap=1e-4, rate=40.0):
    """B: the adversary's weights grow with regret, and the aggregator replies. Returns both bounds.

    The rate is the fastest of 10, 30, 40, 50, 65 and 100: the higher ones oscillate.
    """
    mass, moment, constant = every_structure(steps, prior_steps)
    both = sparse.hstack([mass, moment], format="csr")
    cells = mass.shape[1]
    total_regret, total_scheme = np.zeros(len(constant)), np.zeros(cells)
    lower, upper, rounds = 0.0, 1.0, 0
    while upper - lower > gap:
        rounds += 1
        weights = np.exp(rate * (total_regret - total_regret.max()))
        weights /= weights.sum()
        sums = weights @ both
        f = sums[cells:] / np.maximum(sums[:cells], 1e-300)
        regrets = both @ np.concatenate([f * f, -2 * f]) + constant
        total_regret += regrets
        total_scheme += f
        lower, upper = max(lower, weights @ regrets), min(upper, regrets.max())
        if rounds % 10 == 0:
            mean = total_scheme / rounds
            upper = min(upper, (both @ np.concatenate([mean * mean, -2 * mean]) + constant).max())
    return lower, upper, rounds
