import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.metrics import mean_absolute_error, median_absolute_error, r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from recla_core import ReclaRegressor, discretize

REPEATS = "Repeated rows fall into different folds."


def test_scikit_learns_checks():
    expected = {
        f"check_sample_weight_equivalence_on_{x}_data": REPEATS for x in ("dense", "sparse")
    }
    results = check_estimator(ReclaRegressor(), expected_failed_checks=expected, on_skip=None)
    assert len(results) > 50


def test_it_works_in_a_pipeline_a_parallel_grid_search_and_a_pickle(table):
    pipeline = make_pipeline(StandardScaler(), ReclaRegressor("lda", search="vni"))
    grid = {"reclaregressor__splitter": ["ep", "km"], "reclaregressor__search__step": [2, 3]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(*table)
    assert search.best_score_ > 0.9
    best, expected = search.best_estimator_, search.predict(table[0])
    assert (pickle.loads(pickle.dumps(best)).predict(table[0]) == expected).all()
    assert (clone(best).fit(*table).predict(table[0]) == expected).all()


def test_the_score_is_what_a_loop_by_hand_gives(table):
    X, y = table
    model = ReclaRegressor(GaussianNB(), "ep", evaluator=KFold(4), n_intervals=6).fit(X, y)
    labels = discretize(y, "ep", 6).assign(y)
    errors, constant_errors = np.empty(200), np.empty(200)
    for train, test in KFold(4).split(X):
        medians = np.array([np.median(y[train][labels[train] == k]) for k in range(6)])
        probabilities = GaussianNB().fit(X[train], labels[train]).predict_proba(X[test])
        expected_costs = probabilities @ np.abs(medians[:, None] - medians)
        errors[test] = np.abs(y[test] - medians[expected_costs.argmin(axis=1)])
        constant_errors[test] = np.abs(y[test] - np.median(y[train]))
    trial = model.best_trial_
    assert trial.score == pytest.approx(errors.mean())
    assert trial.fold_scores == pytest.approx(errors.reshape(4, 50).mean(axis=1))
    assert trial.interval_errors == pytest.approx([errors[labels == k].mean() for k in range(6)])
    assert model.baseline_score_ == pytest.approx(constant_errors.mean())


def test_auto_keeps_the_best_of_the_six_methods(table):
    auto = ReclaRegressor("lda").fit(*table)
    methods = {(trial.splitter, trial.search) for trial in auto.trials_}
    assert methods == {(a, b) for a in ("ep", "ew", "km") for b in ("vni", "ini")}
    alone = [ReclaRegressor("lda", *method).fit(*table).best_trial_.score for method in methods]
    assert auto.best_trial_.score == min(alone)
    assert auto.intervals_ == auto.best_trial_.intervals


def test_trials_make_a_data_frame(table):
    model = ReclaRegressor("lda", n_intervals=[2, 4]).fit(*table)
    frame = pd.DataFrame(model.trials_)
    assert frame["n_intervals"].tolist() == [2, 4] * 3
    assert frame["score"].min() == model.best_trial_.score
    assert {"cuts", "score_std", "interval_errors", "seconds"} < set(frame)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 20),  # Class medians 2, 20, 100 with shares 3/8, 2/8, 3/8.
        ({"point": "class"}, 2),
        ({"point": "mean"}, 45),
        ({"metric": "rmse"}, 45),
        ({"metric": "mape"}, 2),
    ],
)
def test_point_rules(options, expected):
    y = np.tile([1, 2, 7, 15, 25, 99, 100, 111], 5)
    model = ReclaRegressor(DummyClassifier(), lambda y, n: [10, 50], n_intervals=3, **options)
    assert model.fit(np.zeros((40, 1)), y).predict([[0]]) == pytest.approx([expected])


def test_a_classifier_without_probabilities_predicts_its_classs_median(table):
    model = ReclaRegressor(RidgeClassifier(), "ep", n_intervals=3, metric="rmse").fit(*table)
    assert (model.predict(table[0]) == model.class_values_[model.learner_.predict(table[0])]).all()


def test_a_callable_metric_may_give_one_loss_or_one_for_each_row(table):
    weights = np.arange(200) % 4 + 1.0
    scores = [
        ReclaRegressor("lda", "ep", n_intervals=5, metric=metric, point="median")
        .fit(*table, weights)
        .best_trial_.score
        for metric in ("mae", mean_absolute_error, lambda a, b: np.abs(a - b))
    ]
    assert scores == pytest.approx([scores[0]] * 3)


def test_auto_tries_each_point_rule_for_a_callable_metric(table):
    def score(point):
        model = ReclaRegressor(
            "lda", "ep", n_intervals=5, metric=median_absolute_error, point=point
        )
        return model.fit(*table).best_trial_.score

    assert score("auto") == min(map(score, ["median", "mean", "class"]))


def test_crps_of_a_sure_right_answer_is_zero_and_of_a_spread_is_below_its_mae(table):
    y = np.arange(60) % 3
    assert ReclaRegressor("knn", metric="crps").fit(y[:, None], y).best_trial_.score == 0
    crps, mae = (ReclaRegressor("lda", metric=m).fit(*table) for m in ("crps", "mae"))
    # For a normal distribution, CRPS is 0.71 of MAE; 19 levels put it at 0.74.
    assert crps.baseline_score_ / mae.baseline_score_ == pytest.approx(0.74, abs=0.02)


