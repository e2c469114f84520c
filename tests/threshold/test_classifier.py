import datetime as dt

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.metrics import recall_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from recla_core import Costs, LeastRecall, ReclaRegressor, ThresholdClassifier, get, rank_features

FOLDS = KFold(5, shuffle=True, random_state=0)


@pytest.fixture(scope="module")
def cancer():
    X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    return train_test_split(X, 1 - benign, test_size=0.2, random_state=42)


@pytest.fixture
def rows(table):
    X, y = table
    return X, (y + np.random.default_rng(1).normal(scale=2, size=len(y)) > 11).astype(int)


@pytest.fixture
def frame(rows):
    X, y = rows
    return pd.DataFrame(
        {
            "size": np.where(np.arange(len(y)) % 7, X[:, 0], np.nan),
            "colour": np.where(X[:, 1] > 0, "red", "blue"),
            "count": pd.array((3 * X[:, 2]).astype(int), dtype="Int64"),
        }
    )


def unequal_to_repeats(estimator):
    reason = "Copies of a row fall into different folds; a weighted row falls into one."
    kinds = ("dense", "sparse")  # The folds set the probabilities, and a tuned threshold.
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@parametrize_with_checks(
    [ThresholdClassifier(), ThresholdClassifier(threshold="f1")],
    expected_failed_checks=unequal_to_repeats,
)
def test_it_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


def test_one_variable_on_the_breast_cancer_table(cancer):
    X, X_test, y, y_test = cancer
    model = ThresholdClassifier().fit(X[["worst concave points"]], y)
    found = [model.intercept_, *model.coef_, model.boundary_]
    assert found == pytest.approx([-0.296, 5.841, 0.136], abs=5e-4)
    assert model.score(X_test, y_test) == pytest.approx(0.9298, abs=5e-5)


@pytest.mark.parametrize(
    ("params", "accuracy"),
    [
        ({}, 0.9561),
        ({"regressor": "knn", "regressor__scaling": "none"}, 0.9561),
        ({"regressor": "knn", "regressor__scaling": "minmax"}, 0.9649),
        ({"regressor": "knn"}, 0.9474),
    ],
)
def test_all_variables_on_the_breast_cancer_table(cancer, params, accuracy):
    X, X_test, y, y_test = cancer
    model = ThresholdClassifier().set_params(**params).fit(X, y)
    assert model.score(X_test, y_test) == pytest.approx(accuracy, abs=5e-5)


def test_collinear_columns_get_the_minimum_norm_answer(rows):
    X, y = rows
    X = np.c_[X, 2 * X[:, 0], np.ones(len(X))]
    expected = np.linalg.pinv(X - X.mean(axis=0)) @ (y - y.mean())
    np.testing.assert_allclose(ThresholdClassifier().fit(X, y).coef_, expected, atol=1e-10)


def test_the_decision_function_is_the_score_minus_the_threshold(rows):
    X, y = rows
    model = ThresholdClassifier(threshold=0.3).fit(X, y)
    scores = LinearRegression().fit(X, y).predict(X)
    np.testing.assert_allclose(model.decision_function(X), scores - 0.3, atol=1e-10)
    assert model.predict(X).tolist() == (scores > 0.3).tolist()
    assert model.curve_ is None


@pytest.mark.parametrize("case", ["plain", "weights", "collinear", "seen in one fold"])
def test_the_curve_holds_the_scores_of_refitting_in_each_fold(rows, case):
    X, y = rows
    weights = np.random.default_rng(0).random(len(y)) if case == "weights" else None
    extra = {"collinear": X[:, 0] - X[:, 1], "seen in one fold": np.arange(len(y)) == 3}
    X = np.c_[X, extra[case]] if case in extra else X
    model = ThresholdClassifier(threshold="f1", evaluator=FOLDS).fit(X, y, weights)
    expected = cross_val_predict(
        LinearRegression(), X, y, cv=FOLDS, params={"sample_weight": weights}
    )
    np.testing.assert_allclose(model.curve_.scores, np.sort(expected), atol=1e-9)


@pytest.mark.parametrize("evaluator", ["cv", "repeated_cv", "holdout", "time_series"])
@pytest.mark.parametrize("n_towns", [3, 50])
def test_least_squares_tunes_as_scikit_learns_does_on_a_raw_table(frame, rows, evaluator, n_towns):
    frame["town"] = [f"town {row % n_towns}" for row in range(len(frame))]
    own, other = (
        ThresholdClassifier(regressor, "accuracy", evaluator=evaluator).fit(frame, rows[1])
        for regressor in (None, LinearRegression())
    )
    assert own.threshold_ == pytest.approx(other.threshold_, abs=1e-9)


