import numpy as np
import pytest

from recla_core import Distribution, ReclaEnsemble, ReclaRegressor
from recla_core.distributions.sets import SetCalibration


def coverage(sets, y):
    return np.mean([((s[:, 0] <= v) & (v <= s[:, 1])).any() for s, v in zip(sets, y, strict=True)])


@pytest.mark.parametrize(
    "model", [ReclaRegressor(), ReclaEnsemble(effort="fast")], ids=["regressor", "ensemble"]
)
def test_on_two_modes_a_set_covers_at_under_a_third_of_the_intervals_width(model):
    generator = np.random.default_rng(0)
    X = generator.uniform(size=(6000, 1))
    y = 2 * X[:, 0] + generator.choice([-2.5, 2.5], 6000) + generator.normal(size=6000) * 0.15
    sets = model.fit(X[:1500], y[:1500]).predict_set(X[1500:], coverage=0.9)
    assert 0.87 <= coverage(sets, y[1500:]) <= 0.94
    width = np.mean([np.diff(pieces).sum() for pieces in sets])
    assert width < np.diff(model.predict_interval(X[1500:])).mean() / 3
    assert all((np.diff(pieces.ravel())[1::2] > 0).all() for pieces in sets)


def test_held_out_rows_correct_a_distribution_that_is_too_sure():
    y = np.random.default_rng(0).normal(size=3000)
    edges = np.linspace(-4, 4, 81)
    narrow = np.exp(-((edges[1:] - 0.05) ** 2) / 2 / 0.8**2)
    predicted = Distribution.from_histogram(np.tile(narrow, (1500, 1)), edges)
    assert coverage(SetCalibration().sets(predicted, 0.9), y[1500:]) < 0.84
    sets = SetCalibration.fit(predicted, y[:1500]).sets(predicted, 0.9)
    assert coverage(sets, y[1500:]) == pytest.approx(0.9, abs=0.025)


def test_a_set_of_few_values_leaves_out_the_unlikely_one_between():
    masses = Distribution.from_histogram([[0.5, 0.03, 0.27, 0.2]], np.arange(5) + 0.5)
    [pieces] = SetCalibration().sets(masses.rounded([1, 2, 3, 4]), 0.9)
    assert pieces.tolist() == [[1, 1], [3, 4]]
