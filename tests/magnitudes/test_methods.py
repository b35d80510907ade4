import numpy as np
import pytest
from scipy import stats

from gamesolve import InputError, SolverError
from gamesolve.magnitudes import METHODS, Study, aggregate, compare, simulate
from gamesolve.magnitudes.scores import interval_scores, measures, medians

NAN = np.nan


@pytest.fixture(scope="module")
def small():
    return simulate(experts=5, items=4, known=3, seed=1).study


def changed(study, **changes):
    return Study(**{"answers": study.answers, "levels": study.levels, "truths": study.truths} | changes)


def test_a_simulation_gives_back_its_parameters():
    made = simulate(experts=15, items=60, levels=(0.05, 0.25, 0.5, 0.75, 0.95))
    result = aggregate(made.study)
    for name in ("bias", "expertise", "noise"):
        assert np.corrcoef(result.experts[name], made.experts[name])[0, 1] > 0.9
    assert np.abs(result.quantiles[0.5] - made.items["centre"] - made.experts["bias"].mean()).mean() < 0.1
    assert result.posterior.r_hat <= 1.01
    assert result.posterior.draws["noise"].shape == (4, 1000, 15)


def test_the_interval_is_the_predictive_of_a_random_expert(small):
    result = aggregate(small)
    draws, quantiles = result.posterior.draws, result.posterior.scale.forward(result.quantiles.to_numpy())
    for item, row in enumerate(quantiles):
        deviation = np.sqrt(draws["spread"][..., [item]] ** 2 / draws["expertise"] + draws["noise"] ** 2)
        masses = [stats.norm.cdf(x, draws["centre"][..., [item]] + draws["bias"], deviation).mean() for x in row]
        assert masses == pytest.approx(small.levels, abs=0.005)


def test_the_published_interval_is_the_papers(small):
    result = aggregate(small, method="published")
    centre, spread = (result.posterior.draws[name].mean(axis=(0, 1))[:, None] for name in ("centre", "spread"))
    logs = np.log(small.answers)
    standard = centre + stats.norm.ppf(small.levels) * spread
    expected = np.exp(logs.mean(axis=(0, 2))[:, None] + logs.std(axis=(0, 2))[:, None] * standard)
    assert result.quantiles.to_numpy() == pytest.approx(expected)
    assert result.posterior.draws["mean_bias"].std() > 0


def test_the_published_model_says_when_it_has_no_posterior():
    study = Study(np.arange(18).reshape(3, 6, 1) + np.array([-20, 0, 20]), truths=[9] * 6)
    with pytest.raises(SolverError, match="fits one expert exactly"):
        aggregate(study, method="published")
    assert list(compare(study, methods=["average", "published"]).skipped) == ["published"]


def test_a_seed_fixes_the_result_and_truths_are_ignored_by_default(small):
    quantiles = aggregate(small, seed=3).quantiles
    assert quantiles.equals(aggregate(small.without_truths(), seed=3).quantiles)
    other = aggregate(small, seed=4).quantiles
    assert not quantiles.equals(other)
    assert other.to_numpy() == pytest.approx(quantiles.to_numpy(), abs=0.1)


def test_a_used_truth_fixes_its_centre(small):
    posterior = aggregate(small, truths="use").posterior
    centres = posterior.scale.back(posterior.draws["centre"][..., None])[..., 0]
    assert np.allclose(centres[..., :3], small.truths[:3])
    assert centres[..., 3].std() > 0


@pytest.mark.parametrize("method", ["model", "mixture", "cooke-global"])
def test_a_left_out_truth_cannot_leak(small, method):
    moved = changed(small, truths=[-30, *small.truths[1:]])
    one, other = (aggregate(study, method=method, truths="leave-one-out").quantiles for study in (small, moved))
    assert one.iloc[0].equals(other.iloc[0])
    assert not aggregate(moved, method=method, truths="use").quantiles.iloc[0].equals(one.iloc[0])


