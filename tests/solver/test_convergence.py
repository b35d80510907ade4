"""The bounds close on the known value, and both strategies are what they claim to be."""

from collections import defaultdict

import brute
import numpy as np
import pytest

import gamesolve as gs

V = (5 * 5**0.5 - 11) / 8


@pytest.fixture(scope="module")
def continuous():
    return gs.solve()


@pytest.mark.parametrize("family", [gs.Blackwell(), gs.Independent()], ids=repr)
def test_nested_grids_close_on_the_value(family):
    solutions = [gs.solve(family, grid=steps, tol=1e-9) for steps in (3, 6, 24, 48, 192)]
    lowers, uppers = np.array([(own.lower, own.upper) for own in solutions]).T
    assert np.diff(lowers).min() > -1e-9
    assert V - 5e-6 < lowers[-1] <= V <= uppers.min()
    assert uppers[-1] < min(V + 2e-5, uppers[0])


def test_the_blackwell_mixture_is_the_papers():
    adversary = gs.solve(gs.Blackwell()).adversary
    x = (3 - 5**0.5) / 4
    for structure in adversary.structures:
        said = np.unique(np.minimum(structure.forecasts, 1 - structure.forecasts).round(3))
        assert said == pytest.approx([0, x], abs=1e-3)
    assert len(adversary) == 4


def test_the_continuous_game(continuous):
    assert continuous.converged
    assert V - 1e-7 < continuous.lower <= V + 1e-15
    assert V <= continuous.upper <= continuous.lower + 1e-5
    assert continuous.grid_upper <= continuous.upper + 1e-9
    # An exact response on a fine grid checks the search.
    fine = np.sin(np.linspace(0, np.pi / 2, 301)) ** 2
    assert gs.worst_case(continuous.scheme, grid=fine).regret <= continuous.upper + 1e-9
    assert continuous.history[-1] == pytest.approx((continuous.lower, continuous.upper))


@pytest.mark.parametrize(
    ("game", "tol", "known"),
    [
        (gs.Independent(), 1e-7, (V, V)),
        (gs.UnknownStates(), 2e-5, (0.0233788045, 0.023423)),
        (gs.Game(loss="log"), 2e-5, (0.0486797, 0.04904)),
        (gs.Independent(3), 4e-5, (0.044444, 0.044493)),
        (gs.Game(gs.General(), benchmark="best-expert"), 1e-5, (0.031207, 0.25)),
    ],
    ids=repr,
)
def test_open_games(game, tol, known):
    solution = gs.solve(game, tol=tol)
    assert solution.converged
    assert solution.lower <= known[1] + 1e-15
    assert known[0] <= solution.upper <= solution.lower + tol
    assert gs.worst_case(solution.scheme, game, seed=7).regret <= solution.lower + 1.1 * tol


