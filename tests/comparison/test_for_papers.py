from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict, cross_validate
from sklearn.tree import DecisionTreeClassifier

from recla_builtin.learners import OneModelPerCut
from recla_core import ReclaRegressor, compare, get, scorer

FOLDS = KFold(2, shuffle=True, random_state=1)
QUICK = {"splitters": "ep", "intervals": 6, "folds": FOLDS}


def test_several_metrics_come_from_one_set_of_fits(table):
    class Counting(LinearRegression):
        def fit(self, X, y):
            sizes.append(len(y))
            return super().fit(X, y)

    sizes, metrics = [], ["rmse", "nll", "coverage", "mae"]
    result = compare({"t": table}, {"line": Counting()}, learners="lda", metric=metrics, **QUICK)
    assert sizes == [100, 100] and result.metrics == metrics and result.failures.is_empty()
    model = ReclaRegressor("lda", "ep", n_intervals=6, metric="rmse")
    scoring = {"rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error"}
    scoring |= {name: scorer(name) for name in ("nll", "coverage")}
    expected = cross_validate(model, *table, cv=FOLDS, scoring=scoring)
    for name in metrics:
        signed = expected[f"test_{name}"] * (1 if name == "coverage" else -1)
        assert result[name].folds["error"][:2].to_list() == pytest.approx(signed)
        assert f"# {name}\n" in str(result)
    # A point has an error, but no density.
    assert list(result["mae"].ranks) == ["line", "ep + lda"]
    assert list(result["nll"].ranks) == ["ep + lda"] and "n/a" in str(result["nll"])


def test_a_metric_that_no_search_can_minimise_leaves_the_search_to_the_next(table):
    first, second = (
        compare({"t": table}, learners="lda", metric=metrics, **QUICK)["rmse"].errors
        for metrics in (["coverage", "rmse"], "rmse")
    )
    assert first.equals(second)


def shares(y, n_intervals, power=1):
    return np.quantile(y, (np.arange(1, n_intervals) / n_intervals) ** power)


@pytest.mark.parametrize(
    ("kind", "choices", "labels"),
    [
        (
            "learners",
            ["knn", get("learner", "knn").set_params(n_neighbors=9, scaling="minmax")],
            ["knn", "knn,n_neighbors=9,scaling=minmax"],
        ),
        (
            "learners",
            [DecisionTreeClassifier(max_depth=2), OneModelPerCut(LogisticRegression(C=2))],
            [
                "DecisionTreeClassifier,max_depth=2",
                "OneModelPerCut,estimator=LogisticRegression,estimator__C=2",
            ],
        ),
        ("splitters", [shares, partial(shares, power=2)], ["shares", "shares,power=2"]),
        ("decoders", {"flat": "uniform", "smooth": "kernel"}, ["flat", "smooth"]),
    ],
)
def test_options_show_in_the_labels(table, kind, choices, labels):
    result = compare({"t": table}, metric="crps", **{**QUICK, "learners": "lda", kind: choices})
    assert result.methods == labels
    assert result.errors["mean"].n_unique() == 2 and result.failures.is_empty()


def test_a_sweep_fits_each_count_and_draws_a_line_for_each_method(table):
    options = {"splitters": ["ep", "ew"], "learners": "lda", "folds": FOLDS}
    result = compare({"t": table}, ["median"], intervals=[8, 2], **options)
    assert result.methods[:2] == ["ep + 2 intervals", "ep + 8 intervals"]
    X, y = table
    expected = [
        np.abs(cross_val_predict(ReclaRegressor("lda", "ew", n_intervals=n), X, y, cv=FOLDS) - y)
        for n in (2, 8)
    ]
    ax = result.plot().ax_
    assert [text.get_text() for text in ax.get_legend().texts] == ["ep", "ew", "median"]
    np.testing.assert_allclose(ax.lines[1].get_xydata(), np.c_[[2, 8], np.mean(expected, axis=1)])
    # The unit of a second table moves no line.
    both = compare({"t": table, "u": (X, 1024 * y)}, ["median"], intervals=[8, 2], **options)
    lowest = result.errors["mean"].min()
    assert both.plot().lines["ew"][2] == pytest.approx(expected[0].mean() / lowest)
    plt.close("all")


def test_an_installed_regressor_is_a_baseline_by_name(table):
    methods = {"name": "ridge", "object": get("regressor", "ridge")}
    assert compare({"t": table}, methods, folds=2).ranks == {"name": 1.5, "object": 1.5}


def test_a_table_repeated_six_times_scores_as_the_table_itself(table):
    X, y = table
    tables = {"once": table, "six": (np.tile(X, (6, 1)), np.tile(y, 6))}
    result = compare(tables, ["regression_tree"], learners="knn", splitters="ep", intervals=12)
    errors = result.errors.pivot("table", index="method", values="mean")
    assert errors.select((pl.col("six") / pl.col("once")).is_between(0.8, 1.35)).to_series().all()