@pytest.mark.parametrize("method", METHODS)
def test_gaps_ties_and_zeros(method):
    answers = simulate(experts=6, items=9, seed=2).study.answers - 9
    answers[0] = answers[:, 0] = answers[1:3, 1] = answers[3, 2, 0] = answers[2:, 3] = NAN
    answers[:, 4], answers[4, 5], answers[5, 6, :2] = 7, 0, -20
    answers[0] = NAN
    study = Study(answers, truths=[1, 2, NAN, 0, 7, 0, 1, 2, 3])
    quantiles = aggregate(study, method=method).quantiles.to_numpy()
    assert np.isnan(quantiles[0]).all()
    assert (np.diff(quantiles[1:]) >= 0).all()
    assert quantiles[4].tolist() == [7, 7, 7]


@pytest.mark.parametrize("unit", [1e-200, 1e90])
def test_units_do_not_matter(small, unit):
    scaled = aggregate(changed(small, answers=small.answers * unit)).quantiles.to_numpy()
    assert scaled / unit == pytest.approx(aggregate(small).quantiles.to_numpy(), abs=0.1)


def test_logs_are_taken_only_where_they_fit_and_amounts_stay_amounts():
    wide, near_zero = np.array([[1, 10, 100], [5, 80, 900], [30, 400, 8000]]), [[0, 0.1, 9], [0, 0.2, 1], [0, 1, 2]]
    result = aggregate(Study(np.stack([wide, wide - 2, np.sort(9000 - wide), near_zero], axis=1)))
    assert result.posterior.scale.logged.tolist() == [True, False, False, False]
    assert result.quantiles.iloc[3, 0] == 0
    assert result.quantiles.iloc[0, -1] <= 8000 + 0.1 * 7999


def test_averages_of_partial_answers_do_not_cross():
    study = Study([[[10, NAN, NAN]], [[NAN, NAN, 2]]])
    np.testing.assert_equal(aggregate(study, method="average").quantiles.to_numpy(), [[2, NAN, 10]])


def test_measures_by_hand():
    study = Study([[[0, 2, 4], [2, 4, 10]], [[1, 4, 5], [0, 1, 2]]], truths=[1, 5])
    found = measures(study, study.answers, study.answers[0])
    own, reference = (stats.norm.pdf(np.array(z) * 2 * stats.norm.ppf(0.95)) for z in ([3 / 4, 4 / 2], [1 / 4, 1 / 8]))
    assert found["coverage"].tolist() == [1, 0.5]
    assert found["width"] == pytest.approx([1, (4 / 4 + 2 / 8) / 2])
    assert found["bias"] == pytest.approx([1, (3 / 1 + 4 / 5) / (1 / 1 + 1 / 5)])
    assert found["likelihood_ratio"] == pytest.approx([0.5, np.mean(own / (own + reference))])
    assert interval_scores(study, study.answers[1]) == pytest.approx([4, 2 + 20 * 3] / study.answers.std(axis=(0, 2)))
    assert medians(stats.norm.ppf([0.1, 0.7], 3, 2), np.array([0.1, 0.7])) == pytest.approx(3)


def test_a_comparison_holds_truths_out(small):
    comparison = compare(small)
    assert list(comparison.table.loc["expert"].index) == list(small.experts)
    assert set(METHODS) < set(comparison.table.loc["method"].index)
    assert comparison.table.loc[("method", "model")].tolist()[2:5] == [1, 1, 0.5]
    alone = aggregate(small.without_truths(["item 2"]), method="cooke-item").quantiles
    assert comparison.quantiles["cooke-item"].loc["item 2"].equals(alone.loc["item 2"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda study: aggregate(study, method="best"), "method must be one of"),
        (lambda study: aggregate(study, truths=[1, 2]), "truths must be one of"),
        (lambda study: aggregate(study, seed=-1), "seed"),
        (lambda study: aggregate(study.answers), "expected a Study"),
        (lambda study: aggregate(study, method="cooke-item", truths="ignore"), "cannot ignore"),
        (lambda study: aggregate(study.without_truths(), method="cooke-item"), "need the truth"),
        (lambda study: compare(study.without_truths()), "needs the truth"),
        (lambda study: changed(study, answers=study.answers[:1]), "from 2 to 500 experts"),
        (lambda study: changed(study, levels=[5, 50, 95]), "between 0 and 1"),
        (lambda study: changed(study, answers=-study.answers), "'expert 1' for item 'item 1' decrease"),
    ],
)
def test_bad_arguments(small, call, message):
    with pytest.raises(InputError, match=message):
        call(small)
