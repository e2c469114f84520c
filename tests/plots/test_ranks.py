import matplotlib.pyplot as plt
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from recla_core import compare
from recla_core.plots.ranks import CriticalDifferenceDisplay

RANKS = {"d": 3.9, "a": 1.1, "b": 2.0, "c": 3.0}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(
    ("different", "groups"),
    [
        ("", ["abcd"]),
        ("da", ["abc", "bcd"]),
        ("ab ac ad", ["bcd"]),
        ("bc", ["ab", "cd"]),
        ("ab ac ad bc bd cd", []),
    ],
)
def test_a_bar_never_joins_methods_that_differ(different, groups):
    display = CriticalDifferenceDisplay(RANKS, different.split()).plot()
    bars = [list(line.get_xdata()) for line in display.ax_.lines if line.get_linewidth() > 2]
    assert bars == [[RANKS[group[0]], RANKS[group[-1]]] for group in groups]


@pytest.mark.parametrize(("n_tables", "n_bars", "title"), [(6, 0, "Holm"), (5, 1, "Too few")])
def test_it_draws_a_comparisons_tests(table, n_tables, n_bars, title):
    X, y = table
    tables = {str(n): (X[n::6], y[n::6]) for n in range(n_tables)}
    methods = {"mean": DummyRegressor(), "line": LinearRegression()}
    ax = plt.subplots()[1]
    assert len(compare(tables, methods, folds=2).plot(ax).groups) == n_bars
    assert title in ax.get_title()
    assert [text.get_text().strip() for text in ax.texts] == ["line (1.00)", "mean (2.00)"]


@pytest.mark.parametrize("n_methods", [1, 3, 30])
def test_names_fit_in_the_figure_and_stay_text(n_methods):
    ranks = {f"$\\nonsense{n}$ {'long ' * 20}": n + 1 for n in range(n_methods)}
    display = CriticalDifferenceDisplay(ranks).plot()
    display.figure_.draw_without_rendering()
    boxes = [text.get_window_extent() for text in display.ax_.texts]
    assert all(box.x0 >= 0 and box.x1 <= display.figure_.bbox.x1 for box in boxes)
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
