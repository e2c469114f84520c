import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest

from recla_core import ThresholdClassifier
from recla_core.plots import ExplanationDisplay, ImportanceDisplay


@pytest.fixture(scope="module")
def fitted():
    values = np.random.default_rng(0).normal(size=(500, 14))
    X = pl.DataFrame(values, schema=[*"abcdefghijklm", "$cost$"])
    yield ThresholdClassifier().fit(X, values[:, -1] + values[:, 2] / 2 > 0), X
    plt.close("all")


def names(display):
    return [each.get_text() for each in display.ax_.get_yticklabels()]


def test_the_ten_strongest_columns_are_drawn_in_order_with_names_as_text(fitted):
    model, _ = fitted
    display = ImportanceDisplay.from_estimator(model)
    assert names(display)[:2] == [r"\$cost\$", "c"]
    widths = [bar.get_width() for bar in display.ax_.patches]
    assert widths == pytest.approx(sorted(model.mean_effects_, reverse=True)[:10])


def test_a_rows_bars_join_up_from_the_typical_row_to_its_own_score(fitted):
    model, X = fitted
    display = ExplanationDisplay.from_estimator(model, X, row=-1)
    starts, widths = np.array([(bar.get_x(), bar.get_width()) for bar in display.ax_.patches]).T
    ends = [*starts[1:], model.predict_score(X)[-1]]
    assert starts + widths == pytest.approx(ends)
    assert starts[0] == pytest.approx(model.explain(X[:1]).base)
    assert names(display)[-2:] == ["5 other columns", "This row"]