@pytest.mark.parametrize("learner", ["tree", "lda", KNeighborsClassifier()])
def test_weight_zero_is_leaving_the_row_out(table, learner):
    X, y = table
    weights = np.arange(200) % 3.0
    model = ReclaRegressor(learner, n_intervals=5)
    kept = weights > 0
    with_zeros = clone(model).fit(X, np.where(kept, y, 1e6), weights)
    without = model.fit(X[kept], y[kept], weights[kept])
    assert with_zeros.trials_ == without.trials_
    assert (with_zeros.predict_interval(X) == without.predict_interval(X)).all()


def test_whole_weights_give_the_cuts_and_medians_of_repeated_rows(table):
    X, y = table
    weights = np.arange(200) % 3 + 1
    model = ReclaRegressor("lda", "km", n_intervals=5)
    weighted = clone(model).fit(X, y, weights)
    repeated = model.fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert weighted.intervals_ == repeated.intervals_
    assert weighted.predict(X) == pytest.approx(repeated.predict(X))


@pytest.mark.parametrize(
    "learner",
    ["tree", "knn", KNeighborsClassifier(), make_pipeline(StandardScaler(), GaussianNB())],
)
def test_weights_reach_every_learner(learner):
    # Two thirds of the rows say 0, but nearly all the weight says 10.
    X, y = np.random.default_rng(0).normal(size=(150, 1)), np.tile([0, 0, 10], 50)
    model = ReclaRegressor(learner).fit(X, y, np.where(y, 100, 1))
    assert model.predict(X).mean() > 8


@pytest.mark.parametrize("evaluator", [3, StratifiedKFold(3, shuffle=True), KFold(3, shuffle=True)])
def test_any_evaluator_is_seeded_by_the_estimator(table, evaluator):
    first, again, other = (
        ReclaRegressor("lda", evaluator=evaluator, random_state=seed).fit(*table).trials_
        for seed in (0, 0, 1)
    )
    assert first == again != other
    assert len(first[0].fold_scores) == 3


def test_no_group_is_on_both_sides_of_a_fold():
    groups = np.arange(90) % 9

    class Spy(DecisionTreeClassifier):
        def prepare(self, X_train, X_test):
            overlaps.append(set(X_train.ravel()) & set(X_test.ravel()))
            return lambda labels: self.fit(X_train, labels).predict_proba(X_test)

    for evaluator in ("cv", GroupKFold(5)):
        overlaps = []
        model = ReclaRegressor(Spy(), evaluator=evaluator, n_intervals=[2, 3])
        model.fit(groups[:, None], np.arange(90.0), groups=[f"g{each}" for each in groups])
        assert overlaps == [set()] * 5


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_an_evaluator_that_splits_a_group_is_refused(table):
    with pytest.raises(ValueError, match="one group on both sides"):
        ReclaRegressor(evaluator=KFold()).fit(*table, groups=np.arange(200) % 7)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": LinearRegression()}, "must be a classifier"),
        ({"learner": GaussianNB}, "must be a name or a scikit-learn classifier"),
        ({"splitter": []}, "empty"),
        ({"search": 3}, "must be a name or a callable"),
        ({"search": lambda task: None}, "evaluated no candidate"),
        ({"evaluator": 1}, "n_splits"),
        ({"n_intervals": [4, 1000]}, "limit of 256"),
        ({"metric": "r2"}, "No metric is named 'r2'"),
        ({"metric": r2_score}, "higher value"),
        ({"point": "mode"}, "No point rule"),
        ({"max_trials": 0}, "max_trials"),
    ],
)
def test_a_bad_parameter_is_named(table, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ReclaRegressor(**options).fit(*table)


def test_a_failed_refit_leaves_the_fitted_model_whole(table):
    model = ReclaRegressor("lda").fit(*table)
    before = model.predict(table[0])
    with pytest.raises(ValueError, match="zero"):
        model.set_params(metric="mape").fit(table[0][:, :2], np.arange(200))
    assert (model.predict(table[0]) == before).all()


def test_an_option_goes_to_the_searches_that_have_it(table):
    model = ReclaRegressor("lda", ["auto"]).set_params(search__step=3).fit(*table)
    counts = [t.n_intervals for t in model.trials_ if (t.splitter, t.search) == ("ep", "vni")]
    assert counts[:2] == [8, 11]
    assert len({(trial.splitter, trial.search) for trial in model.trials_}) == 6
    with pytest.raises(ValueError, match="no option 'stride'"):
        ReclaRegressor().set_params(search__stride=3)


def test_weights_that_sum_to_one_do_not_weaken_logistic(table):
    model = ReclaRegressor("logistic", "ep", n_intervals=8)
    plain = model.fit(*table).best_trial_.score
    assert model.fit(*table, np.full(200, 1 / 200)).best_trial_.score == pytest.approx(plain)
