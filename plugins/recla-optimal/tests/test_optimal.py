from itertools import combinations

import numpy as np
import pytest

from recla_core import ReclaRegressor, discretize, get
from recla_core.testing import check_splitter


@pytest.mark.parametrize("name", ["optimal", "supervised", "bayesian_blocks"])
def test_it_keeps_the_contract(name):
    check_splitter(name)


def squared_error(y, weights, cuts):
    labels = np.searchsorted(cuts, y)
    means = np.bincount(labels, weights * y) / np.bincount(labels, weights)
    return weights @ (y - means[labels]) ** 2


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("n", [2, 3, 5])
def test_optimal_matches_trying_every_partition(seed, n):
    generator = np.random.default_rng(seed)
    y, weights = generator.lognormal(size=14).round(1), generator.uniform(0.1, 3, 14)
    least = min(squared_error(y, weights, cuts) for cuts in combinations(np.unique(y)[:-1], n - 1))
    cuts = discretize(y, "optimal", n, sample_weight=weights).cuts
    assert squared_error(y, weights, cuts) == pytest.approx(least)


@pytest.mark.parametrize(("factor", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e15), (1, -50)])
def test_optimal_finds_the_same_clusters_on_any_scale(factor, shift):
    y = np.array([1, 2, 3, 10, 11, 30]) * factor + shift
    assert discretize(y, "optimal", 3).assign(y).tolist() == [0, 0, 0, 1, 1, 2]


def test_optimal_makes_as_many_intervals_as_the_core_allows():
    assert len(discretize(np.arange(1000) ** 2, "optimal", 256)) == 256


def test_optimal_refuses_a_table_that_would_fill_the_memory():
    with pytest.raises(ValueError, match="past the limit"):
        discretize(np.arange(600_000), "optimal", 256)


def test_supervised_cuts_where_the_features_change():
    y = np.arange(240.0)
    X = np.random.default_rng(0).normal(size=(240, 3))
    X[:, 0] += 5 * (y >= 40)
    X[:, 1] += 5 * (y >= 200)
    assert discretize(y, "supervised", 3, X=X).cuts.tolist() == [39.5, 199.5]


def test_supervised_sees_a_change_of_spread():
    y = np.arange(800.0)
    X = np.random.default_rng(0).normal(size=(800, 1)) * np.where(y < 600, 1, 10)[:, None]
    assert discretize(y, "supervised", 2, X=X).cuts.tolist() == [599.5]


def test_supervised_keeps_sizes_even_if_the_features_say_nothing():
    cuts = get("splitter", "supervised")(np.arange(64.0), 4, X=np.ones((64, 2)))
    assert cuts.tolist() == [15.5, 31.5, 47.5]


@pytest.mark.parametrize("name", ["optimal", "supervised"])
def test_a_model_with_it_beats_a_constant(name):
    X = np.random.default_rng(0).normal(size=(200, 3))
    model = ReclaRegressor("lda", splitter=name).fit(X, 3 * X[:, 0] + X[:, 1])
    assert model.best_trial_.splitter == name
    assert model.best_trial_.score < model.baseline_score_ / 3
