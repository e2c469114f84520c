import json

import numpy as np
import pytest

from recla_core import ReclaRegressor, get
from recla_core.report import summarize
from recla_core.report.checking import check_by_refitting
from recla_core.text import number


def test_held_out_figures_match_arithmetic_by_hand():
    X, y = [[0], [1], [1]] * 20, [0, 6, 6] * 20
    model = ReclaRegressor(splitter="ep", n_intervals=2).fit(X, y)
    summary = json.loads(json.dumps(summarize(model, y, X_test=[[0], [1]], y_test=[0, 8])))
    assert [(each["n_rows"], each["median"]) for each in summary["intervals"]] == [(20, 0), (40, 6)]
    expected = {"mae": 1, "baseline_mae": 4, "rmse": 2**0.5, "baseline_rmse": 4, "coverage": 0.5}
    assert {name: summary["held_out"][name] for name in expected} == pytest.approx(expected)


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
