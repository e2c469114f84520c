import pickle

import numpy as np
import pytest
from scipy.stats import norm

from recla_core import ComponentError, Distribution, ReclaRegressor, get
from recla_core.distributions.marginal import Marginal


def classes_of(y, cuts):
    return Marginal.of(np.array(y, dtype=float), None)[0].classes(np.array(cuts))


def noisy_line(n_rows):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(n_rows, 1))
    return X, X[:, 0] + generator.normal(size=n_rows)


def test_empirical_stays_on_training_values_and_uniform_fills_the_interval():
    classes, probabilities = classes_of([0, 1, 1, 1, 10], [2.0]), np.array([[0.8, 0.2]])
    at = [[0, 1, 6]]
    empirical, uniform = (get("decoder", name) for name in ("empirical", "uniform"))
    assert empirical(probabilities, classes).cdf(at)[0] == pytest.approx([0.2, 0.8, 0.8])
    assert uniform(probabilities, classes).cdf(at)[0] == pytest.approx([0, 0.4, 0.9])


def test_kernel_is_the_weighted_kernel_estimate():
    y = np.random.default_rng(0).gamma(3, size=500)
    cuts, probabilities = [1.5, 3, 5], np.array([[0.1, 0.6, 0.2, 0.1], [0, 0, 0.5, 0.5]])
    labels, grid = np.searchsorted(cuts, y), np.linspace(-1, 12, 40)
    ours = get("decoder", "kernel")(probabilities, classes_of(y, cuts)).cdf([grid])
    for row, cdf in zip(probabilities, ours, strict=True):
        weights = (row / np.bincount(labels))[labels]
        bandwidth = np.sqrt(weights @ (y - weights @ y) ** 2) / len(y) ** 0.25
        assert cdf == pytest.approx(norm.cdf(grid[:, None], y, bandwidth) @ weights, abs=0.01)


def too_narrow(probabilities, classes):
    middles = probabilities @ classes.means
    return Distribution.from_quantiles(middles[:, None] + [-0.8, 0.8], [0.05, 0.95])


def mixed(probabilities, classes):
    return Distribution.mix(
        [get("decoder", n)(probabilities, classes) for n in ("uniform", "kernel")]
    )


@pytest.mark.parametrize("decoder", ["uniform", "kernel", too_narrow, mixed])
def test_any_decoder_is_calibrated(decoder):
    X, y = noisy_line(2000)
    model = ReclaRegressor("lda", "ep", n_intervals=3, decoder=decoder).fit(X[:800], y[:800])
    low, high = pickle.loads(pickle.dumps(model)).predict_interval(X[800:], 0.8).T
    assert np.mean((low <= y[800:]) & (y[800:] <= high)) == pytest.approx(0.8, abs=0.04)


def test_a_decoder_that_returns_something_else_is_named():
    def lazy(probabilities, classes):
        return probabilities

    with pytest.raises(ComponentError, match=r"Decoder 'lazy'.*must return a Distribution"):
        ReclaRegressor("lda", n_intervals=3, decoder=lazy).fit(*noisy_line(50))


def test_class_probabilities_are_the_learners_own_for_each_interval():
    x = np.arange(90.0)[:, None]
    model = ReclaRegressor("knn", "ep", n_intervals=3).fit(x, x[:, 0] ** 2)
    assert model.predict_class_proba([[10], [45], [80]]) == pytest.approx(np.eye(3))


@pytest.mark.parametrize("decoder", ["uniform", "kernel", too_narrow])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_continuous_decoder_covers_a_floor_or_a_cap_and_stops_there(decoder, sign):
    X, y = noisy_line(2000)
    y = sign * y.clip(min=0)
    model = ReclaRegressor("lda", "ew", n_intervals=8, decoder=decoder).fit(X[:800], y[:800])
    low, high = model.predict_interval(X[800:]).T
    assert np.mean((low <= y[800:]) & (y[800:] <= high)) > 0.87
    assert (sign * model.predict(X, [0, 1])).min() == 0
    # A spike as narrow as the gap between training values would score about 5.
    assert model.predict_distribution(X).logpdf(0).mean() < 2
