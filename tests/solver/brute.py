"""Small games by listing every joint table and solving one convex program. Nothing here comes from the package."""

from collections import defaultdict
from functools import reduce
from itertools import combinations, product

import cvxpy as cp
import numpy as np
from scipy.special import entr

ENTROPIES = {
    "brier": lambda p: p * (1 - p),
    "log": lambda p: entr(p) + entr(1 - p),
    "spherical": lambda p: 1 - np.hypot(p, 1 - p),
}


def grid_points(steps, span=(0, 1)):
    return [k / steps for k in range(steps + 1) if span[0] <= k / steps <= span[1]]


def splits(points, mean):
    """Each way for one or two points to average to `mean`, as (points, probabilities)."""
    found = [(np.array([mean]), np.array([1.0]))] if mean in points else []
    for low, high in combinations(points, 2):
        if low < mean < high:
            found.append((np.array([low, high]), np.array([high - mean, mean - low]) / (high - low)))
    return found


def given_states(prior, chosen, low=0.0, high=1.0):
    of_high = (prior - low) / (high - low)
    if_high = of_high * reduce(np.multiply.outer, [p * (x - low) / (prior - low) for x, p in chosen])
    if_low = (1 - of_high) * reduce(np.multiply.outer, [p * (high - x) / (high - prior) for x, p in chosen])
    return np.array([(1 - low) * if_low + (1 - high) * if_high, low * if_low + high * if_high])


def independent(steps, experts=2, prior=(0, 1), forecasts=(0, 1), alike=False):
    for mean in grid_points(steps, prior):
        if 0 < mean < 1:
            options = splits(grid_points(steps, forecasts), mean)
            for chosen in [[own] * experts for own in options] if alike else product(options, repeat=experts):
                yield given_states(mean, chosen)


def unknown_states(steps):
    for low, mean, high in combinations(grid_points(steps), 3):
        for chosen in product(splits(grid_points(steps, (low, high)), mean), repeat=2):
            yield given_states(mean, chosen, low, high)


def blackwell(steps, experts=2, prior=(0, 1)):
    points = grid_points(steps)

    def trees(mean, depth):
        if not depth:
            return [[((), mean, 1.0)]]
        # With a free prior, a first split only mixes structures that are listed anyway.
        ways = splits(points, mean)[: 1 if depth == experts and prior == (0, 1) else None]
        return [
            [((k, *path), leaf, p[k] * chance) for k, own in enumerate(branches) for path, leaf, chance in own]
            for x, p in ways
            for branches in product(*(trees(value, depth - 1) for value in x.tolist()))
        ]

    for mean in grid_points(steps, prior):
        for tree in trees(mean, experts):
            joint = np.zeros((2, *(2**depth for depth in range(1, experts + 1))))
            for path, leaf, chance in tree:
                signals = [int("".join(map(str, path[:depth])), 2) for depth in range(1, experts + 1)]
                joint[(slice(None), *signals)] += chance * np.array([1 - leaf, leaf])
            yield joint


def penalties(loss, x):
    x = np.asarray(x, dtype=float)
    if loss == "brier":
        return x**2, (1 - x) ** 2
    if loss == "log":
        return -np.log(np.maximum(1 - x, 1e-300)), -np.log(np.maximum(x, 1e-300))
    return 1 - (1 - x) / np.hypot(x, 1 - x), 1 - x / np.hypot(x, 1 - x)


