"""Grid games against published values and against brute force."""

from itertools import combinations_with_replacement

import brute
import cvxpy as cp
import numpy as np
import pytest
from scipy.special import entr

import gamesolve as gs

V = (5 * 5**0.5 - 11) / 8
KEY_PRIOR = (3 - 5**0.5) / 4


@pytest.mark.parametrize(
    ("game", "grid", "value", "digits"),
    [
        (gs.Blackwell(), 7, 0.021258503, 8),
        (gs.Blackwell(), 20, 0.0225, 8),
        (gs.Blackwell(), 100, 0.022541975, 8),
        (gs.Blackwell(), 400, 0.022541975, 8),
        (gs.Independent(), 7, 0.021439604, 8),
        (gs.Independent(), 10, 0.0225, 8),
        (gs.Independent(), 50, 0.022519263, 8),
        (gs.Independent(), 100, 0.022541975, 8),
        (gs.Independent(prior=(0.3, 0.7)), 10, 0.017142857, 8),
        (gs.Independent(prior=0.3), 10, 0, 8),
        (gs.Independent(prior=(0.37, 0.37)), 23, 0, 8),
        (gs.Independent(forecasts=(0.1, 0.9)), 10, 0.013393944, 8),
        (gs.Game(gs.Blackwell(), loss="log"), 20, 0.0483308, 6),
        (gs.Game(loss="log"), 10, 0.0481862, 6),
        (gs.Independent(3), 8, 0.044444444, 8),
        (gs.IID(3), 20, 0.044444444, 8),
        (gs.IID(8), 12, 0.081400396, 8),
        (gs.UnknownStates(), 6, 0.022222222, 8),
        (gs.UnknownStates(), 12, 31 / 1326, 8),
        (gs.Game(gs.General(), benchmark="best-expert"), 4, 0.0265191, 6),
        (gs.Game(gs.General(), benchmark="best-expert"), 20, 0.0311745, 6),
        (gs.Game(gs.General(), benchmark="best-expert"), 100, 0.0312076, 6),
    ],
    ids=repr,
)
def test_reference_values(game, grid, value, digits):
    solution = gs.solve(game, grid=grid, tol=1e-9)
    assert solution.converged
    assert solution.lower == pytest.approx(value, abs=10**-digits)
    assert -1e-12 <= solution.grid_upper - solution.lower <= 1.001e-9


def test_finer_priors():
    assert gs.solve(grid=20, priors=400, tol=1e-9).lower == pytest.approx(0.022541975, abs=1e-8)


@pytest.mark.parametrize("steps", [100, 200])
def test_a_grid_with_the_key_prior_has_the_continuous_value(steps):
    points = np.append(np.arange(steps + 1) / steps, [KEY_PRIOR, 1 - KEY_PRIOR])
    assert gs.solve(grid=points, tol=1e-9).lower == pytest.approx(V, abs=1e-9)


def check(game, steps, joints, **options):
    joints, loss, benchmark = list(joints), game.loss.name, game.benchmark.name
    solution = gs.solve(game, grid=steps, tol=1e-8, shape=options.pop("ours", None))
    assert solution.converged
    assert solution.lower == pytest.approx(brute.value(joints, loss, benchmark, **options), abs=3e-7)
    worst = max(brute.regret(solution.scheme, joint, loss, benchmark) for joint in joints)
    assert solution.grid_upper == pytest.approx(worst, abs=1e-8)
    return solution


FAMILIES = [
    (gs.Independent(), 5, lambda: brute.independent(5)),
    (gs.Independent(prior=(0.1, 0.4)), 6, lambda: brute.independent(6, prior=(0.1, 0.4))),
    (gs.Independent(forecasts=(0.1, 1)), 6, lambda: brute.independent(6, forecasts=(0.1, 1))),
    (gs.Independent(3), 4, lambda: brute.independent(4, 3)),
    (gs.Independent(4), 3, lambda: brute.independent(3, 4)),
    (gs.Blackwell(), 7, lambda: brute.blackwell(7)),
    (gs.Blackwell(prior=(0.1, 0.2)), 6, lambda: brute.blackwell(6, prior=(0.1, 0.2))),
    (gs.Blackwell(3), 5, lambda: brute.blackwell(5, 3)),
    (gs.Blackwell(4), 3, lambda: brute.blackwell(3, 4)),
    (gs.IID(5), 7, lambda: brute.independent(7, 5, alike=True)),
    (gs.UnknownStates(), 5, lambda: brute.unknown_states(5)),
    (gs.Union(gs.IID(), gs.Blackwell()), 5, lambda: [*brute.independent(5, alike=True), *brute.blackwell(5)]),
]
RULES = [("brier", "omniscient"), ("log", "best-expert"), ("spherical", "bayesian")]


@pytest.mark.parametrize(("family", "steps", "joints"), FAMILIES, ids=[repr(row[0]) for row in FAMILIES])
@pytest.mark.parametrize(("loss", "benchmark"), RULES)
def test_each_family_matches_brute_force(family, steps, joints, loss, benchmark):
    check(gs.Game(family, loss, benchmark), steps, joints())


@pytest.mark.parametrize("loss", brute.ENTROPIES)
@pytest.mark.parametrize("benchmark", ["omniscient", "best-expert"])
@pytest.mark.parametrize("prior", [(0, 1), (0.05, 0.2)])
def test_general_matches_its_dual(loss, benchmark, prior):
    solution = gs.solve(gs.Game(gs.General(prior=prior), loss, benchmark), grid=7, tol=1e-8)
    assert solution.converged
    assert solution.lower == pytest.approx(brute.general_value(7, loss, benchmark, prior), abs=1e-6)


