import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from recla_core import Condition, ReclaRegressor


def conditions(columns, y):
    rules = ReclaRegressor("tree", time=None).fit(pd.DataFrame(columns), y).rules()
    return {tuple(map(str, rule.conditions)): (rule.prediction, rule.n_rows) for rule in rules.rows}


def test_rules_use_the_tables_own_names_categories_and_units():
    frame = pd.DataFrame({"floor area": [50, 50, 90, 90] * 10, "town": ["Porto", "Faro"] * 20})
    frame["town"] = frame["town"].where(frame["floor area"] == 90, "Porto")
    price = pd.Series([100, 100, 400, 300] * 10, name="price")
    rules = ReclaRegressor("tree").fit(frame, price).rules()
    assert "if floor area <= 70\n   then price in [100, 100], predict 100 (20 rows)" in rules
    assert {str(rule.conditions[-1]) for rule in rules.rows[1:]} == {
        "town is Faro",
        "town is Porto",
    }


def test_the_full_rules_give_exactly_the_predictions(table):
    frame = pd.DataFrame(table[0] * [1, 1e-6, 1e6, 1] + [0, 0, 0, 1e9], columns=list("abcd"))
    model = ReclaRegressor("tree", n_intervals=10).fit(frame, table[1])
    rules = model.rules(max_rules=None).rows
    assert sum(rule.n_rows for rule in rules) == 200
    for rule in rules:
        covered = frame.query(str(rule))
        assert len(covered) == rule.n_rows
        assert rule.exact and set(model.predict(covered)) == {rule.prediction}
        assert rule.low <= rule.prediction <= rule.high


def test_the_default_is_a_page_that_covers_every_row(table):
    rules = ReclaRegressor("tree", n_intervals=20).fit(*table).rules()
    assert len(rules.rows) == 12 and len(rules.splitlines()) < 50
    assert sum(rule.n_rows for rule in rules.rows) == 200
    assert "max_rules=None" in rules


def test_gaps_and_dates_are_put_in_words():
    assert conditions({"x": [1, 2, 3, None] * 10}, [0, 0, 0, 9] * 10) == {
        ("x is not missing",): (0, 30),
        ("x is missing",): (9, 10),
    }
    assert conditions({"x": [1, 2, 3, None] * 20}, [0, 0, 9, 0] * 20) == {
        ("(x <= 2 or x is missing)",): (0, 60),
        ("x > 2",): (9, 20),
    }
    days = pd.date_range("2024-01-01", periods=70)
    assert ("weekday of day is Sat or Sun",) in conditions({"day": days}, days.day_of_week > 4)
    assert ("day is up to 2024-01-20",) in conditions({"day": days}, np.arange(70) > 19)


def test_many_categories_are_named():
    towns = np.arange(800) % 40
    rules = conditions({"town": [f"t{each}" for each in towns]}, (towns < 3) * 10)
    assert rules[("town is t0, t1 or t2",)] == (10, 60)


@pytest.mark.parametrize("wrap", [lambda tree: tree, lambda t: make_pipeline(StandardScaler(), t)])
def test_scikit_learns_tree_has_rules_too(table, wrap):
    model = ReclaRegressor(wrap(DecisionTreeClassifier(max_depth=1)), "ep", n_intervals=2)
    rules = model.fit(*table).rules()
    assert [rule.conditions[0].column for rule in rules.rows] == ["x0", "x0"]


def test_other_learners_say_that_they_have_none(table):
    with pytest.raises(TypeError, match="learner='tree'"):
        ReclaRegressor("lda").fit(*table).rules()


def test_a_constant_has_one_rule(table):
    assert ReclaRegressor().fit(table[0], np.full(200, 7)).rules() == "y is always 7."


@pytest.mark.parametrize("max_rules", [4, None])
def test_a_rules_range_holds_about_80_percent_of_new_rows_on_a_long_tail(max_rules):
    draw = np.random.default_rng(0)
    X = pd.DataFrame({"x": draw.uniform(0, 3, 6000).round(3)})
    y = draw.lognormal(X["x"], 1)
    rules = ReclaRegressor("tree", "ep", n_intervals=4).fit(X[:1000], y[:1000]).rules(max_rules)
    new = X.assign(y=y)[1000:]
    inside = sum(
        new.query(str(rule))["y"].between(rule.low, rule.high).sum() for rule in rules.rows
    )
    assert 0.75 < inside / len(new) < 0.87


def test_the_page_names_the_one_category_that_is_left():
    found = conditions({"smoker": ["yes", "no"] * 20}, [5, 1] * 20)
    assert found == {("smoker is yes",): (5, 20), ("smoker is no",): (1, 20)}


def test_conditions_are_values():
    frame = pd.DataFrame({"town": ["Porto", "Faro"] * 20})
    rules = ReclaRegressor("tree").fit(frame, [5, 1] * 20).rules()
    assert rules.rows[0].conditions == (Condition("town", "in", ("Faro",)),)
    assert rules.met({"town": ["Porto", "Faro"]}).tolist() == [[False, True], [True, False]]


def test_a_shortened_list_shows_its_own_error(table):
    X, y = table
    model = ReclaRegressor("tree", "ep", n_intervals=20).fit(X, y)
    rules = model.rules(max_rules=3)
    by_list = rules.met(X) @ [rule.prediction for rule in rules.rows]
    assert rules.error == pytest.approx(np.abs(by_list - y).mean())
    assert f"misses training rows by {rules.error:.4g}" in " ".join(rules.split())
    assert model.rules(max_rules=None).error is None


@pytest.mark.parametrize("learner", ["scorecard", "tree"])
def test_control_characters_stay_text(learner):
    frame = pd.DataFrame({"a\x1b[2J": ["x\x07", "y\nz"] * 20, "b\x1b": np.arange(40) % 7})
    y = pd.Series(np.tile([50, 10], 20) + frame["b\x1b"], name="c\x1b")
    text = ReclaRegressor(learner, "ep", n_intervals=14).fit(frame, y).rules()
    assert r"a\x1b[2J" in text and r"b\x1b" in text and text.replace("\n", "").isprintable()
