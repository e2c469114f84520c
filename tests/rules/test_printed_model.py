"""What is printed is the model: a reader of the text gets what `predict` gives."""

import ast
import operator
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from recla_core import ReclaRegressor

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
DAYS = "Mon Tue Wed Thu Fri Sat Sun".split()  # noqa: SIM905
SIGNS = {"<=": operator.le, ">": operator.gt, "is up to": operator.le, "is after": operator.gt}


def number(text):
    """Read a number, or a date as days."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return days(pd.Timestamp(text))
    return float(text.replace(",", ""))


def days(moment):
    return (moment - pd.Timestamp(0)) / pd.Timedelta(days=1)


class Reader:
    """Works through printed rules as a person would, from the text alone."""

    def __init__(self, text, frame):
        self.frame, self.fillers = frame.reset_index(drop=True), {}
        flat = " ".join(text.split())
        if found := re.search(r"An empty cell counts as: (.*?)\.(?: if |$)", flat):
            self.fillers = dict(each.split(" ", 1) for each in found[1].split(", "))

    def column(self, words):
        part, _, name = words.rpartition(" of ")
        cells = self.frame[name]
        if cells.dtype.kind != "M":
            return cells.astype(float).fillna(float(self.fillers.get(name, "nan")))
        cells = cells.fillna(pd.Timestamp(self.fillers[name]))
        if part == "month":
            return cells.dt.month.map(lambda month: MONTHS[month - 1])
        if part == "weekday":
            return cells.dt.day_of_week.map(DAYS.__getitem__)
        return cells.dt.hour + cells.dt.minute / 60 if part == "hour" else days(cells)

    def meets_all(self, words):
        outside_quotes = r" and (?=(?:[^']*'[^']*')*[^']*$)"
        return np.all([self.meets(each) for each in re.split(outside_quotes, words)], axis=0)

    def meets(self, words):
        if found := re.fullmatch(r"\((.*) or (\w+) is missing\)", words):
            return self.meets(found[1]) | self.frame[found[2]].isna()
        found = re.fullmatch(r"(?P<a>\S+) < (?P<x>.+) <= (?P<b>\S+)", words) or re.fullmatch(
            r"(?P<x>\w+) is after (?P<a>.+), up to (?P<b>.+)", words
        )
        if found:
            return self.column(found["x"]).between(number(found["a"]), number(found["b"]), "right")
        if found := re.fullmatch(r"(.+?) (<=|>|is up to|is after) (.+)", words):
            return SIGNS[found[2]](self.column(found[1]), number(found[3]))
        name, negation, listed = re.fullmatch(r"(.+?) is (not |none of |)(.+)", words).groups()
        if " of " in name:
            order, names = MONTHS + DAYS, re.split(" or | to ", listed)
            return self.column(name).isin(order[order.index(names[0]) : order.index(names[-1]) + 1])
        names = re.findall(r"('[^']*'|.+?)(?:, | or |$)", listed)
        known = [ast.literal_eval(n) if n[0] == "'" else n for n in names if n != "missing"]
        cells = self.frame[name]
        return (cells.isin(known) | (cells.isna() & ("missing" in names))) != bool(negation)

    def points(self, line):
        points, words = line.split(" ", 1)
        amount, _, conditions = re.fullmatch(r"(.*?)(,? ?\bif (.*))?", words).groups()
        total = float(points) * (self.meets_all(conditions) if conditions else 1)
        if not amount:
            return total
        per, name, way, start, stop = re.fullmatch(
            r"for each (\S+?)(?: days)? of (.+) (above|after|below|before) (.+), \w+ to (.+)",
            amount,
        ).groups()
        sign = 1 if way in ("above", "after") else -1
        gone = (sign * (self.column(name) - number(start))).clip(
            0, abs(number(stop) - number(start))
        )
        return total * gone / (1 if per == "day" else float(per))


def predict_from_scorecard(text, frame):
    heading, lines, table, _ = text.split("\n\n")
    reader = Reader(text, frame)
    totals = float(re.search(r"Start with (-?\d+) points", heading)[1])
    for line in re.split(r"\n *(?=[+-]\d+ (?:if|for) )", lines.strip()):
        totals = totals + reader.points(" ".join(line.split()))
    entries = np.array([list(map(number, row.split()[:2])) for row in table.splitlines()[1:]])
    return np.interp(totals, *entries.T)


def predict_from_tree(text, frame):
    reader, predictions = Reader(text, frame), np.full(len(frame), np.nan)
    for rule in text.split("\n\n")[1:]:
        asked, value = re.match(r"if (.*) then .* predict (\S+) ", " ".join(rule.split())).groups()
        meets = reader.meets_all(asked)
        assert np.isnan(predictions[meets]).all()
        predictions[meets] = number(value)
    return predictions


DISTRICTS = ["harbour", "hill", "old town", "rock and roll", "missing", "a, b", None]


def homes(n_rows, seed, hours=False):
    draw = np.random.default_rng(seed)
    offsets = pd.to_timedelta(draw.integers(0, 900 * 24, n_rows), "h")
    frame = pd.DataFrame(
        {
            "area": np.where(draw.random(n_rows) < 0.1, np.nan, draw.uniform(40, 200, n_rows)),
            "built": draw.integers(1900, 2020, n_rows),
            "district": draw.choice(DISTRICTS, n_rows),
            "street": draw.choice([*(f"s{i}" for i in range(40)), None], n_rows),
            "sold": pd.Timestamp("2022-01-01") + (offsets if hours else offsets.floor("D")),
        }
    )
    area, sold = frame["area"].fillna(20), frame["sold"].dt
    price = 200 + 2 * area + (area - 80).clip(0) * (frame["built"] > 1985)
    price += 90 * frame["district"].isin(["harbour", "rock and roll", "missing", None])
    price += 300 * frame["street"].isin(["s3", "s17", None]) + 5 * sold.hour
    price += offsets.days / 10 + 60 * (sold.day_of_week > 4) + 60 * (sold.month > 9)
    return frame, (price + draw.normal(0, 10, n_rows)).rename("price") * 1000


def awkward_rows(hours):
    """New rows with unknown categories, gaps in every column, and values far out of range."""
    frame, _ = homes(600, 1, hours)
    frame.loc[:40, "district"] = frame.loc[30:70, "street"] = "never seen"
    frame.loc[80:100, "area"], frame.loc[100:120, "built"] = 1e9, -5
    frame.loc[120:140, "sold"] = pd.Timestamp("2040-02-29")
    frame.loc[140:300, "area"] = np.arange(40.0, 201)
    return frame.mask(np.random.default_rng(2).random(frame.shape) < 0.05)


@pytest.mark.parametrize(
    ("options", "hours"),
    [
        ({"metric": "mae"}, False),
        ({"metric": "rmse"}, True),
        ({"metric": "mape"}, False),
        ({"metric": "crps"}, True),
        ({"point": "class"}, False),
    ],
)
def test_the_printed_scorecard_gives_what_predict_gives(options, hours):
    model = ReclaRegressor(splitter="ep", n_intervals=30, evaluator=2, time=None, **options)
    text, new = str(model.fit(*homes(1000, 0, hours)).rules()), awkward_rows(hours)
    assert all(word in text for word in ("for each", "district is", "street is", "of sold"))
    assert predict_from_scorecard(text, new) == pytest.approx(model.predict(new), rel=1e-12)
    assert not re.search(r"\d{8}", text) and max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize("hours", [False, True])
def test_the_printed_tree_gives_what_predict_gives(hours):
    model = ReclaRegressor("tree", "ep", n_intervals=12, evaluator=2, time=None)
    frame, price = homes(400, 0, hours)
    model.set_params(learner__min_samples_leaf=8).fit(frame, price)
    new = awkward_rows(hours)
    by_text = predict_from_tree(model.rules(max_rules=None), new)
    assert by_text == pytest.approx(model.predict(new), rel=1e-12)


def test_the_data_of_a_scorecard_gives_what_predict_gives():
    model = ReclaRegressor(splitter="ep", n_intervals=30, evaluator=2, time=None)
    rules, new = model.fit(*homes(300, 0)).rules(), awkward_rows(False)
    totals = rules.start + rules.points(new).sum(axis=1)
    table = np.array([(entry.total, entry.prediction) for entry in rules.table])
    assert np.interp(totals, *table.T) == pytest.approx(model.predict(new), rel=1e-12)
    assert [sum(entry.probabilities) for entry in rules.table] == pytest.approx([1] * len(table))


def test_a_scikit_learn_tree_agrees_with_its_rules_on_a_float32_boundary():
    frame = pd.DataFrame({"x": [0.1, 0.2, 0.7, 0.8] * 10})
    model = ReclaRegressor(DecisionTreeClassifier(), "ep", n_intervals=4)
    model.fit(frame, [1, 2, 3, 4] * 10)
    new = pd.DataFrame({"x": [0.15, 0.35 - 0.2, 0.149999, 0.45, 0.450001, 0.75, 0.750001]})
    assert predict_from_tree(model.rules(None), new).tolist() == model.predict(new).tolist()


@pytest.mark.parametrize("y", [[1, 2, 3, 9], [1, 2, 3, 1], [1, 2, 3, 3]])
def test_a_scikit_learn_tree_that_sees_gaps_says_where_they_go(y):
    frame = pd.DataFrame({"x": [1, 2, 3, np.nan] * 10})
    model = ReclaRegressor(make_pipeline(DecisionTreeClassifier()), "ep", n_intervals=4)
    text = model.fit(frame, y * 10).rules(None)
    assert "inf" not in text and predict_from_tree(text, frame[:4]).tolist() == y
