import numpy as np
import pytest

from recla_core import ReclaRegressor, get
from recla_core.testing import check_learner

NAMES = ["lightgbm", "lightgbm_threshold"]
X = np.random.default_rng(0).uniform(-2, 2, size=(600, 3))
y = X[:, 0] * X[:, 1] + X[:, 2]


@pytest.mark.parametrize("name", NAMES)
def test_it_keeps_the_contract(name):
    check_learner(name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_it_learns_an_interaction_in_silence(name, capfd):
    model = ReclaRegressor(name, splitter="ep", n_intervals=10).fit(X[:400], y[:400])
    error = np.abs(model.predict(X[400:]) - y[400:]).mean()
    assert error < 0.6 * np.abs(y - np.median(y)).mean()
    assert capfd.readouterr() == ("", "")


def test_the_threshold_learner_never_falls_as_the_cut_rises():
    noise = np.random.default_rng(1).integers(8, size=len(X))
    booster = get("learner", "lightgbm_threshold").fit(X, noise).estimator_
    answers = [booster.predict_proba(np.c_[X, np.full(len(X), c)])[:, 1] for c in np.r_[0:1:9j]]
    assert (np.diff(answers, axis=0) >= 0).all()


def test_lightgbm_options_can_be_set_through_the_name():
    model = ReclaRegressor("lightgbm_threshold", splitter="ep", n_intervals=4)
    model.set_params(learner__estimator__n_estimators=7).fit(X, y)
    assert model.learner_.estimator_.booster_.num_trees() == 7


@pytest.mark.parametrize("name", NAMES)
def test_the_scale_of_weights_changes_nothing(name):
    model, weights = ReclaRegressor(name, splitter="ep", n_intervals=4), np.arange(600) % 3 + 1.0
    plain, tiny = (model.fit(X, y, weights * factor).predict(X) for factor in (1, 2**-20))
    np.testing.assert_allclose(tiny, plain)