def test_a_stratified_splitter_makes_the_folds_that_it_makes_in_scikit_learn(rows):
    X, y, folds = rows[0], np.arange(200) % 25 == 0, StratifiedKFold(4)
    model = ThresholdClassifier(threshold="f1", evaluator=folds).fit(X, y)
    expected = cross_val_predict(LinearRegression(), X, y, cv=folds)
    np.testing.assert_allclose(model.curve_.scores, np.sort(expected), atol=1e-9)


def test_tuning_uses_held_out_rows(rows):
    X, y = rows
    model = ThresholdClassifier(KNeighborsRegressor(1), "accuracy").fit(X, y)
    assert model.score(X, y) == 1
    assert model.curve_.accuracy.max() < 0.85


def test_tuning_keeps_groups_whole(rows):
    X, y = (np.repeat(each[:50], 6, axis=0) for each in rows)
    X += np.random.default_rng(0).normal(scale=0.05, size=X.shape)  # Alike, but not copies.
    model = ThresholdClassifier("knn", "accuracy").set_params(regressor__n_neighbors=1)
    assert model.fit(X, y).curve_.accuracy.max() > 0.98
    assert model.fit(X, y, groups=np.arange(300) // 6).curve_.accuracy.max() < 0.85


@pytest.mark.parametrize("regressor", [None, "knn"])
def test_copies_of_a_table_do_not_flatter_the_held_out_scores(regressor):
    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(100, 40)), generator.random(100) < 0.5
    model = ThresholdClassifier(regressor, "accuracy").fit(np.tile(X, (6, 1)), np.tile(y, 6))
    assert model.curve_.total == 600
    assert model.curve_.accuracy.max() < 0.67


@pytest.mark.parametrize("regressor", [None, "knn", "lda"])
@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_the_scale_of_the_columns_changes_nothing(rows, regressor, factor):
    X, y = rows
    plain, scaled = (ThresholdClassifier(regressor, "f1").fit(X * f, y) for f in (1, factor))
    np.testing.assert_allclose(scaled.curve_.scores, plain.curve_.scores, atol=1e-8)
    np.testing.assert_allclose(scaled.predict_proba(X * factor), plain.predict_proba(X), atol=1e-4)
    assert dict(rank_features(X * factor, y)) == pytest.approx(dict(rank_features(X, y)))


@pytest.mark.parametrize("call", [ThresholdClassifier().fit, rank_features])
@pytest.mark.parametrize("kind", [pd.Series, pd.DataFrame])
def test_a_target_whose_index_is_shuffled_is_refused(frame, rows, call, kind):
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\].*by position"):
        call(frame, kind(rows[1]).sample(frac=1, random_state=0))


def test_a_regressor_can_be_named(rows):
    named = ThresholdClassifier("ridge").fit(*rows).predict_score(rows[0])
    np.testing.assert_allclose(
        named, get("regressor", "ridge").fit(*rows).predict(rows[0]), atol=1e-9
    )


def test_the_default_regressor_has_no_options_to_set():
    with pytest.raises(ValueError, match="has no options"):
        ThresholdClassifier().set_params(regressor__alpha=1)


def test_folds_in_time_follow_a_date_column_whatever_the_order_of_the_rows(rows):
    X = pd.DataFrame({"x": rows[0][:, 0], "day": pd.date_range("2020-01-01", periods=200)})
    order = np.random.default_rng(0).permutation(200)
    model = ThresholdClassifier(threshold="f1", evaluator="time_series")
    expected = model.fit(X, rows[1]).curve_.scores
    found = model.fit(X.iloc[order], rows[1][order]).curve_.scores
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_tuning_counts_every_row_of_a_large_table():
    X = np.random.default_rng(0).normal(size=(60_000, 1))
    assert ThresholdClassifier(threshold="f1").fit(X, X[:, 0] > 2).curve_.total == 60_000


def test_costs_move_the_threshold_away_from_the_dearer_mistake(rows):
    low, high = (
        ThresholdClassifier(threshold=costs).fit(*rows).threshold_
        for costs in (Costs(false_negative=10), Costs(false_positive=10))
    )
    assert low < 0.4 < 0.6 < high


