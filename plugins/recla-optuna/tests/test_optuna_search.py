import numpy as np
import optuna
import pytest

from recla_core import ReclaRegressor
from recla_core.testing import check_search

GENERATOR = np.random.default_rng(0)
y = GENERATOR.uniform(0, 100, 300)
X = np.c_[y > 30] + GENERATOR.normal(scale=0.01, size=(300, 1))


def fit(**params):
    return ReclaRegressor("lda", splitter="ep", search="optuna").set_params(**params).fit(X, y)


def always_halves(y, n_intervals):
    return [np.median(y)]


def test_it_keeps_the_contract():
    check_search("optuna")


def test_it_moves_a_cut_to_where_the_feature_changes():
    model = fit(splitter=always_halves)
    assert model.trials_[0].cuts[0] > 45
    assert model.intervals_.cuts[0] == pytest.approx(30, abs=3)
    assert model.best_trial_.score < model.trials_[0].score


def test_it_tries_no_more_than_it_is_told():
    assert len(fit(splitter=always_halves, search__n_trials=5).trials_) == 1 + 5


def test_the_result_is_the_same_for_any_number_of_workers():
    assert fit(n_jobs=2).trials_ == fit().trials_


@pytest.mark.filterwarnings("error")
def test_it_is_silent_and_leaves_the_logging_as_it_was(caplog, monkeypatch):
    monkeypatch.setattr(optuna.logging.get_logger("optuna"), "propagate", True)
    fit(evaluator="race")
    assert not caplog.records
    assert optuna.logging.get_verbosity() == optuna.logging.INFO
