"""Targets on which blending and adding residuals go wrong."""

import numpy as np
import pytest

from recla_core import ReclaEnsemble
from recla_core.distributions.distribution import Calibration
from recla_core.ensemble.base_models import LEVELS as BLENDED
from recla_core.ensemble.support import Support, possible_values
from recla_core.ensemble.warp import Warp

LEVELS = np.linspace(0, 1, 21)


def fit(X, y, effort="fast", **options):
    return ReclaEnsemble(effort, **options).fit(X, y)


@pytest.mark.parametrize("effort", ["default", "fast"])
def test_a_constant_is_the_point_and_every_quantile(table, effort):
    model = fit(table[0], np.full(200, 4.2), effort, evaluator=2)
    assert set(model.predict(table[0], LEVELS).ravel()) == {4.2}
    assert set(model.predict_distribution(table[0]).mean()) == {4.2}


def test_two_values_give_no_value_between():
    model = fit(np.arange(8)[:, None] % 2, [3] * 4 + [8] * 4)
    assert set(model.predict([[0], [1], [0.5]], LEVELS).ravel()) == {3, 8}


@pytest.mark.parametrize("outlier", [1e9, -1e9])
def test_an_outlier_leaves_ordinary_rows_alone(table, outlier):
    X, y = table
    predicted = fit(X[:150], np.r_[outlier, y[1:150]]).predict_distribution(X[150:])
    assert np.abs(predicted.quantile(0.5) - y[150:]).mean() < 0.9
    assert np.abs(predicted.mean() - y[150:]).mean() < 0.9


@pytest.mark.parametrize(("scale", "shift"), [(1e-10, 0), (1, 1e15), (1, -7)])
def test_tiny_far_and_negative_targets_are_predicted_exactly(scale, shift):
    y = np.arange(60) % 6 + 1.0
    assert (
        fit(y[:, None], y * scale + shift, evaluator=2).predict(y[:, None]) == y * scale + shift
    ).all()


def test_the_targets_units_do_not_matter(table):
    X, y = table
    other = (fit(X, y * 1e-9 + 1e-6).predict(X + 0.1) - 1e-6) / 1e-9
    np.testing.assert_allclose(other, fit(X, y).predict(X + 0.1), atol=0.02)


@pytest.mark.parametrize("signs", [[1], [-1, 1, 1]])
def test_exact_zeros_keep_their_share(signs):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(3000, 2))
    y = np.exp(X[:, 0] + generator.normal(size=3000)) * (generator.random(3000) > 0.23)
    predicted = fit(X[:1000], (y * generator.choice(signs, 3000))[:1000]).predict_distribution(
        X[1000:]
    )
    below, upto = predicted.cdf([[-1e-300, 0]]).mean(axis=0)
    assert upto - below == pytest.approx(0.23, abs=0.035)
    if signs == [1]:
        assert below == 0
        assert np.mean(predicted.quantile(0.03) == 0) > 0.9


@pytest.mark.parametrize("level", [1, 5])
def test_quantiles_of_counts_are_counts(table, level):
    y = np.random.default_rng(0).poisson(np.exp(level + table[0][:, 0] / 2))
    quantiles = fit(table[0], y, evaluator=2).predict(table[0], LEVELS)
    assert (quantiles == quantiles.round().clip(min=0)).all()


def test_a_trend_runs_on_past_the_values_seen(table):
    X, y = table
    seen = np.abs(X[:, 0]) < 1.5
    assert fit(X[seen], y[seen]).predict([[2.5, 2, 0, 0]]) > y[seen].max() + 1


def test_intervals_hold_for_a_target_with_no_noise():
    X = np.random.default_rng(0).uniform(size=(1300, 4))
    y = X @ [1, 2, 3, 4]
    low, high = fit(X[:300], y[:300]).predict_interval(X[300:]).T
    assert np.mean((low <= y[300:]) & (y[300:] <= high)) > 0.87
    assert np.mean(high - low) < 0.01