def tabulate(joint, loss="brier", benchmark="omniscient"):
    """The chances of (fails, happens) for each tuple of forecasts, and the benchmark's loss."""
    experts = joint.ndim - 1
    said = []
    for expert in range(experts):
        own = np.moveaxis(joint, expert + 1, 1).reshape(2, joint.shape[expert + 1], -1).sum(axis=2)
        said.append(own[1] / np.maximum(own.sum(axis=0), 1e-300))
    cells, omniscient = defaultdict(lambda: np.zeros(2)), 0.0
    for signals in zip(*np.nonzero(joint.sum(axis=0)), strict=True):
        mass = joint[(slice(None), *signals)]
        cells[tuple(round(float(own[s]), 13) for own, s in zip(said, signals, strict=True))] += mass
        omniscient += mass.sum() * ENTROPIES[loss](mass[1] / mass.sum())
    if benchmark == "bayesian":
        return cells, sum(mass.sum() * ENTROPIES[loss](mass[1] / mass.sum()) for mass in cells.values())
    if benchmark == "best-expert":
        return cells, min(sum(mass @ penalties(loss, x[i]) for x, mass in cells.items()) for i in range(experts))
    return cells, omniscient


def regret(scheme, joint, loss="brier", benchmark="omniscient"):
    cells, rival = tabulate(joint, loss, benchmark)
    values = scheme(*np.array(list(cells)).T)
    return float(np.sum(np.array(list(cells.values())).T * penalties(loss, values)) - rival)


def scheme_variables(loss, count):
    """A scheme's values, convex expressions for its two penalties, and the constraints that tie them."""
    f = cp.Variable(count)
    if loss == "brier":
        return f, cp.square(f), cp.square(1 - f), []
    if loss == "log":
        return f, -cp.log(1 - f), -cp.log(f), []
    other = cp.Variable(count)
    return None, 1 - other, 1 - f, [cp.square(f) + cp.square(other) <= 1]


def value(joints, loss="brier", benchmark="omniscient", shape=None, cells=()):
    """The least worst regret of anonymous schemes. `shape(f, index)` gives constraints, and `cells` extra cells."""
    tables = [tabulate(joint, loss, benchmark) for joint in joints]
    known = {tuple(sorted(cell)) for table, _ in tables for cell in table} | {tuple(np.round(c, 13)) for c in cells}
    index = {cell: k for k, cell in enumerate(sorted(known))}
    masses = np.zeros((2, len(tables), len(index)))
    for row, (table, _) in enumerate(tables):
        for cell, mass in table.items():
            masses[:, row, index[tuple(sorted(cell))]] += mass
    f, fails, happens, rules = scheme_variables(loss, len(index))
    worst = cp.Variable()
    rules.append(masses[0] @ fails + masses[1] @ happens - np.array([rival for _, rival in tables]) <= worst)
    return cp.Problem(cp.Minimize(worst), rules + (shape(f, index) if shape else [])).solve(solver=cp.CLARABEL)


def general_value(steps, loss, benchmark, prior=(0, 1), shape=None):
    """The value of the general game, with the adversary's linear program replaced by its dual."""
    points = np.array(grid_points(steps))
    first, second = np.indices((steps + 1,) * 2).reshape(2, -1)
    cell = np.minimum(first, second) * (steps + 1) + np.maximum(first, second)
    codes, cell = np.unique(cell, return_inverse=True)
    f, *losses, rules = scheme_variables(loss, len(codes))
    if shape:
        rules += shape(f, {tuple(points[list(divmod(code, steps + 1))].round(13)): k for k, code in enumerate(codes)})
    worst, prices, ends = cp.Variable(), cp.Variable((2, steps + 1)), cp.Variable(2, nonneg=True)
    for outcome in (0, 1):
        surprise = outcome - points
        possible = np.flatnonzero((np.abs(surprise[first]) < 1) & (np.abs(surprise[second]) < 1))
        i, j = first[possible], second[possible]
        rival = penalties(loss, points[i])[outcome] if benchmark == "best-expert" else 0
        fees = cp.multiply(prices[0][i], surprise[i]) + cp.multiply(prices[1][j], surprise[j])
        fees += ends[0] * (outcome - prior[0]) + ends[1] * (prior[1] - outcome)
        rules.append(losses[outcome][cell[possible]] - rival + fees <= worst)
    return cp.Problem(cp.Minimize(worst), rules).solve(solver=cp.CLARABEL)
