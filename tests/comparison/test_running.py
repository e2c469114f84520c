import os
from threading import Lock

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_pinball_loss
from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import ExtraTreeRegressor

from recla_core import ReclaRegressor, compare

FOLDS = KFold(3, shuffle=True, random_state=1)
QUICK = ReclaRegressor("lda", "ep", n_intervals=[3, 6])


def errors(comparison, method):
    return comparison.folds.filter(pl.col("method") == method)["error"].to_list()


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [
        ("mae", "neg_mean_absolute_error"),
        ("rmse", "neg_root_mean_squared_error"),
        ("mape", "neg_mean_absolute_percentage_error"),
    ],
)
def test_errors_are_those_of_scikit_learns_nested_cross_validation(table, metric, scoring):
    plain = {"line": LinearRegression()}
    comparison = compare({"t": table}, plain, learners=["lda"], metric=metric, folds=FOLDS)
    for name, model in {**plain, "lda": ReclaRegressor("lda", metric=metric)}.items():
        expected = -cross_val_score(model, *table, cv=FOLDS, scoring=scoring)
        assert errors(comparison, name) == pytest.approx(expected)


def test_crps_scores_quantiles_and_takes_a_point_as_certain(table):
    def crps(model, X, y):
        levels = np.arange(1, 20) / 20
        losses = [mean_pinball_loss(y, model.predict(X, q), alpha=q) for q in levels]
        return 2 * np.mean(losses)

    methods = {"ours": QUICK, "line": LinearRegression()}
    by_crps, by_mae = (
        compare({"t": table}, methods, metric=m, folds=FOLDS) for m in ("crps", "mae")
    )
    expected = cross_val_score(QUICK, *table, cv=FOLDS, scoring=crps)
    assert errors(by_crps, "ours") == pytest.approx(expected)
    assert errors(by_crps, "line") == pytest.approx(errors(by_mae, "line"))


def test_methods_share_folds_and_seeds_and_the_seed_moves_them(table):
    twins = {"a": ExtraTreeRegressor(), "b": ExtraTreeRegressor()}
    first, other = (compare({"t": table}, twins, random_state=seed) for seed in (0, 1))
    assert errors(first, "a") == errors(first, "b") != errors(other, "a")
    assert twins["a"].random_state is None


def halves(y, n_intervals):
    return [np.median(y)]


@pytest.mark.parametrize(
    ("choices", "names"),
    [
        ({}, ["ep", "ew", "km"]),
        ({"splitters": [halves, "auto"], "learners": "lda"}, ["halves", "auto"]),
        ({"searches": ["vni", "ini"], "splitters": ["ew"]}, ["vni", "ini"]),
        (
            {"splitters": ["ep", "km"], "learners": ["lda", "knn"]},
            ["ep + lda", "ep + knn", "km + lda", "km + knn"],
        ),
    ],
)
def test_methods_are_named_by_what_sets_them_apart(table, choices, names):
    X, y = table
    comparison = compare({"t": (X[:16], y[:16])}, folds=2, **choices)
    assert comparison.errors["method"].to_list() == names
    assert comparison.failures.is_empty()


def test_a_plain_regressor_takes_text_and_gaps():
    X = pd.DataFrame({"kind": ["a", "b"] * 20, "size": [np.nan, 1, 2, 3] * 10})
    comparison = compare({"t": (X, [1, 9] * 20)}, {"line": LinearRegression()})
    assert errors(comparison, "line") == pytest.approx([0] * 5, abs=1e-9)


def test_groups_stay_whole():
    groups = np.arange(100) // 10
    X, y, tree = groups[:, None], groups % 2, {"tree": ExtraTreeRegressor()}
    assert max(errors(compare({"t": (X, y)}, tree), "tree")) == 0
    assert min(errors(compare({"t": (X, y, groups)}, tree), "tree")) > 0


def test_files_with_one_stem_keep_apart(tmp_path):
    paths = [tmp_path / "a" / "t.csv", tmp_path / "b" / "t.csv", tmp_path / "a" / "u.csv"]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        pl.DataFrame({"x": range(12), "y": range(0, 24, 2)}).write_csv(path)
    comparison = compare(paths, {"line": LinearRegression()})
    assert comparison.errors["table"].to_list() == [str(paths[0]), str(paths[1]), "u"]
    with pytest.raises(ValueError, match="given twice"):
        compare([paths[0], tmp_path / "b" / ".." / "a" / "t.csv"])


def broken(y, n_intervals):
    raise RuntimeError("no luck")


class PredictsNaN(DummyRegressor):
    def predict(self, X):
        return np.full(len(X), np.nan)


def test_a_failure_is_reported_and_the_rest_stand(table):
    methods = {
        "bad": ReclaRegressor("lda", broken, n_intervals=2),
        "nan": PredictsNaN(),
        "good": QUICK,
    }
    comparison = compare({"t": table}, methods, folds=2)
    assert comparison.ranks == {"good": 1}
    reasons = dict(comparison.failures.select("method", "failure").rows())
    assert reasons["bad"] == "Splitter 'broken' failed on 2 intervals. RuntimeError: no luck"
    assert "an error of nan" in reasons["nan"]


def test_workers_give_the_same_errors_though_one_crashes_and_one_cannot_be_sent(table):
    lock, home = Lock(), os.getpid()

    def crashes(y, n_intervals):
        assert os.getpid() != home
        os._exit(1)

    def locks(y, n_intervals):
        with lock:
            return [np.median(y)]

    bad = {each.__name__: ReclaRegressor("lda", each) for each in (locks, crashes)}
    comparison = compare({"t": table}, {**bad, "good": QUICK}, folds=2, n_jobs=2)
    assert set(comparison.failures["method"]) == set(bad)
    alone = compare({"t": table}, {"good": QUICK}, folds=2)
    assert errors(comparison, "good") == errors(alone, "good")


def test_progress_goes_to_standard_error(table, capsys):
    compare({"a": table, "b": table}, {"mean": DummyRegressor()}, verbose=True)
    out, err = capsys.readouterr()
    assert out == "" and "10/10" in err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tables": {}}, "no tables"),
        ({"tables": [(np.eye(3), [1, 2, 3])]}, "list of files"),
        ({"tables": {"t": np.eye(3)}}, r"must be \(X, y\)"),
        ({"tables": {"t": (np.eye(3), [1, np.nan, 3])}}, "Table 't': The target"),
        ({"splitters": ["kmeans"]}, "No splitter is named 'kmeans'"),
        ({"methods": {"x": ReclaRegressor(splitter="kmeans")}}, "No splitter is named 'kmeans'"),
        ({"methods": [LinearRegression()]}, "must map names"),
        ({"methods": {"x": LinearRegression}}, "must be a regressor"),
        ({"methods": {"x": LogisticRegression()}}, "is a classifier"),
        ({"methods": {"ep": QUICK}, "splitters": ["ep"]}, "Two methods are named 'ep'"),
        ({"metric": "r2"}, "No metric is named 'r2'"),
        ({"folds": 1}, "at least 2"),
    ],
)
def test_bad_input_is_refused_before_any_work(table, options, words):
    with pytest.raises((ValueError, TypeError, LookupError), match=words):
        compare(**{"tables": {"t": table}} | options)
