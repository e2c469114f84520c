import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from recla_builtin.searches import IncrementallyImprove, VaryNumberOfIntervals
from recla_core import Intervals, ReclaRegressor, Trial, get, until_stale


def test_ini_splits_the_intervals_whose_error_is_above_the_median():
    # A learner that always says class 0 predicts the first class's median, so an interval's
    # error grows with its distance from there, and the upper half of the intervals is split.
    #   2 intervals of 1..32: cut 16.5. The second is worse: add 24.5.
    #   3 intervals: only the third is above the median: add 28.5.
    #   4 intervals: the third and fourth are: add 26.5 and 30.5.
    # The prediction never changes, so the third repeat of the score ends the search.
    y = np.arange(1.0, 33)
    learner = DummyClassifier(strategy="constant", constant=0)
    model = ReclaRegressor(learner, "ep", IncrementallyImprove(2, patience=3, error="mean"))
    model.fit(np.zeros((32, 1)), y)
    assert [trial.cuts.tolist() for trial in model.trials_] == [
        [16.5],
        [16.5, 24.5],
        [16.5, 24.5, 28.5],
        [16.5, 24.5, 26.5, 28.5, 30.5],
    ]
    assert model.best_trial_.n_intervals == 2  # Ties go to fewer intervals.


@pytest.mark.parametrize(("error", "side"), [("sum", np.less), ("mean", np.greater)])
def test_ini_splits_where_the_rows_are_unless_it_takes_the_mean(error, side):
    # The 96 values up to 40 miss their median by 10 on average, and 960 in all. The four values
    # near 100 miss it by 80 on average, but by only 320 in all.
    y = np.r_[np.linspace(0, 40, 96), 97, 98, 99, 100]
    learner = DummyClassifier(strategy="constant", constant=0)
    model = ReclaRegressor(learner, "ew", IncrementallyImprove(2, error=error))
    first, second = model.fit(np.zeros((100, 1)), y).trials_
    assert first.interval_losses == pytest.approx([960, 314], rel=0.02)
    [new] = set(second.cuts) - {50}
    assert side(new, 50)


def test_the_summed_loss_of_rmse_is_the_sum_of_weighted_squares(table):
    weights = np.tile([0.5, 1.5], 100)
    trial = (
        ReclaRegressor("lda", "ep", n_intervals=4, metric="rmse").fit(*table, weights).best_trial_
    )
    assert trial.interval_losses.sum() == pytest.approx(200 * trial.score**2)


@pytest.mark.parametrize("patience", [1, 3])
def test_vni_adds_its_step_until_patience_runs_out(patience):
    # Six clusters that the feature tells apart: nothing is gained past six intervals.
    clusters = np.arange(120) % 6
    y = clusters * 1000 + np.random.default_rng(0).random(120)
    search = VaryNumberOfIntervals(start=2, step=4, patience=patience)
    model = ReclaRegressor(DecisionTreeClassifier(), "ep", search).fit(clusters[:, None], y)
    counts = [trial.n_intervals for trial in model.trials_]
    assert counts[:3] == [2, 6, 10] and np.ptp(np.diff(counts)) == 0
    assert (
        counts[-1] >= 6 + 4 * patience
        and counts[-1] <= model.best_trial_.n_intervals + 4 * patience
    )


def test_a_gain_under_min_gain_uses_up_patience_but_still_wins():
    trials = [Trial("ep", "vni", Intervals([1]), score, [], []) for score in (10, 5, 4.99, 1)]
    assert until_stale(trials, 1).score == 1
    assert until_stale(trials, 1, min_gain=0.01).score == 4.99


def test_a_repeated_partition_does_not_use_up_patience():
    # Equal widths give the same two classes from 2 up to 9 intervals.
    y = np.r_[np.linspace(0, 10, 60), 100, 100, 100]
    model = ReclaRegressor("knn", "ew", VaryNumberOfIntervals(start=2, step=2, patience=1))
    assert model.fit(y[:, None], y).best_trial_.n_intervals > 2


def test_a_step_of_zero_is_refused():
    with pytest.raises(ValueError, match="step"):
        get("search", "vni").step = 0