def test_matching_leaves_right_shares_alone():
    y = np.repeat([4.0, 5, 6], [20, 500, 480])
    warp, none = Warp(5, 10), Calibration()
    quantiles = np.tile(warp(np.quantile(y, BLENDED, method="inverted_cdf")), (1000, 1))
    support = Support(possible_values(y, warp, y[[0, -1]]))
    matched = support.matched(quantiles, none, y, np.ones(1000))
    shares = matched.distribution(quantiles, none).cdf([[4, 5]])[0]
    np.testing.assert_allclose(shares, [0.02, 0.52], atol=0.007)


def test_a_rare_value_is_predicted_where_it_occurs():
    x = np.arange(400) % 100 == 0
    assert fit(x[:, None], 5.0 * x).predict([[0], [1]]).tolist() == [0, 5]


def test_a_bad_target_names_the_cause_and_the_row():
    with pytest.raises(ValueError, match=r"NaN.* in row 2"):
        fit(np.eye(4), [1, 2, np.nan, 4])


@pytest.mark.parametrize("evaluator", ["cv", "holdout", "time_series"])
@pytest.mark.parametrize("n_rows", [2, 5])
def test_a_few_rows_fit_but_give_no_interval(n_rows, evaluator):
    X = np.arange(n_rows)[:, None]
    model = fit(X, X[:, 0] + 1, "default" if evaluator == "cv" else "fast", evaluator=evaluator)
    assert (np.abs(model.predict(X) - 3) <= 3).all()
    with pytest.raises(ValueError, match="Too few rows to calibrate a 90% interval"):
        model.predict_interval(X)


def rare_jump(n_rows, jump):
    generator = np.random.default_rng(0)
    x, flag = generator.uniform(size=n_rows), np.arange(n_rows) % 400 == 7
    return x, flag, 100 + 10 * x + generator.normal(size=n_rows) + jump * flag


@pytest.mark.parametrize(("n_rows", "jump"), [(4000, 5000), (1200, -5000)])
def test_a_rare_value_that_the_features_explain_is_no_outlier(n_rows, jump):
    x, flag, y = rare_jump(n_rows, jump)
    y[0] = 1e9
    ordinary, flagged = fit(np.c_[x, flag], y).predict([[0.5, 0], [0.5, 1]], [0.05, 0.5, 0.95])
    np.testing.assert_allclose(ordinary, [103.36, 105, 106.64], atol=0.5)
    assert flagged[1] == pytest.approx(105 + jump, abs=3)
    assert flagged[0] < 105 + jump < flagged[2]


def test_outliers_that_recur_count_in_the_mean_and_not_in_the_median():
    x, _, y = rare_jump(2000, 5000)
    predicted = fit(x[:, None], y).predict_distribution([[0.2], [0.8]])
    np.testing.assert_allclose(predicted.quantile(0.5), [102, 108], atol=0.4)
    np.testing.assert_allclose(predicted.mean(), np.add([102, 108], 5000 / 400), atol=1.5)


def test_means_and_tails_match_a_target_with_zeros_and_a_long_tail():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(6000, 3))
    y = np.exp(X[:, 0] / 2 + 1.5 * generator.normal(size=6000)) * (generator.random(6000) > 0.25)
    predicted = fit(X[:2000], y[:2000]).predict_distribution(X[2000:])
    assert predicted.mean().mean() == pytest.approx(y[:2000].mean(), rel=0.1)
    assert 0.005 < np.mean(y[2000:] > predicted.quantile(0.99)) < 0.02


def test_intervals_are_no_narrower_outside_the_range():
    generator = np.random.default_rng(0)
    X = generator.uniform(size=(500, 1))
    model = fit(X, 10 * X[:, 0] + generator.normal(size=500))
    outside = np.diff(model.predict_interval([[-1], [2], [50]]))
    assert outside.min() >= np.median(np.diff(model.predict_interval(X)))
