import time

import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

from recla_core import ComponentError, ReclaRegressor, discretize, until_stale


def recording(calls):
    class Recording(GaussianNB):
        def fit(self, X, y, class_values):
            calls.append((y, class_values))
            return super().fit(X, y)

    return Recording()


def test_each_partition_is_evaluated_once_and_calibration_fits_nothing_more(table):
    calls = []
    model = ReclaRegressor(recording(calls)).set_params(search__start=4).fit(*table)
    partitions = {tuple(trial.intervals.assign(table[1])) for trial in model.trials_}
    assert len(partitions) < len(model.trials_)
    assert len(calls) == 5 * len(partitions) + 1
    assert sum(trial.seconds > 0 for trial in model.trials_) == len(partitions)


def test_a_learner_sees_every_label_and_its_folds_own_medians():
    calls, y = [], np.array([1, 2, 3, 4, 50, 100, 101, 102, 103, 104.0])
    model = ReclaRegressor(
        recording(calls), lambda y, n: [10, 60], n_intervals=3, evaluator=KFold(5)
    )
    model.fit(y[:, None] + np.arange(10)[:, None] % 2, y)
    assert all(set(labels) == set(range(len(values))) for labels, values in calls)
    assert calls[0][1].tolist() == [3.5, 50, 102]
    assert calls[2][1].tolist() == [2.5, 102.5]  # The middle class is held out here.
    assert np.isfinite(model.best_trial_.interval_errors).all()


def test_a_splitter_that_reads_x_is_rerun_on_each_folds_training_rows(table):
    X, y = table
    calls, cuts = [], {}

    def by_mean(y, n_intervals, X):
        cuts[len(cuts)] = len(X), y.mean()
        return [y.mean()]

    ReclaRegressor(recording(calls), by_mean, n_intervals=2, evaluator=KFold(4)).fit(X, y)
    assert [n_rows for n_rows, _ in cuts.values()] == [200, 150, 150, 150, 150]
    for (train, _), (labels, _) in zip(KFold(4).split(X), calls, strict=False):
        assert (labels == (y[train] > y[train].mean())).all()


def test_cuts_joined_from_several_splits_are_all_rerun_in_each_fold(table):
    X, y = table
    calls = []

    def search(task):
        first = task.evaluate(task.split(2))
        task.evaluate([*first.cuts, *task.split(2, within=first.intervals[1])])

    splitter = lambda y, n, X: [y.mean()]  # noqa: E731
    ReclaRegressor(recording(calls), splitter, search, KFold(2)).fit(X, y)
    train = y[100:]
    assert (calls[2][0] == np.digitize(train, [train.mean(), train[train > y.mean()].mean()])).all()


def test_the_core_picks_among_a_learners_settings(table):
    class Smoothing(GaussianNB):
        def settings(self):
            return [{"var_smoothing": value} for value in (100, 1e-9, 10)]

    model = ReclaRegressor(Smoothing(), "ep", n_intervals=5).fit(*table)
    assert model.best_trial_.setting == {"var_smoothing": 1e-9}
    assert model.learner_.var_smoothing == 1e-9


@pytest.mark.parametrize("n_intervals", [None, list(range(2, 21, 2))])
def test_a_race_ends_losers_early_and_they_never_win(table, n_intervals):
    full, raced = (
        ReclaRegressor("lda", evaluator=name, n_intervals=n_intervals).fit(*table)
        for name in ("cv", "race")
    )
    dropped = [trial for trial in raced.trials_ if not trial.complete]
    assert dropped and all(len(trial.fold_scores) < 5 for trial in dropped)
    assert raced.best_trial_.score == min(t.score for t in raced.trials_ if t.complete)
    assert raced.best_trial_.score < 1.1 * full.best_trial_.score


def test_each_search_races_against_its_own_best(table):
    class Ruthless(KFold):
        def is_beaten(self, losses, best_losses):
            assert len(losses) == len(best_losses)
            return True

    def first(task):
        task.evaluate(task.split(8))
        task.evaluate(task.split(2))

    def second(task):
        task.evaluate(task.split(2))

    model = ReclaRegressor("lda", "ep", [first, second], Ruthless()).fit(*table)
    assert [trial.complete for trial in model.trials_] == [True, False, True]


def test_a_trial_budget_keeps_the_best_so_far(table):
    everything = ReclaRegressor("lda").fit(*table).trials_
    model = ReclaRegressor("lda", max_trials=4).fit(*table)
    assert model.trials_ == everything[:4]
    assert model.best_trial_.score == min(trial.score for trial in everything[:4])