@pytest.mark.parametrize("benchmark", ["omniscient", "bayesian", "best-expert"])
@pytest.mark.parametrize("loss", brute.ENTROPIES)
def test_finite_matches_brute_force(loss, benchmark):
    rng = np.random.default_rng(3)
    base = rng.dirichlet(np.full(24, 5.0)).reshape(2, 2, 3, 2)
    # These changes keep every expert's own forecasts, so the structures share their cells.
    twist = np.einsum("i,j,k->ijk", [1, -1], [1, 0, -1], [1, 1]) * base.min()
    joints = [base + rng.uniform(-1, 1, (2, 1, 1, 1)) * twist for _ in range(5)]
    joints.append(np.array([np.eye(2), 1 - np.eye(2)])[..., None] / 4)
    solution = check(gs.Game(gs.Finite(joints), loss, benchmark), None, joints)
    assert solution.upper == pytest.approx(solution.grid_upper)


def test_a_loss_from_its_entropy_alone():
    game = gs.Game(loss=lambda p: entr(p) + entr(1 - p))
    assert gs.solve(game, grid=10).lower == pytest.approx(0.0481862, abs=1e-6)


def test_a_lopsided_loss_is_not_mirrored():
    loss = gs.Loss(lambda p: p - p**3, lambda p: 1 - 3 * p**2)
    solution = gs.solve(gs.Game(gs.Blackwell(), loss), grid=9)
    assert solution.converged
    assert gs.worst_case(solution.scheme, solution.game, grid=9).regret == pytest.approx(solution.grid_upper)


def rises(index):
    for a, b in index:
        for higher in (round(a + 1 / 6, 13), b), (a, round(b + 1 / 6, 13)):
            if close := [cell for cell in index if np.allclose(cell, sorted(higher))]:
                yield index[a, b], index[close[0]]


def total_stretch(f, lattice):
    return [cp.norm1(f - lattice.forecasts.mean(axis=1)) <= 0.5]


SHAPES = {
    "monotone": (gs.shapes.monotone, lambda f, index: [f[a] <= f[b] for a, b in rises(index)]),
    "between": ("between", lambda f, index: [f >= np.min(list(index), axis=1), f <= np.max(list(index), axis=1)]),
    "lipschitz": (gs.shapes.lipschitz(0.7), lambda f, index: [cp.abs(f[a] - f[b]) <= 0.7 / 6 for a, b in rises(index)]),
    "one cell": (lambda f, cells: f[cells.index(0.5, 0)] == 0.2, lambda f, index: [f[index[0, 0.5]] == 0.2]),
    "norm": (total_stretch, lambda f, index: [cp.norm1(f - np.mean(list(index), axis=1)) <= 0.5]),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("loss", ["brier", "log"])
@pytest.mark.parametrize("prior", [(0, 1), (0.1, 0.4)])
def test_shapes_match_brute_force(name, loss, prior):
    ours, theirs = SHAPES[name]
    cells = list(combinations_with_replacement(brute.grid_points(6), 2))
    joints = list(brute.independent(6, prior=prior))
    if prior == (0, 1):
        joints += [np.array([1.0, 0]).reshape(2, 1, 1), np.array([0, 1.0]).reshape(2, 1, 1)]
    check(gs.Game(gs.Independent(prior=prior), loss), 6, joints, ours=ours, shape=theirs, cells=cells)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("prior", [(0, 1), (0.1, 0.4)])
def test_general_with_a_shape_matches_its_dual(name, prior):
    ours, theirs = SHAPES[name]
    solution = gs.solve(gs.Game(gs.General(prior=prior), benchmark="best-expert"), grid=6, shape=ours)
    assert solution.converged
    assert solution.lower == pytest.approx(brute.general_value(6, "brier", "best-expert", prior, theirs), abs=1e-6)


def test_a_shape_with_a_lopsided_range_of_forecasts():
    game = gs.Game(gs.Blackwell(forecasts=(0.02, 0.7)))
    coarse, fine = (gs.solve(game, grid=grid, shape="lipschitz=1.5") for grid in (16, 64))
    assert fine.converged
    assert fine.lower >= coarse.lower - 1e-7


def test_a_limit_on_the_slope_leaves_no_bumps():
    points = np.linspace(0, 1, 21)
    table = gs.solve(grid=20, shape="lipschitz=1").scheme(points[:, None], points)
    assert np.diff(table).min() > -0.02


def test_shapes_hold_between_the_cells():
    scheme = gs.solve(grid=37, shape=["monotone", "between", "lipschitz=1.5"], tol=1e-6).scheme
    x, y = np.random.default_rng(0).random((2, 5000)) * 0.99
    rise = scheme(x + 0.01, y) - scheme(x, y)
    assert -1e-9 <= rise.min() <= rise.max() <= 0.015 + 1e-9
    assert np.all(np.abs(scheme(x, y) - (x + y) / 2) <= np.abs(x - y) / 2 + 1e-9)


def test_more_signals_are_searched_and_say_so():
    two, three = (gs.solve(gs.IID(3, signals), grid=6) for signals in (2, 3))
    assert three.lower >= two.lower - 1e-7
    assert "search" in three.bounds(search=False)[1][2]
    assert "exact" in two.bounds(search=False)[1][2]


def test_the_value_rises_with_the_crowd():
    solutions = [gs.solve(gs.IID(experts), grid=10) for experts in (2, 10, 100)]
    assert all(solution.converged for solution in solutions)
    assert solutions[0].lower < solutions[1].lower < solutions[2].lower < 0.25


def test_structures_that_share_no_cell_cost_nothing():
    joints = np.random.default_rng(0).dirichlet(np.ones(18), 300).reshape(-1, 2, 3, 3)
    solution = gs.solve(gs.Game(gs.Finite(joints), "log"), tol=1e-8)
    assert solution.converged
    assert solution.upper < 1e-8