def test_a_least_recall_holds_when_many_rows_look_alike():
    # The marked rows hold 70% of the positives, so 75% needs all the others too.
    X = np.repeat([[1.0], [1.0], [0.0], [0.0]], [700, 100, 300, 2000], axis=0)
    y = np.repeat([1, 0, 1, 0], [700, 100, 300, 2000])
    model = ThresholdClassifier(threshold=LeastRecall(0.75)).fit(X, y)
    assert recall_score(y, model.predict(X)) == 1


@pytest.mark.filterwarnings("ignore:The model will give no probabilities")
def test_rounding_noise_does_not_break_ties(rows):
    X, y = rows
    model = ThresholdClassifier("knn", "f1").fit(X, y, np.where(y, 0.7, 0.1))
    assert len(model.curve_.scores) == 6
    three_of_five = ThresholdClassifier("knn", 0.6).fit(X[:5], [1, 1, 1, 0, 0])
    assert three_of_five.predict(X[:1]).tolist() == [0]


def test_a_class_of_one_row_can_be_tuned(rows):
    y = np.arange(200) == 0
    model = ThresholdClassifier("logistic", "accuracy").fit(rows[0], y)
    assert model.curve_.accuracy.max() == 199 / 200


def test_workers_give_the_same_threshold(rows):
    alone = ThresholdClassifier("knn", "f1").fit(*rows)
    with joblib.parallel_config("threading"):
        together = ThresholdClassifier("knn", "f1", n_jobs=2).fit(*rows)
    assert alone.curve_.true_positives.tolist() == together.curve_.true_positives.tolist()


def test_weight_zero_leaves_a_row_out_even_of_the_classes(rows):
    X, y = rows
    weights = np.arange(200) >= 20
    weighted = ThresholdClassifier(threshold="f1").fit(X, np.where(weights, y, 7), weights * 1.0)
    without = ThresholdClassifier(threshold="f1").fit(X[20:], y[20:])
    assert weighted.classes_.tolist() == [0, 1]
    assert weighted.threshold_ == pytest.approx(without.threshold_)


@pytest.mark.parametrize(
    "labels",
    [
        ["no", "yes"],
        [False, True],
        [-1, 1],
        [9, 10],
        [0.25, 0.75],
        [0, "ill"],
        [dt.date(2020, 1, 1), dt.date(2021, 1, 1)],
    ],
    ids=str,
)
def test_labels_of_any_type_come_back(rows, labels):
    X, y = rows
    expected = ThresholdClassifier().fit(X, y).predict(X)
    model = ThresholdClassifier().fit(X, [labels[each] for each in y])
    assert model.predict(X).tolist() == [labels[each] for each in expected]


@pytest.mark.parametrize("dtype", ["boolean", "Int64", "category", "string", object])
def test_a_pandas_target_of_any_type_scores_alike(rows, dtype):
    X, y = rows
    model = ThresholdClassifier().fit(X, pd.Series(y).astype(dtype))
    expected = ThresholdClassifier().fit(X, y).predict(X)
    assert model.predict(X).astype(int).tolist() == expected.tolist()


def test_pos_label_is_the_class_that_the_regression_sees_as_one(rows):
    X, y = rows
    usual = ThresholdClassifier(threshold=0.3).fit(X, y)
    model = ThresholdClassifier(threshold=0.3, pos_label="ill").fit(X, np.where(y, "ill", "well"))
    np.testing.assert_allclose(model.predict_score(X), usual.predict_score(X))
    assert (model.predict(X) == "ill").tolist() == usual.predict(X).tolist()


def test_scikit_learns_scorers_are_right_whichever_class_is_positive(rows):
    first, second = (
        cross_val_score(ThresholdClassifier(pos_label=label), *rows, scoring="roc_auc")
        for label in (0, 1)
    )
    np.testing.assert_allclose(first, second)
    assert first.min() > 0.7


@pytest.mark.parametrize(
    "classifier", [LogisticRegression(), KNeighborsClassifier(), LinearSVC()], ids=str
)
def test_a_classifier_keeps_its_own_decisions_at_one_half(rows, classifier):
    X, y = rows
    expected = classifier.fit(X, y).predict(X)
    assert ThresholdClassifier(classifier).fit(X, y).predict(X).tolist() == expected.tolist()