def test_a_time_budget_ends_a_search_that_would_not_stop(table):
    def endless(task):
        while True:
            try:
                task.evaluate(np.random.default_rng(time.perf_counter_ns()).choice(task.y, 3))
            except Exception:
                continue

    assert len(ReclaRegressor("lda", search=endless, max_seconds=1e-9).fit(*table).trials_) == 1


def test_until_stale_gives_up_on_endless_repeats(table):
    def stuck(task):
        assert until_stale(iter(lambda: task.evaluate([10]), None), patience=1).n_intervals == 2

    assert len(ReclaRegressor("lda", "ep", stuck).fit(*table).trials_) == 1


def test_progress_goes_to_standard_error_on_request(table, capsys):
    ReclaRegressor("lda").fit(*table)
    assert capsys.readouterr() == ("", "")
    ReclaRegressor("lda", verbose=True, max_trials=3).fit(*table)
    output = capsys.readouterr()
    assert not output.out and "3/3" in output.err


class Raises(GaussianNB):
    def fit(self, X, y):
        if y.max() > 2:
            raise RuntimeError("too many")
        return super().fit(X, y)


class GivesNaN(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X) * np.nan


def fails(*arguments):
    raise KeyError("oops")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": Raises(), "n_intervals": 4}, "'Raises' failed on 4 intervals from 'ep'.*many"),
        ({"splitter": lambda y, n: y[10:60:10]}, "Splitter '<lambda>' failed on 2 .*make 6"),
        ({"learner": GivesNaN()}, "Learner 'GivesNaN' failed on 8 intervals.*NaN"),
        ({"splitter": lambda y, n: fails()}, "Splitter '<lambda>' failed on 8 intervals.*oops"),
        ({"search": fails}, "Search 'fails' failed on splitter 'ep'.*oops"),
        ({"metric": lambda a, b: np.nan}, "Metric '<lambda>' gave nan on 8 intervals"),
    ],
)
def test_a_failure_names_the_component_and_the_candidate(table, options, message):
    with pytest.raises(ComponentError, match=message):
        ReclaRegressor(**options).fit(*table)


def test_fixed_counts_use_the_splitters_own_cuts(table):
    model = ReclaRegressor("lda", "km", n_intervals=7).fit(*table)
    assert model.intervals_ == discretize(table[1], "km", 7)


@pytest.mark.parametrize("evaluator", ["cv", "race"])
def test_a_candidate_that_fails_is_recorded_and_the_search_goes_on(table, evaluator):
    with pytest.warns(FitFailedWarning, match="QuadraticDiscriminantAnalysis"):
        model = ReclaRegressor(QuadraticDiscriminantAnalysis(), evaluator=evaluator).fit(*table)
    failed = [trial for trial in model.trials_ if trial.failure]
    assert failed and not any(trial.complete for trial in failed)
    assert model.best_trial_.score < model.baseline_score_ / 2


@pytest.mark.parametrize("n_intervals", [None, [2, 9]])
def test_a_splitter_without_a_count_runs_once_with_no_search(table, n_intervals):
    def thirds(y, share=1 / 3, sample_weight=None):
        return np.quantile(y, [share, 1 - share])

    model = ReclaRegressor("lda", [thirds, "ep"], n_intervals=n_intervals).fit(*table)
    own = [(t.search, t.n_intervals) for t in model.trials_ if t.splitter == "thirds"]
    assert own == [("fixed", 3)]
    assert len(model.trials_) > 2
    assert len(discretize(table[1], thirds)) == 3


@pytest.mark.parametrize("prepares", [False, True])
def test_a_learner_may_ask_for_the_target_and_the_cuts(table, prepares):
    agreements = []

    def check(labels, target, cuts):
        agreements.append((np.digitize(target, cuts, right=True) == labels).all())

    class Soft(GaussianNB):
        def fit(self, X, y, target, cuts):
            check(y, target, cuts)
            return super().fit(X, y)

    class Preparing(Soft):
        def prepare(self, X_train, X_test, sample_weight=None):
            def answer(labels, target, cuts):
                return self.fit(X_train, labels, target, cuts).predict_proba(X_test)

            return answer

    model = ReclaRegressor(Preparing() if prepares else Soft(), "ew", n_intervals=[3, 12])
    model.fit(*table, sample_weight=1 + np.arange(200) % 3)
    assert agreements == [True] * 11
