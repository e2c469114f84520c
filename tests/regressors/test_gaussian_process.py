import pickle

import attrs
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from recla_builtin.regressors import GaussianProcess
from recla_builtin.regressors.gaussian_process.kernel import JITTER
from recla_builtin.regressors.gaussian_process.loss import block_loss
from recla_builtin.regressors.gaussian_process.posterior import Posterior
from recla_builtin.regressors.gaussian_process.space import Pieces, Space
from recla_builtin.regressors.gaussian_process.tuning import Parameters, Problem

VARIANCES, NOISE = np.array([0.3, 0.5, 2, 0.1]), 0.2
both_modes = pytest.mark.parametrize("max_rows", [3000, 100], ids=["exact", "neighbours"])


def quick(max_rows=3000):
    return GaussianProcess(n_steps=30, max_rows=max_rows, random_state=0)


def waves(n_rows, noise=0.1, seed=0):
    random = np.random.default_rng(seed)
    X = random.uniform(size=(n_rows, 3))
    return X, np.sin(6 * X[:, 0]) + X[:, 1] + noise * random.normal(size=n_rows)


def peer(X, y, weights=1):
    """Return scikit-learn's process with the same kernel, in a space that is not warped."""
    kernel = ConstantKernel(VARIANCES[3])
    for variance, nu in zip(VARIANCES[:3], (0.5, 1.5, 2.5), strict=True):
        kernel += variance * Matern((2 * nu) ** 0.5, nu=nu)
    alpha = NOISE / weights + JITTER * VARIANCES.sum()
    return GaussianProcessRegressor(kernel, alpha=alpha, optimizer=None).fit(X, y)


def unwarped(d):
    pieces = Pieces(np.tile([0.0, 1], (d, 1)), np.zeros((d, 1)))
    heights, maps = np.tile([[1.0], [0], [0]], (d, 1, 1)), np.array([np.eye(d)] * 2)
    return Space(pieces, heights, maps, np.zeros(d), VARIANCES, NOISE)


def loss_of(X, y, trust):
    ones = np.ones((1, len(y)))
    places = np.array([[X], [X]])
    return block_loss(places, VARIANCES, y[None], NOISE * ones, ones, ones, trust, float).value


def test_with_full_trust_the_loss_is_scikit_learns_likelihood():
    X, y = waves(30)
    expected = -peer(X, y).log_marginal_likelihood_value_ - 15 * np.log(2 * np.pi)
    assert loss_of(X, y, 1) == pytest.approx(expected)


def test_with_no_trust_the_loss_is_that_of_leaving_each_row_out():
    X, y = waves(12)
    errors = [y[i] - peer(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]]) for i in range(12)]
    assert loss_of(X, y, 0) == pytest.approx(6 * np.log(np.mean(np.square(errors))))


def test_the_gradient_agrees_with_finite_differences():
    (X, y), random = waves(24), np.random.default_rng(0)
    X[:, 2] = X[:, 2].round()
    problem = Problem(X, y, random.uniform(0.5, 2, 24), np.ones(3))
    problem.trust, blocks, start = 0.4, np.arange(24).reshape(2, 12), problem.start()
    ends = np.cumsum([each.size for each in start])

    def loss(vector):
        parts = zip(np.split(vector, ends[:-1]), start, strict=True)
        at = Parameters(*(part.reshape(each.shape) for part, each in parts))
        return problem.loss(at, blocks, float)

    at = random.normal(scale=0.3, size=ends[-1])
    ours = np.concatenate([each.ravel() for each in loss(at)[1]])
    np.testing.assert_allclose(ours, approx_fprime(at, lambda v: loss(v)[0], 1e-6), atol=1e-4)


def test_the_exact_process_is_scikit_learns_inside_the_range_and_out():
    (X, y), new = waves(40), 3 * waves(20, seed=1)[0] - 1
    weights = np.linspace(0.5, 2, 40)
    ours = Posterior.given(unwarped(3), X, y, weights, max_rows=40, n_neighbours=40)
    mean, deviation = peer(X, y, weights).predict(new, return_std=True)
    np.testing.assert_allclose(ours.mean(new), mean, atol=1e-6)
    np.testing.assert_allclose(ours.variance(new), deviation**2 + NOISE, rtol=1e-3)


def test_with_every_row_as_a_neighbour_the_local_process_is_the_exact_one():
    (X, y), new = waves(40), waves(20, seed=1)[0]
    ours = Posterior.given(unwarped(3), X, y, np.ones(40), max_rows=40, n_neighbours=40)
    ours = attrs.evolve(ours, coefficients=np.zeros(1), leftovers=y)
    np.testing.assert_allclose(ours.mean(new), peer(X, y).predict(new), atol=1e-4)


