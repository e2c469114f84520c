"""Targets and classes on which other libraries go wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from recla_core import ReclaRegressor, available

LEVELS = np.linspace(0, 1, 21)


def test_two_values_give_two_intervals_and_no_value_between():
    y = np.array([3] * 4 + [8] * 4)
    model = ReclaRegressor(n_intervals=3).fit(np.arange(8)[:, None] % 2, y)
    assert len(model.intervals_) == 2
    assert set(model.predict([[0], [1], [0.5]])) <= {3, 8}


@pytest.mark.parametrize("learner", available("learner"))
def test_a_constant_is_the_point_and_every_quantile(table, learner):
    model = ReclaRegressor(learner).fit(table[0], np.full(200, 4.2))
    assert set(model.predict(table[0])) == set(model.predict(table[0], LEVELS).ravel()) == {4.2}
    assert set(model.predict_distribution(table[0]).mean()) == {4.2}


@pytest.mark.parametrize("learner", ["tree", "knn", "lda"])
@pytest.mark.parametrize("outlier", [1e9, -1e9])
def test_an_outlier_leaves_ordinary_rows_alone(table, learner, outlier):
    X, y = table
    model = ReclaRegressor(learner).fit(X, np.r_[outlier, y[1:]])
    assert np.abs(model.predict(X[1:]) - y[1:]).mean() < 1


@pytest.mark.parametrize(("scale", "shift"), [(1e-10, 0), (1, 1e15), (1, -7)])
def test_tiny_far_and_negative_targets_give_the_same_predictions(scale, shift):
    y = np.arange(60) % 6 + 1.0
    model = ReclaRegressor().fit(y[:, None], y * scale + shift)
    assert (model.predict(y[:, None]) == y * scale + shift).all()


@pytest.mark.parametrize("learner", ["tree", "lda", "knn"])
def test_exact_zeros_keep_their_share(learner):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(3000, 2))
    y = np.exp(X[:, 0] + generator.normal(size=3000)) * (generator.random(3000) > 0.23)
    model = ReclaRegressor(learner, search="ini").fit(X[:1000], y[:1000])
    predicted = model.predict_distribution(X[1000:])
    assert predicted.cdf(0).mean() == pytest.approx(0.23, abs=0.035)
    assert np.mean(predicted.quantile(0.03) == 0) > 0.9
    assert not predicted.cdf(-1e-300).any()


def test_quantiles_of_counts_are_counts(table):
    y = np.random.default_rng(0).poisson(np.exp(1 + table[0][:, 0] / 2))
    predicted = ReclaRegressor("lda").fit(table[0], y).predict_distribution(table[0])
    assert set(predicted.quantile(LEVELS).ravel()) | set(predicted.sample(9).ravel()) <= set(y)


@pytest.mark.parametrize(
    ("value", "cause"),
    [(np.nan, "NaN"), (-np.inf, "infinity"), ("ten", "'ten'"), (None, "None"), (pd.NA, "NA")],
)
def test_a_bad_target_names_the_cause_and_the_first_row(value, cause):
    with pytest.raises(ValueError, match=f"{cause}.* in row 2"):
        ReclaRegressor().fit(np.eye(5), pd.Series([1, 2, value, 4, value], dtype=object))


def test_mape_refuses_a_zero_and_offers_another_metric():
    with pytest.raises(ValueError, match=r"divides by the target.*zero.*'mae'"):
        ReclaRegressor(metric="mape").fit(np.eye(5), [3, 0, 1, 2, 4])


@pytest.mark.parametrize("learner", available("learner"))
def test_five_rows_fit_with_fewer_folds_but_give_no_interval(learner):
    X, y = np.arange(5)[:, None], [1, 2, 3, 4, 5]
    model = ReclaRegressor(learner).fit(X, y)
    assert len(model.best_trial_.fold_scores) < 5
    assert ((model.predict(X) >= 1) & (model.predict(X) <= 5)).all()
    with pytest.raises(ValueError, match="Too few rows to calibrate a 90% interval"):
        model.predict_interval(X)


def test_more_than_ten_classes_keep_their_order(table):
    model = ReclaRegressor(LogisticRegression(C=100, max_iter=999), "ep", n_intervals=23)
    assert model.fit(*table).score(*table) > 0.94


def test_a_fold_with_one_class_has_a_finite_score():
    y = np.array([0.0] * 8 + [5, 5])
    model = ReclaRegressor(LogisticRegression(), evaluator=KFold(5)).fit(y[:, None], y)
    assert model.best_trial_.fold_scores.tolist() == [0, 0, 0, 0, 5]
