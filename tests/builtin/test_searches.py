import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from recla_core import ReclaRegressor, get


def test_ini_splits_the_intervals_whose_error_is_above_the_median():
    # A learner that always says class 0 predicts the first class's median, so an interval's
    # error grows with its distance from there, and the upper half of the intervals is split.
    #   2 intervals of 1..32: cut 16.5. The second is worse: add 24.5.
    #   3 intervals: only the third is above the median: add 28.5.
    #   4 intervals: the third and fourth are: add 26.5 and 30.5.
    # The prediction never changes, so the third repeat of the score ends the search.
    y = np.arange(1.0, 33)
    learner = DummyClassifier(strategy="constant", constant=0)
    model = ReclaRegressor(learner, "ep", "ini").fit(np.zeros((32, 1)), y)
    assert [trial.cuts.tolist() for trial in model.trials_] == [
        [16.5],
        [16.5, 24.5],
        [16.5, 24.5, 28.5],
        [16.5, 24.5, 26.5, 28.5, 30.5],
    ]
    assert model.best_trial_.n_intervals == 2  # Ties go to fewer intervals.


@pytest.mark.parametrize("patience", [1, 3])
def test_vni_adds_two_until_patience_runs_out(table, patience):
    model = ReclaRegressor("lda", "ep", "vni").set_params(search__patience=patience).fit(*table)
    counts = [trial.n_intervals for trial in model.trials_]
    assert counts == list(range(2, model.best_trial_.n_intervals + 2 * patience + 1, 2))


def test_a_repeated_partition_does_not_use_up_patience():
    # Equal widths give the same two classes from 2 up to 9 intervals.
    y = np.r_[np.linspace(0, 10, 60), 100, 100, 100]
    model = ReclaRegressor("knn", "ew", "vni").set_params(search__patience=1)
    assert model.fit(y[:, None], y).best_trial_.n_intervals > 2


def test_a_step_of_zero_is_refused():
    with pytest.raises(ValueError, match="step"):
        get("search", "vni").step = 0
