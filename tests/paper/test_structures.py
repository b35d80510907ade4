from itertools import product

import numpy as np
import pytest

import gamesolve as gs
from gamesolve import paper


@pytest.mark.parametrize("make", [paper.blackwell_mixture, paper.independent_mixture, paper.uninformed_mixture])
@pytest.mark.parametrize("x", [0, 0.05, 0.3, 0.49, 0.5])
def test_mixtures_force_the_closed_form(make, x):
    assert make(x).lower_bound() == pytest.approx(x / (1 - x) * (0.5 - x) ** 2, abs=1e-14)


def test_named_structures_are_calibrated():
    for structure in [*paper.figures().values(), paper.against_mean(), *paper.uninformed_mixture().structures]:
        # Built from the joint table, each expert reports a posterior.
        again = gs.Structure(structure.joint)
        assert gs.regret(gs.schemes.precision, again) == pytest.approx(gs.regret(gs.schemes.precision, structure))


def test_a_mixture_binds_schemes_that_know_the_experts():
    assert gs.regret(lambda first, second: second, paper.blackwell_mixture()) >= paper.VALUE


def test_independent_experts_are_independent():
    joint = paper.independent(0.3, (0.1, 0.6), (0.2, 0.9)).joint
    assert [np.linalg.matrix_rank(given) for given in joint] == [1, 1]


@pytest.mark.parametrize(("rungs", "step", "experts"), [(3, 0.25, 4), (4, None, 7), (1, None, 2)])
def test_ladder_against_every_list_of_signals(rungs, step, experts):
    ladder = paper.Ladder(rungs, step)
    signals = np.array(list(product((0, 1), repeat=experts)))
    joints = [
        [table[outcome].sum() * (table[outcome] / table[outcome].sum())[signals].prod(axis=1) for outcome in (0, 1)]
        for table in ladder.tables
    ]
    listed = gs.Mixture([gs.Structure(np.reshape(own, (2,) * (experts + 1))) for own in joints], ladder.weights)
    assert ladder.lower_bound(experts) == pytest.approx(listed.lower_bound(), abs=1e-12)
    assert ladder.mixture(experts).lower_bound() == pytest.approx(listed.lower_bound(), abs=1e-12)
    assert ladder.regret(gs.schemes.mean, experts) == pytest.approx(gs.regret(gs.schemes.mean, listed))


def test_an_endless_crowd_gives_away_the_two_ends_alone():
    # I(1) without the event has weight 9/65 · 1/2, and I(3) with it 41/65 · 61/82.
    assert paper.Ladder(3, 0.25).lower_bound(10_000) == pytest.approx((1 - 9 / 130 - 61 / 130) / 4)


def test_best_ladder_is_the_best():
    for experts in (2, 30, 1000):
        forced = [paper.Ladder(k).lower_bound(experts) for k in range(1, 40)]
        assert paper.Ladder.best(experts).rungs == 1 + np.argmax(forced)


def test_no_scheme_beats_the_best_reply_in_a_large_crowd():
    ladder = paper.Ladder.best(2000)
    assert ladder.regret(gs.schemes.constant, 2000) == pytest.approx(0.25 - ladder.omniscient_loss(2000))
    assert ladder.regret(gs.schemes.average_prior, 2000) > ladder.lower_bound(2000)


def test_the_printed_slips_are_false():
    ladder = paper.Ladder(50)
    assert ladder.weights[-1] > 1.5 * ladder.weights[0]
    assert np.diff(ladder.weights * ladder.priors).min() > 1e-6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: paper.split(0.6, 0.5, 1), "around the prior"),
        (lambda: paper.martingale(0.8, 0.2, 0.5), "x must not exceed y"),
        (lambda: paper.blackwell_mixture(0.7), "x must be"),
        (lambda: paper.tilted_parity(0), "delta"),
        (lambda: paper.Ladder(0), "rungs"),
        (lambda: paper.Ladder(3).mixture(10_000), "listed mixture"),
        (lambda: paper.Ladder(3).regret(lambda *x: x[0], 10), "order of the experts"),
        (lambda: paper.best_reply(paper.blackwell_mixture(), 0.4, 0.4), "never occur"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(gs.InputError, match=message):
        call()
