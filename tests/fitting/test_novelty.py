import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

from recla_core import ReclaEnsemble, ReclaRegressor, get

MODELS = {
    "default": ReclaRegressor(splitter="ep", n_intervals=16),
    "tree": ReclaRegressor("tree", "ep", n_intervals=16),
    "ensemble": ReclaEnsemble("fast", evaluator=3),
}
each_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def dated(drift, n_rows=600):
    draw = np.random.default_rng(0)
    X = pd.DataFrame({"x": draw.uniform(size=n_rows), "day": pd.date_range("2020", periods=n_rows)})
    return X, 20 + 5 * X["x"].to_numpy() + drift * np.linspace(0, 1, n_rows) + draw.normal(
        size=n_rows
    )


def coverage(model, X, y):
    low, high = model.predict_interval(X).T
    return np.mean((low <= y) & (y <= high))


def width(model, X):
    return np.diff(model.predict_interval(X)).mean()


@each_model
def test_later_rows_are_covered_under_drift_and_earlier_rows_are_left_alone(model):
    X, y = dated(drift=30)
    order = np.random.default_rng(0).permutation(480)
    timed = clone(model).fit(X.iloc[order], y[order])
    plain = clone(model).set_params(time=None).fit(X.iloc[order], y[order])
    assert coverage(timed, X[480:], y[480:]) > 0.8
    assert (timed.predict_interval(X[:480]) == plain.predict_interval(X[:480])).all()
    assert width(timed, X[580:]) > width(timed, X[480:500])
    assert (timed.backtest_.column, timed.backtest_.end) == ("day", "2021-04-24")
    assert timed.backtest_.figures["mae"] > timed.held_out_["mae"]
    assert plain.backtest_ is None


@each_model
def test_without_drift_later_rows_are_hardly_widened(model):
    X, y = dated(drift=0)
    timed, plain = (clone(model).set_params(time=t).fit(X[:480], y[:480]) for t in ("day", None))
    assert width(timed, X[480:]) < 1.1 * width(plain, X[480:])


def test_a_batch_of_earlier_and_later_rows_gets_what_each_gets_alone():
    X, y = dated(drift=30)
    model = clone(MODELS["default"]).fit(X[:480], y[:480].round())
    rows = X.iloc[[590, 3, 500, 200]]
    alone = [model.predict_distribution(rows[n : n + 1]) for n in range(4)]
    together = model.predict_distribution(rows)
    levels = [0.01, 0.3, 0.97]
    assert (together.quantile(levels) == np.vstack([each.quantile(levels) for each in alone])).all()
    assert (together.quantile(levels) % 1 == 0).all()
    np.testing.assert_allclose(together.mean(), [each.mean()[0] for each in alone])


def test_a_year_can_be_the_time_and_its_rows_stay_together():
    X, y = dated(drift=30)
    X = X.drop(columns="day").assign(year=2000 + np.arange(600) // 60)
    model = clone(MODELS["tree"]).set_params(time="year").fit(X[:480], y[:480])
    assert model.backtest_.end == "2007"
    assert model.backtest_.figures["n_rows"] % 60 == 0
    assert coverage(model, X[480:], y[480:]) > 0.8


def test_a_pipeline_on_the_raw_table_is_backtested_too():
    X, y = dated(drift=30)
    learner = make_pipeline(
        make_column_transformer(("passthrough", ["x"])), LinearDiscriminantAnalysis()
    )
    model = ReclaRegressor(learner, "ep", n_intervals=8).fit(X[:480], y[:480])
    assert model.backtest_.figures["coverage_before"] < 0.7
    assert coverage(model, X[480:], y[480:]) > 0.8


def test_of_two_dates_the_later_is_the_time():
    X, y = dated(drift=0, n_rows=100)
    X.insert(0, "born", X["day"] - pd.to_timedelta(10_000 * X["x"], unit="D"))
    assert ReclaRegressor("lda", n_intervals=4).fit(X, y).backtest_.column == "day"


@pytest.mark.parametrize(
    ("time", "message"), [("when", "time is 'when', but .*'day'"), ("town", "dates or numbers")]
)
def test_a_time_that_is_no_time_is_refused(time, message):
    X, y = dated(drift=0, n_rows=50)
    with pytest.raises(ValueError, match=message):
        ReclaRegressor("lda", time=time).fit(X.assign(town="Hill"), y)


def test_time_series_folds_follow_the_time_column_in_any_order_of_rows():
    days = np.random.default_rng(0).integers(30, size=200).astype(float)
    for train, test in get("evaluator", "time_series").split(days[:, None], time=days):
        assert days[train].max() < days[test].min()
    X, y = dated(drift=30)
    model = ReclaRegressor("lda", "ep", evaluator="time_series", n_intervals=8)
    order = np.random.default_rng(0).permutation(600)
    in_order = model.fit(X, y).best_trial_.score
    assert model.fit(X.iloc[order], y[order]).best_trial_.score == pytest.approx(in_order)


@each_model
def test_design_points_are_calibrated_at_the_points_and_between_them(model):
    draw, points = np.random.default_rng(0), np.arange(12.0)[:, None]
    X, fresh, between = (
        each.repeat(n, axis=0) for each, n in [(points, 20), (points, 200), (points[1:] - 0.5, 50)]
    )
    y, y_fresh, y_between = (
        7 * each[:, 0] + draw.normal(size=len(each)) for each in (X, fresh, between)
    )
    model = clone(model).set_params(**{"n_intervals": 48} if hasattr(model, "n_intervals") else {})
    assert 0.85 < coverage(model.fit(X, y), fresh, y_fresh) < 0.96
    assert coverage(model, between, y_between) > 0.85


@each_model
def test_an_interval_outside_the_training_range_is_wider_than_inside(model):
    draw = np.random.default_rng(0)
    X = draw.uniform(size=(300, 2))
    model = clone(model).fit(X, 10 * X[:, 0] + draw.normal(size=300))
    inside = np.diff(model.predict_interval(X)).max()
    assert width(model, [[2, 0.5]]) > inside
    assert width(model, [[-1, 0.5]]) > inside
    assert width(model, [[0.5, 2]]) < 1.2 * inside  # The second column has no effect.
