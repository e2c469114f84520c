import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from recla_builtin.regressors import BoostedTrees
from recla_core import get


def test_boosted_trees_reproduce_a_table_of_interactions():
    X = np.random.default_rng(0).integers(3, size=(300, 3))
    y = (X[:, 0] == X[:, 1]) * 5.0 + X[:, 2]
    np.testing.assert_allclose(BoostedTrees(random_state=0).fit(X, y).predict(X), y, atol=0.01)


def test_boosting_stops_early_on_noise_and_goes_on_with_a_signal():
    X, noise = np.random.default_rng(0).random((600, 3)), np.random.default_rng(1).normal(size=600)
    idle, busy = (BoostedTrees(random_state=0).fit(X, y) for y in (noise, np.sin(9 * X[:, 0])))
    assert idle.n_estimators_ < 80 < busy.n_estimators_
    assert idle.predict(np.random.default_rng(2).random((600, 3))).std() < 0.4


def test_a_longer_table_gets_fewer_trees():
    x = np.linspace(0, 1, 10_000)
    assert BoostedTrees(effort=0.1, random_state=0).fit(x[:, None], x).n_estimators_ <= 40


def test_the_gap_between_two_columns_that_move_together_is_learnt():
    generator = np.random.default_rng(0)
    start, length = generator.uniform(0, 100, 900), generator.uniform(0, 5, 900)
    X = np.c_[start, start + length]
    model = BoostedTrees(n_estimators=100, random_state=0).fit(X[:600], length[:600])
    assert model.score(X[600:], length[600:]) > 0.95


def test_histogram_boosting_finds_steps_among_idle_columns():
    X = np.random.default_rng(0).normal(size=(900, 30))
    y = (X[:, :4] > 0.3) @ [1.0, 2, 3, 4]
    model = get("regressor", "histogram_boosting").set_params(random_state=0).fit(X[:600], y[:600])
    assert np.abs(model.predict(X[600:]) - y[600:]).mean() < 0.1


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_targets_unit_changes_nothing(table, unit):
    X, y = table
    plain, scaled = (BoostedTrees(40, random_state=0).fit(X, y * u).predict(X) for u in (1, unit))
    np.testing.assert_allclose(scaled / unit, plain)


def test_scikit_learns_checks():
    expected = {
        f"check_sample_weight_equivalence_on_{x}_data": "The draws depend on the number of rows."
        for x in ("dense", "sparse")
    }
    results = check_estimator(BoostedTrees(30), expected_failed_checks=expected, on_skip=None)
    assert len(results) > 40
