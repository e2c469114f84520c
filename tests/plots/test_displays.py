import numpy as np
import polars as pl
import pytest
from matplotlib import pyplot as plt

from recla_core import ReclaRegressor
from recla_core.plots import (
    CalibrationDisplay,
    CutsDisplay,
    DistributionDisplay,
    PredictionDisplay,
    TrialsDisplay,
)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def model(table):
    X, y = table
    # As mathematics, this name would fail to parse.
    return ReclaRegressor("lda", n_intervals=[2, 6]).fit(X, pl.Series(r"$a_b_\nosuch$", y))


def legend(display):
    return [text.get_text() for text in display.ax_.get_legend().get_texts()]


def test_trials_have_a_line_for_each_method_and_the_winner_is_called_optimistic(model):
    display = TrialsDisplay.from_estimator(model)
    assert legend(display)[:3] == ["ep + fixed", "ew + fixed", "km + fixed"]
    assert legend(display)[3].endswith("(optimistic)")
    drawn = np.concatenate([line.get_xydata() for line in display.ax_.lines[:3]])
    assert drawn.tolist() == [[trial.n_intervals, trial.score] for trial in model.trials_]


def test_the_histogram_holds_every_row_and_each_cut(model, table):
    ax = CutsDisplay.from_estimator(model, table[1]).ax_
    assert sum(bar.get_height() for bar in ax.patches) == 200
    assert [line[0, 0] for line in ax.collections[0].get_segments()] == list(model.intervals_.cuts)


def test_an_outlier_is_counted_and_does_not_flatten_the_histogram():
    ax = CutsDisplay([*range(100), 1e9], [50]).plot().ax_
    assert ax.get_xlim()[1] < 200
    assert "1 of 101 rows" in ax.get_xlabel()


@pytest.mark.parametrize("digits", [0, 3])
def test_a_long_tail_gets_a_logarithmic_axis_and_loses_no_row(digits):
    y = np.r_[0, np.random.default_rng(0).lognormal(3, 2.5, 499).round(digits)]
    ax = CutsDisplay(y, [10, 100]).plot().ax_
    assert (ax.get_xscale(), sum(bar.get_height() for bar in ax.patches)) == ("symlog", 500)


def test_the_bars_of_a_distribution_hold_its_probability(model, table):
    X, y = table
    ax = DistributionDisplay.from_estimator(model, X, y, row=3).ax_
    assert 0.99 <= ax.patches[-1].get_data().values.sum() <= 1 + 1e-9
    assert [line.get_xdata()[0] for line in ax.lines] == [model.predict(X)[3], y[3]]


def test_rows_are_marked_by_whether_their_interval_covers_them():
    actual, intervals = np.array([1.0, 2, 3, 9]), np.array([[0, 3.0]] * 4)
    display = PredictionDisplay(actual, np.full(4, 2.0), intervals, 0.9).plot()
    assert legend(display) == ["inside its 90% interval: 75.0%", "outside: 25.0%"]
    assert display.ax_.lines[1].get_xydata().tolist() == [[9, 2]]


def test_calibration_shows_the_share_that_each_interval_covers(model, table):
    X, y = table
    display = CalibrationDisplay.from_estimator(model, X, y)
    for stated, observed in display.ax_.lines[-1].get_xydata():
        low, high = model.predict_interval(X, stated).T
        assert observed == np.mean((low <= y) & (y <= high))


def test_a_name_with_dollar_signs_is_no_mathematics(model, table):
    figure, axes = plt.subplots(3)
    CutsDisplay.from_estimator(model, table[1], ax=axes[0])
    DistributionDisplay.from_estimator(model, *table, ax=axes[1])
    PredictionDisplay.from_estimator(model, *table, ax=axes[2])
    figure.draw_without_rendering()
    assert all(r"\$a_b_\nosuch\$" in ax.get_xlabel() for ax in axes)