@pytest.mark.parametrize(
    "game",
    [gs.Game(), gs.Game(gs.Blackwell(3), "log"), gs.Game(gs.IID(4)), gs.Game(gs.General(), benchmark="best-expert")],
)
def test_the_lower_bound_follows_from_the_joints_and_binds_named_schemes(game):
    solution = gs.solve(game, grid=9)
    pooled, rival = defaultdict(float), 0
    for structure, weight in zip(solution.adversary.structures, solution.adversary.weights, strict=True):
        cells, own = brute.tabulate(structure.joint, game.loss.name, game.benchmark.name)
        rival += weight * own
        for cell, mass in cells.items():
            pooled[tuple(np.round(cell, 7))] += weight * mass
    best = sum(mass.sum() * brute.ENTROPIES[game.loss.name](mass[1] / mass.sum()) for mass in pooled.values())
    assert best - rival == pytest.approx(solution.lower, abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_no_scheme_beats_the_lower_bound(continuous, seed):
    a, b = np.random.default_rng(seed).uniform(0.4, 0.7, 2)

    def scheme(x1, x2):
        return a * gs.schemes.log_odds(b)(x1, x2) + (1 - a) * gs.schemes.precision(x1, x2)

    assert gs.regret(scheme, continuous.adversary) >= continuous.lower - 1e-12
    assert gs.worst_case(scheme).regret >= continuous.lower - 1e-12


def test_the_scheme_is_anonymous_smooth_and_mild(continuous):
    x, y = np.meshgrid(*[np.linspace(0.02, 0.98, 97)] * 2)
    for scheme in (continuous.scheme, gs.solve(grid=50).scheme):
        values = scheme(x, y)
        assert values == pytest.approx(values.T, abs=1e-12)
        assert values == pytest.approx(1 - values[::-1, ::-1], abs=1e-9)
        assert np.abs(np.diff(values, 2)).max() < 0.02
        assert np.abs(np.diag(values) - x[0]).max() < 0.05
        assert scheme([0, 0, 1], [0, 1, 1]).tolist() == [0, 0.5, 1]


def test_the_reference_and_the_tolerance_move_the_scheme(continuous):
    x, y = np.random.default_rng(0).random((2, 2000))

    def distance(scheme, reference):
        return np.mean((scheme(x, y) - reference(x, y)) ** 2)

    bold = gs.schemes.adaptive_log_odds
    assert distance(gs.solve(reference=bold).scheme, bold) < distance(continuous.scheme, bold) / 10
    for options in ({}, {"grid": 20}):
        loose = gs.solve(tol=5e-3, **options)
        assert loose.converged
        assert distance(loose.scheme, gs.schemes.mean) < 0.7 * distance(continuous.scheme, gs.schemes.mean)


def test_compare(continuous):
    comparison = continuous.compare()
    assert (comparison.solved_regret, comparison.name) == (continuous.upper, "precision")
    assert comparison.other_regret == pytest.approx(0.0233548, abs=1e-7)
    apart = abs(continuous.scheme(*comparison.where) - gs.schemes.precision(*comparison.where))
    assert 0 < comparison.mean_difference < comparison.largest_difference == pytest.approx(apart)


def test_the_band_matches_brute_force():
    solution = gs.solve(grid=5, tol=1e-9)
    band, joints = solution.band(1e-3), list(brute.independent(5))
    assert band.contains(solution.scheme)
    assert not band.contains(gs.schemes.mean)
    for cell in ((0.2, 0.4), (0.4, 0.4), (0.2, 0.8)):
        row = np.flatnonzero(np.isclose(band.forecasts, cell).all(axis=1))[0]
        for end in (band.low[row], band.high[row]):
            held = brute.value(joints, shape=lambda f, index, cell=cell, end=end: [f[index[cell]] == end])
            assert held == pytest.approx(band.level, abs=3e-5)


def test_precision_is_among_the_optima_of_blackwell_only(continuous):
    assert gs.solve(gs.Blackwell()).band(1e-5).contains(gs.schemes.precision)
    assert not continuous.band(1e-5).contains(gs.schemes.precision)


@pytest.mark.parametrize(
    ("game", "most_rounds"),
    [
        (gs.Game(gs.Independent(prior=(0, 0.13)), "log"), 80),
        (gs.Game(gs.Independent(prior=(0, 0.13)), benchmark="best-expert"), 100),
        (gs.Game(gs.Blackwell(prior=(0.01, 0.05)), "log"), 80),
        (gs.Game(gs.General(prior=(0.05, 0.2)), benchmark="best-expert"), 6),
    ],
    ids=repr,
)
def test_games_where_a_whole_region_of_cells_moves_take_few_rounds(game, most_rounds):
    solution = gs.solve(game, grid=100)
    assert solution.converged
    assert len(solution.history) <= most_rounds
    assert gs.worst_case(solution.scheme, game, grid=100).regret <= solution.lower + 1.01e-7


@pytest.mark.parametrize("loss", ["brier", "log", "spherical"])
def test_a_known_prior_gives_bayes_rule(loss):
    solution = gs.solve(gs.Game(gs.Independent(prior=0.1), loss), grid=100)
    assert solution.converged
    assert len(solution.history) <= 12
    first, second = np.random.default_rng(0).uniform(0.02, 0.98, (2, 200))
    odds = first * second / ((1 - first) * (1 - second)) * 9
    assert solution.scheme(first, second) == pytest.approx(odds / (1 + odds), abs=1e-3)
