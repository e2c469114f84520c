"""No ordinary column may defeat a model that measures distances or slopes."""

import numpy as np
import pandas as pd
import pytest

from recla_core import ReclaEnsemble, ReclaRegressor, ThresholdClassifier
from recla_core.data.codes import far_codes, may_hold_codes
from recla_core.data.dataset import check_dataset

every_learner = pytest.mark.parametrize(
    "learner", ["knn", "lda", "linear", "logistic", "naive_bayes", "mlp"]
)


def line(n_rows, seed):
    draw = np.random.default_rng(seed)
    X = draw.uniform(size=(n_rows, 2))
    return X, 10 * X[:, 0] + draw.normal(scale=0.5, size=n_rows)


X, y = line(300, 0)
X_new, y_new = line(500, 1)


def fit(learner, X, y=y, **keywords):
    return ReclaRegressor(learner, "ep", n_intervals=10, evaluator=3).fit(X, y, **keywords)


def error(model, X=X_new):
    return np.abs(model.predict(X) - y_new).mean()


def with_codes(codes):
    X, y = line(750, 2)
    X[:450, 0] = np.resize(codes, 450)
    return X, y


@every_learner
@pytest.mark.parametrize("codes", [[999999999], [-99, 9998, 9999]])
def test_ordinary_values_are_seen_beside_a_huge_code_in_most_rows(learner, codes):
    # The noise alone gives 0.4, and a model that loses the column gives 2.5.
    assert error(fit(learner, *with_codes(codes))) < 0.9


def test_the_ensemble_sees_them_too_at_any_scale():
    X, y = with_codes([999999999])
    model = ReclaEnsemble(effort="fast").fit(X * 1e-200, y)
    assert error(model, X_new * 1e-200) < 0.5


def test_least_squares_keeps_its_slope_beside_a_huge_code():
    X, y = with_codes([999999999])
    model = ThresholdClassifier().fit(X, y > 5)
    assert model.score(X_new, y_new > 5) > 0.92
    assert model.coef_[0] == pytest.approx(1.5, abs=0.1)  # Of a step at the middle of 0 to 1.


def test_one_stray_code_is_found_among_many_rows():
    rows = np.random.default_rng(0).lognormal(size=(5000, 3)).round(1)
    rows[1, 1], rows[::2, 2] = -9999, np.nan
    assert may_hold_codes(rows, np.sort(rows[::5], axis=0)) == {1}
    assert [far_codes(column) for column in rows.T] == [[], [-9999], []]


@every_learner
@pytest.mark.parametrize("n_gaps", [1, 15])
@pytest.mark.parametrize("is_text", [False, True])
def test_a_few_gaps_in_an_idle_column_do_no_harm_when_new_rows_all_lack_it(
    learner, n_gaps, is_text
):
    idle = np.where(X[:, 1] > 0.5, "a", "b") if is_text else X[:, 1]
    whole = pd.DataFrame({"x": X[:, 0], "idle": idle})
    new = pd.DataFrame({"x": X_new[:, 0], "idle": np.nan})
    model = fit(learner, whole.assign(idle=whole["idle"].where(whole.index >= n_gaps)))
    low, high = model.predict_interval(new).T
    assert error(model, new) < 1.3 * error(fit(learner, X))
    assert np.mean((low <= y_new) & (y_new <= high)) > 0.8


def test_a_few_gaps_that_tell_of_the_target_are_used():
    gappy, raised = X.copy(), y.copy()
    gappy[:4, 1], raised[:4] = np.nan, 500
    model = ReclaRegressor("lda", "km", n_intervals=6).fit(gappy, raised)
    assert model.predict([[0.5, np.nan], [0.5, 0.5]]) == pytest.approx([500, 5], abs=1.5)


@every_learner
def test_tiny_features_and_tiny_weights_change_nothing(learner):
    weights = np.arange(300) % 3 + 1.0
    plain = fit(learner, X, sample_weight=weights).predict(X_new)
    tiny = fit(learner, X * 1e-200, sample_weight=weights * 1e-6).predict(X_new * 1e-200)
    assert np.abs(tiny - plain).mean() < 0.01


@pytest.mark.parametrize("factors", [1e-200, [1e-200, 1e200]])
def test_a_threshold_learns_from_tiny_features(factors):
    plain, tiny = (ThresholdClassifier().fit(X * each, y > 5) for each in (1, factors))
    assert tiny.threshold_ == pytest.approx(plain.threshold_)
    assert (tiny.predict(X_new * factors) == plain.predict(X_new)).all()


def test_many_text_columns_stay_one_feature_each():
    codes = np.random.default_rng(0).integers(26, size=(150, 100))
    table = pd.DataFrame(np.array(list("abcdefghijklmnopqrstuvwxyz"))[codes]).add_prefix("c")
    table["flag"] = ["yes", "no"] * 75
    assert check_dataset(table, np.arange(150)).encode()[1].shape[1] < 2000
    assert check_dataset(table.iloc[:, :4], np.arange(150)).encode()[1].shape[1] > 90


def test_rules_get_a_filler_of_few_digits_near_the_median():
    rows = np.c_[np.linspace(0, 1.0437, 200), np.arange(200) // 100 + 1993, np.full(200, 0.125)]
    rows[::9, 0] = np.nan
    features = check_dataset(rows, y[:200]).encode()[0].features
    assert [each.constant for each in features if each.kind == "value"] == [0.5, 1993, 0.125]