def test_a_recla_regressor_gets_the_raw_table(frame, rows):
    model = ThresholdClassifier(ReclaRegressor(n_intervals=2, point="mean"), "f1")
    assert model.fit(frame, rows[1]).score(frame, rows[1]) > 0.7
    assert "size" in str(model.regressor_.rules())


def test_a_pipeline_gets_the_raw_table(frame, rows):
    pipeline = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["colour"])), LinearRegression()
    )
    scores = ThresholdClassifier(pipeline, "f1").fit(frame, rows[1]).predict_score(frame)
    np.testing.assert_allclose(scores, pd.Series(rows[1]).groupby(frame.colour).transform("mean"))


def test_raw_tables_need_no_preparation(frame, rows):
    model = ThresholdClassifier().fit(frame, rows[1])
    assert model.coef_names_ == [
        *("size", "size is missing", "colour is blue", "colour is red", "count")
    ]
    reordered = pl.from_pandas(frame[["count", "colour", "size"]].assign(extra=1))
    assert model.predict(reordered).tolist() == model.predict(frame).tolist()
    assert np.isfinite(model.predict_score(frame.assign(colour="green"))).all()


def test_sparse_rows_tune_as_dense_ones_do(rows):
    X, y = rows
    dense = ThresholdClassifier(threshold="f1").fit(X, y)
    model = ThresholdClassifier(threshold="f1").fit(sparse.csr_array(X), y)
    assert model.threshold_ == pytest.approx(dense.threshold_)


@pytest.mark.parametrize("regressor", [None, LogisticRegression(), "logistic"], ids=str)
def test_the_class_changes_at_the_boundary(rows, regressor):
    X, y = 1000 - 50 * rows[0][:, :1], rows[1]
    model = ThresholdClassifier(regressor, 0.3).fit(X, y)
    assert model.predict([[model.boundary_ - 1e-6], [model.boundary_ + 1e-6]]).tolist() == [1, 0]


@pytest.mark.parametrize(("regressor", "width"), [(None, 2), ("knn", 1), (PoissonRegressor(), 1)])
def test_there_is_no_boundary_unless_one_variable_has_a_known_one(rows, regressor, width):
    assert not hasattr(ThresholdClassifier(regressor).fit(rows[0][:, :width], rows[1]), "boundary_")


def test_a_grid_search_reaches_the_options_of_a_named_learner(rows):
    X, y = rows[0] * [1, 1, 1000, 1000], rows[1]
    grid = {"regressor__scaling": ["none", "minmax"]}
    search = GridSearchCV(ThresholdClassifier("knn"), grid).fit(X, y)
    assert search.best_params_ == {"regressor__scaling": "minmax"}


@pytest.mark.parametrize(
    ("params", "y", "message"),
    [
        ({}, ["a", "b", "B", "a"], "3 classes: 'B', 'a', 'b'"),
        ({}, [0.1, 0.2, 0.3, 0.4], "use ReclaRegressor"),
        ({}, ["a"] * 4, "only one class, 'a'"),
        ({}, ["a", "b", np.nan, "a"], "missing.* row 2"),
        ({}, ["a", "", "a", "b"], "missing.* row 1"),
        ({}, pd.array([True, False, True, None]), "missing.* row 3"),
        ({}, np.array([0, np.nan, 1, np.nan]), "missing.* row 1"),
        ({}, [0, 1, 0], "X has 4 rows, but the target has 3"),
        ({"pos_label": "1"}, [0, 1, 0, 1], "'1' is not one of the target's: 0, 1"),
        ({"threshold": "roc_auc"}, [0, 1, 0, 1], "no threshold changes that metric"),
        ({"threshold": "recall"}, [0, 1, 0, 1], "LeastRecall"),
        ({"threshold": "acuracy"}, [0, 1, 0, 1], "'accuracy', 'balanced_accuracy', 'f1'"),
        ({"threshold": np.nan}, [0, 1, 0, 1], "finite number"),
        ({"regressor": "kn"}, [0, 1, 0, 1], "No regressor or learner is named 'kn'"),
        (
            {"regressor": LinearRegression},
            [0, 1, 0, 1],
            "must be a name or a scikit-learn regressor",
        ),
    ],
)
def test_bad_input_names_its_cause(params, y, message):
    with pytest.raises((ValueError, TypeError, LookupError), match=message):
        ThresholdClassifier(**params).fit([[1], [2], [3], [4]], y)
