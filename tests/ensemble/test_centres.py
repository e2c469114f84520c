import numpy as np
import pytest
from sklearn.datasets import make_regression
from sklearn.linear_model import RidgeCV

from recla_builtin.regressors import AdaptiveRidge, BoostedTrees, GaussianProcess
from recla_core.ensemble.warp import choose_warp


def test_adaptive_ridge_beats_plain_ridge_where_few_columns_matter():
    X, y = make_regression(400, 150, n_informative=4, noise=10, random_state=0)
    ours, plain = (
        1 - model.fit(X[:100], y[:100]).score(X[100:], y[100:])
        for model in (AdaptiveRidge(), RidgeCV())
    )
    assert ours < plain / 3


@pytest.mark.parametrize("centre", [AdaptiveRidge(), BoostedTrees(30), GaussianProcess(10)])
def test_a_centre_takes_the_weighted_mean(centre):
    y = np.arange(100.0) % 2
    model = centre.fit(np.ones((100, 1)), y, sample_weight=1 + 3 * y)
    assert model.predict([[1]]) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("distort", [np.exp, np.positive, lambda z: -np.exp(-z)])
def test_the_warp_undoes_a_long_tail_on_either_side(table, distort):
    X, z = table[0], (table[1] - 10) / 4
    assert np.corrcoef(choose_warp(X, distort(z), "median")(distort(z)), z)[0, 1] > 0.99


def test_two_modes_are_no_long_tail():
    generator = np.random.default_rng(0)
    X = generator.uniform(size=(1500, 1))
    y = 2 * X[:, 0] + generator.choice([-2.5, 2.5], 1500) + generator.normal(0, 0.15, 1500)
    assert np.corrcoef(choose_warp(X, y, "median")(y), y)[0, 1] > 0.98


def test_the_mean_keeps_a_linear_target_with_skewed_noise_unwarped():
    generator = np.random.default_rng(0)
    X = generator.uniform(size=(2000, 1))
    y = 10 * X[:, 0] + generator.gamma(0.5, 10 * X[:, 0])
    for_mean, for_median = (choose_warp(X, y, point) for point in ("mean", "median"))
    assert for_median.unit < y.std() < for_mean.unit
