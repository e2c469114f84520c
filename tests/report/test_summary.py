import json

import numpy as np
import polars as pl
import pytest

from recla_core import ReclaRegressor, ThresholdClassifier, get
from recla_core.report import summarize
from recla_core.report.checking import check_by_refitting
from recla_core.report.sections import opening, sections
from recla_core.text import number


def test_held_out_figures_match_arithmetic_by_hand():
    X, y = [[0], [1], [1]] * 20, [0, 6, 6] * 20
    model = ReclaRegressor(splitter="ep", n_intervals=2).fit(X, y)
    summary = json.loads(json.dumps(summarize(model, y, X_test=[[0], [1]], y_test=[0, 8])))
    assert [(each["n_rows"], each["median"]) for each in summary["intervals"]] == [(20, 0), (40, 6)]
    expected = {"mae": 1, "baseline_mae": 4, "rmse": 2**0.5, "baseline_rmse": 4, "coverage": 0.5}
    assert {name: summary["held_out"][name] for name in expected} == pytest.approx(expected)


def test_each_category_gets_its_own_figures_and_rare_ones_share_a_line():
    X = pl.DataFrame({"kind": list("aaabbcdefghijk") * 10})
    y = np.where(X["kind"] == "a", 10.0, 20.0)
    model = ReclaRegressor("tree", "ep", n_intervals=2).fit(X, y)
    by_kind, by_size = summarize(model, y, X_test=X, y_test=y + 3 * (X["kind"] == "b").to_numpy())[
        "breakdown"
    ]
    found = [(each["name"], each["n_rows"], each["mae"]) for each in by_kind["groups"]]
    assert found[:2] + found[-1:] == [("a", 30, 0), ("b", 20, 3), ("all others", 30, 0)]
    assert [(each["name"], each["n_rows"]) for each in by_size["groups"]] == [
        ("10", 30),
        ("20", 110),
    ]


def test_a_shortened_tree_is_shown_with_its_own_error(table):
    model = ReclaRegressor("tree", "ep", n_intervals=12).fit(*table)
    section = sections(summarize(model, table[1], max_rules=3))["rules"]
    assert len(section.rows) == 3
    assert f"{model.rules(3).error:.3g}"[:-1] in section.text


def test_a_threshold_models_test_figures_match_arithmetic_by_hand():
    X, y = [[0], [1]] * 20, ["no", "yes"] * 20
    test = {"X_test": [[0], [0], [1], [1], [1]], "y_test": ["no", "yes", "yes", "no", "no"]}
    summary = json.loads(json.dumps(summarize(ThresholdClassifier().fit(X, y), y, **test)))
    assert (summary["held_out"]["recall"], summary["held_out"]["precision"]) == (1 / 2, 1 / 3)
    assert (summary["held_out"]["accuracy"], summary["baseline_accuracy"]) == (2 / 5, 3 / 5)


def test_test_rows_of_one_class_have_no_recall():
    X, y = [[0], [1]] * 20, ["no", "yes"] * 20
    summary = summarize(ThresholdClassifier().fit(X, y), y, X_test=[[0], [1]], y_test=["no", "no"])
    assert '"recall": null' in json.dumps(summary, allow_nan=False)
    assert opening(summary)[0] == "There is no held-out row where y is 'yes'."
    assert ["accuracy", "0.500"] in sections(summary)["measures"].rows


def test_a_model_that_only_remembers_its_groups_is_found_out():
    groups = np.arange(200) // 5
    generator = np.random.default_rng(0)
    X, y = generator.normal(size=(40, 2))[groups], generator.normal(size=40)[groups]
    learner = get("learner", "knn").set_params(n_neighbors=1)
    model = ReclaRegressor(learner, "ep", n_intervals=10).fit(X, y, groups=groups)
    figures = check_by_refitting(model, X, y, groups=groups).figures()
    assert np.abs(model.predict(X) - y).mean() < 0.3 * figures["baseline_mae"]
    assert figures["mae"] > 0.9 * figures["baseline_mae"]
    assert figures["n_rows"] == 200


@pytest.mark.parametrize(
    ("value", "near", "text"),
    [
        (0, 0, "0"),
        (47.6321, 0, "47.63"),
        (1200, 0, "1,200"),
        (-291506.4, 0, "-291,506"),
        (2020.256, 2, "2,020.256"),
        (1.23456e-10, 1, "1.235e-10"),
        (1e15 + 3, 5, "1000000000000003"),
    ],
)
def test_a_number_has_digits_enough_to_differ_from_its_neighbours(value, near, text):
    assert number(value, near) == text
