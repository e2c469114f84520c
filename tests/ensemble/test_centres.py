import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_friedman1, make_regression
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern
from sklearn.linear_model import RidgeCV

from recla_core.ensemble.centres import AdaptiveRidge, BoostedTrees, GaussianProcess
from recla_core.ensemble.centres.gaussian_process import _gradient
from recla_core.ensemble.warp import choose_warp


def test_the_gradient_is_that_of_scikit_learns_likelihood(table):
    X, y = table[0][:40], table[1][:40] - 10

    def likelihood(logs):
        rough, smooth, constant, noise = np.exp(logs[4:])
        kernel = (
            rough * Matern(1, nu=0.5) + smooth * Matern(5**0.5, nu=2.5) + ConstantKernel(constant)
        )
        model = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)
        return model.fit(X * np.exp(logs[:4]), y).log_marginal_likelihood_value_

    values = np.array([0.5, 1, 2, 0.3, 0.4, 2, 0.1, 0.2])
    ours = _gradient(X * values[:4], y, values[4:7], np.full(40, values[7]))
    np.testing.assert_allclose(ours / 2, approx_fprime(np.log(values), likelihood), atol=0.01)


def test_the_process_finds_the_columns_that_matter():
    X, y = make_friedman1(400, 15, noise=0.5, random_state=0)
    model = GaussianProcess(random_state=0).fit(X[:200], y[:200])
    assert set(model.scales_.argsort()[-5:]) == {0, 1, 2, 3, 4}
    assert model.score(X[200:], y[200:]) > 0.95


def test_adaptive_ridge_beats_plain_ridge_where_few_columns_matter():
    X, y = make_regression(400, 150, n_informative=4, noise=10, random_state=0)
    ours, plain = (
        1 - model.fit(X[:100], y[:100]).score(X[100:], y[100:])
        for model in (AdaptiveRidge(), RidgeCV())
    )
    assert ours < plain / 3


def test_boosted_trees_reproduce_a_table_of_interactions():
    X = np.random.default_rng(0).integers(3, size=(300, 3))
    y = (X[:, 0] == X[:, 1]) * 5.0 + X[:, 2]
    np.testing.assert_allclose(BoostedTrees(random_state=0).fit(X, y).predict(X), y, atol=0.01)


@pytest.mark.parametrize("centre", [AdaptiveRidge(), BoostedTrees(30), GaussianProcess(10)])
def test_a_centre_takes_the_weighted_mean(centre):
    y = np.arange(100.0) % 2
    model = centre.fit(np.ones((100, 1)), y, sample_weight=1 + 3 * y)
    assert model.predict([[1]]) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("distort", [np.exp, np.positive, lambda z: -np.exp(-z)])
def test_the_warp_undoes_a_long_tail_on_either_side(table, distort):
    X, z = table[0], (table[1] - 10) / 4
    assert np.corrcoef(choose_warp(X, distort(z))(distort(z)), z)[0, 1] > 0.99