def test_the_broad_fit_alone_finds_a_smooth_function():
    (X, y), (new, truth) = waves(1001), waves(100, noise=0, seed=1)
    ours = Posterior.given(unwarped(3), 6 * X, y, np.ones(1001), max_rows=1000, n_neighbours=1)
    assert np.std(attrs.evolve(ours, leftovers=None).mean(6 * new) - truth) < truth.std() / 4


def test_neighbours_do_not_repeat_what_is_only_noise():
    X, y = waves(1000)[0], np.random.default_rng(1).normal(size=1000)
    ours = Posterior.given(unwarped(3), 6 * X, y, np.ones(1000), max_rows=10, n_neighbours=20)
    assert ours.mean(6 * waves(200, seed=2)[0]).std() < 0.2


@pytest.mark.parametrize("n_columns", [15, 180])
def test_the_process_finds_the_columns_that_matter(n_columns):
    X, y = make_friedman1(600, n_columns, noise=0.5, random_state=0)
    assert GaussianProcess(random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95


@both_modes
def test_a_prediction_depends_neither_on_its_batch_nor_on_pickling(max_rows):
    X, y = waves(400)
    X = X.round(1)  # Many neighbours tie.
    model = quick(max_rows).fit(X[:300], y[:300])
    together, copy = model.predict(X[300:]), pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose([copy.predict([x])[0] for x in X[300:]], together, atol=1e-6)
    assert model.score(X[300:], y[300:]) > 0.85


@both_modes
def test_the_scale_of_weights_and_features_changes_nothing(max_rows):
    (X, y), weights = waves(200), np.linspace(1, 3, 200)
    plain = quick(max_rows).fit(X, y, weights).predict(X)
    tiny = 2.0**-660
    scaled = quick(max_rows).fit(X * tiny, y, weights / 2**20).predict(X * tiny)
    np.testing.assert_allclose(scaled, plain, atol=1e-6)


@both_modes
def test_light_rows_barely_count(max_rows):
    (X, y), (new, truth) = waves(400), waves(100, noise=0, seed=1)
    y[::2] += 3
    model = quick(max_rows).fit(X, y, np.tile([1e-4, 1], 200))
    assert np.abs(model.predict(new) - truth).mean() < 0.1


@both_modes
def test_ordinary_values_are_seen_beside_a_huge_code_and_awkward_columns(max_rows):
    X, y = waves(900)
    coded = np.arange(900) % 5 < 3
    X[coded, 0], y[coded] = 999999999, X[coded, 1]
    X = np.column_stack([X, np.ones(900), np.eye(3)[np.arange(900) % 3]])
    assert quick(max_rows).fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.9


def test_repeated_rows_give_their_groups_mean_and_spread():
    x = np.arange(6000) % 3
    y = np.array([0, 5, 1])[x] + np.random.default_rng(0).normal(size=6000)
    mean, deviation = quick().fit(x[:, None], y).predict([[0], [1], [2]], return_std=True)
    np.testing.assert_allclose(mean, [y[x == each].mean() for each in range(3)], atol=0.02)
    np.testing.assert_allclose(deviation, 1, atol=0.25)


def test_two_rows_are_enough():
    low, high = quick().fit([[0], [1]], [10, 20]).predict([[0], [1]])
    assert 9 < low < high < 21


@both_modes
def test_a_trend_runs_on_past_the_training_range(max_rows):
    X, noise = waves(300)[0], np.random.default_rng(1).normal(scale=0.3, size=300)
    model = quick(max_rows).fit(X, 10 * X[:, 0] + noise)
    assert model.predict([[1.2, 0.5, 0.5], [-0.2, 0.5, 0.5]]) == pytest.approx([12, -2], abs=0.7)


@both_modes
def test_the_deviation_follows_the_noise(max_rows):
    X, y = waves(2000, noise=0)
    y += 0.1 * 4 ** X[:, 2] * np.random.default_rng(1).normal(size=2000)
    model = GaussianProcess(150, max_rows=max_rows, random_state=0).fit(X, y)
    _, deviation = model.predict([[0.5, 0.5, 0.1], [0.5, 0.5, 0.9]], return_std=True)
    assert deviation == pytest.approx([0.115, 0.348], rel=0.3)


def test_a_constant_target_has_no_deviation():
    mean, deviation = quick().fit([[0], [1]], [3, 3]).predict([[5]], return_std=True)
    assert (mean[0], deviation[0]) == (3, 0)


@pytest.mark.parametrize("name", ["n_steps", "n_neighbours", "max_rows"])
def test_a_size_below_one_is_refused_by_name(name):
    with pytest.raises(ValueError, match=name):
        GaussianProcess(**{name: 0}).fit(*waves(10))
