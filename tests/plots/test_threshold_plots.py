import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline

from recla_core import Costs, LeastRecall, ReclaRegressor, ThresholdClassifier
from recla_core.plots import BoundaryDisplay, ThresholdCurveDisplay


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def rows(table):
    X, y = table
    noisy = y + np.random.default_rng(1).normal(scale=2, size=len(y))
    return pd.DataFrame(X, columns=list("abcd")), np.where(noisy > 11, "ill", "well")


def legend(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


def height_at(line, x):
    return line.get_ydata()[np.searchsorted(line.get_xdata(), x, side="right") - 1]


def test_the_curve_shows_what_each_threshold_gives_on_the_rows(rows):
    X, y = rows
    model = ThresholdClassifier("knn", pos_label="ill").fit(X, y)
    display = ThresholdCurveDisplay.from_estimator(model, X, y, metrics=["accuracy", "f1"])
    for line, metric in zip(display.lines_, [accuracy_score, f1_score], strict=True):
        for threshold in (-0.01, 0.1, 0.4, 0.5, 1.01):
            expected = metric(y == "ill", model.predict_score(X) > threshold)
            assert height_at(line, threshold) == pytest.approx(expected)
    assert legend(display)[::2] == [f"Accuracy {model.score(X, y):.3f}", "Threshold 0.5"]


@pytest.mark.parametrize(("objective", "best"), [("f1", np.max), (Costs(false_negative=4), np.min)])
def test_the_tuned_threshold_is_at_the_curves_best_point(rows, objective, best):
    model = ThresholdClassifier(threshold=objective).fit(*rows)
    display = ThresholdCurveDisplay.from_estimator(model)
    [line] = display.lines_
    assert height_at(line, model.threshold_) == best(line.get_ydata())
    assert "optimistic" in display.ax_.get_title()


def test_a_least_recall_is_drawn_with_precision_and_recall(rows):
    model, ax = ThresholdClassifier(threshold=LeastRecall(0.9)).fit(*rows), plt.subplots()[1]
    display = ThresholdCurveDisplay.from_estimator(model, ax=ax)
    assert [text.split()[0] for text in legend(display)] == ["Precision", "Recall", "Threshold"]
    assert np.isnan(display.lines_[0].get_ydata()[-1])
    assert display.ax_ is ax


@pytest.mark.parametrize("columns", [["a"], ["b", "a"]])
@pytest.mark.parametrize("regressor", [None, "knn", ReclaRegressor(n_intervals=2)], ids=str)
def test_the_rings_are_on_the_mistakes(rows, columns, regressor):
    X, y = rows
    model = ThresholdClassifier(regressor, pos_label="ill").fit(X[columns], y)
    display = BoundaryDisplay.from_estimator(model, X, y)
    wrong = model.predict(X) != y
    expected = np.c_[X[columns], y == "ill"][wrong, :2]
    np.testing.assert_allclose(display.mistakes_.get_offsets(), expected)
    assert legend(display)[1:3] == ["Positive: ill", f"{wrong.sum()} mistakes in 200"]


def test_the_line_in_the_plane_is_where_the_score_meets_the_threshold(rows):
    X, y = rows[0][["a", "b"]].to_numpy() * [1, 100], rows[1]
    display = BoundaryDisplay.from_estimator(ThresholdClassifier(threshold=0.3).fit(X, y), X, y)
    line = display.ax_.collections[-1].get_paths()[0].vertices
    np.testing.assert_allclose(LinearRegression().fit(X, y == "well").predict(line), 0.3)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.from_pandas])
def test_a_pipeline_that_picks_columns_by_name_is_drawn(rows, frame):
    X, y = frame(rows[0][["a", "b"]]), rows[1]
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["b"])), LinearRegression())
    display = BoundaryDisplay.from_estimator(ThresholdClassifier(pipeline).fit(X, y), X, y)
    assert not np.ptp(display.grid_scores, axis=1).any()
    assert np.ptp(display.grid_scores, axis=0).all()


@pytest.mark.filterwarnings("error")
def test_gaps_a_constant_column_and_rows_of_one_class_are_drawn(rows):
    X, y = rows[0][["a"]].assign(same=3.0), rows[1]
    model = ThresholdClassifier(threshold=9).fit(X, y)
    X = X[y == "ill"].reset_index(drop=True)
    X.loc[:4, "a"] = np.nan
    display = BoundaryDisplay.from_estimator(model, X, ["ill"] * len(X))
    assert legend(display)[2] == f"0 mistakes in {len(X) - 5}"


def test_names_and_labels_stay_text(rows):
    X, y = pd.DataFrame({r"$\oops$": rows[0].a}), np.where(rows[1] == "ill", "_a", "$x^^$")
    display = BoundaryDisplay.from_estimator(ThresholdClassifier().fit(X, y), X, y)
    picture = io.StringIO()
    with plt.rc_context({"svg.fonttype": "none"}):
        display.figure_.savefig(picture, format="svg")
    for text in (r">$\oops$<", ">Negative: $x^^$<", ">Positive: _a<"):
        assert text in picture.getvalue()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda m, X, y: BoundaryDisplay.from_estimator(m.fit(X, y), X, y), "one or two numeric"),
        (lambda m, X, y: BoundaryDisplay.from_estimator(m, X, y[:9]), "200 rows.* has 9"),
        (lambda m, X, y: BoundaryDisplay.from_estimator(m, X, y == "ill"), "label False"),
        (lambda m, X, y: BoundaryDisplay.from_estimator(m, X * np.nan, y), "Every row has a gap"),
        (lambda m, X, y: BoundaryDisplay.from_estimator(m.regressor_, X, y), "needs a Threshold"),
        (lambda m, X, y: ThresholdCurveDisplay.from_estimator(type(m)()), "not fitted"),
        (lambda m, X, y: ThresholdCurveDisplay.from_estimator(m), "no curve. Pass X and y"),
        (lambda m, X, y: ThresholdCurveDisplay.from_estimator(m, X), "both X and y"),
        (lambda m, X, y: ThresholdCurveDisplay.from_estimator(m, X, y, metrics="auc"), "'recall'"),
    ],
)
def test_bad_input_names_its_cause(rows, draw, message):
    X, y = rows
    with pytest.raises((ValueError, TypeError), match=message):
        draw(ThresholdClassifier().fit(X[["a"]], y), X, y)
