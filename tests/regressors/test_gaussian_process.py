import numpy as np
from scipy.optimize import approx_fprime
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from recla_builtin.regressors import GaussianProcess
from recla_builtin.regressors.gaussian_process import _gradient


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
