import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LinearRegression

from recla_core import Costs, LeastRecall, ThresholdClassifier, load
from recla_core.cli import main

FIT = "threshold visits.csv --target ill --positive yes"


def recla(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def summary(line):
    result = recla(f"{line} --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def labels(line):
    return [row.partition(",")[0] for row in recla(line).stdout.split()[1:]]


def write(frame):
    frame.to_csv("visits.csv", index=False)


@pytest.fixture
def visits(table, tmp_path, monkeypatch):
    X, y = table
    noisy = y + np.random.default_rng(1).normal(scale=2, size=len(y))
    frame = pd.DataFrame({"dose": (100 - 20 * X[:, 0]).round(2), "age": X[:, 1].round(2)})
    frame["ward"] = np.where(X[:, 2] > 0, "east", "west")
    frame["ill"] = np.where(noisy > 11, "yes", "no")
    monkeypatch.chdir(tmp_path)
    write(frame)
    return frame


@pytest.mark.parametrize(
    ("options", "params"),
    [
        ("", {}),
        ("--threshold 0.3", {"threshold": 0.3}),
        (
            "--threshold F1 --folds 3 --seed 4",
            {"threshold": "f1", "evaluator": 3, "random_state": 4},
        ),
        ("--threshold balanced-accuracy", {"threshold": "balanced_accuracy"}),
        ("--costs 1 5", {"threshold": Costs(false_negative=5)}),
        (
            "--least-recall 0.9 --learner logistic",
            {"threshold": LeastRecall(0.9), "regressor": "logistic"},
        ),
        ("--learner knn,n_neighbors=9", {"regressor": "knn", "regressor__n_neighbors": 9}),
        ("--learner knn --scaling minmax", {"regressor": "knn", "regressor__scaling": "minmax"}),
    ],
)
def test_the_saved_model_predicts_as_one_fitted_in_python(visits, options, params):
    X = visits.drop(columns="ill")
    expected = ThresholdClassifier().set_params(**params).fit(X, visits.ill)
    assert recla(f"{FIT} {options} --output ill.recla").exit_code == 0
    X[["ward", "age", "dose"]].to_csv("new.csv", index=False)
    written = pd.read_csv(io.StringIO(recla("predict ill.recla new.csv").stdout))
    assert written.to_dict("list") == {
        "prediction": expected.predict(X).tolist(),
        "score": pytest.approx(expected.predict_score(X)),
        "probability": pytest.approx(expected.predict_proba(X)[:, 1], abs=1e-5),
    }
    assert load("ill.recla").threshold_ == pytest.approx(expected.threshold_)


@pytest.mark.parametrize(
    ("positive", "negative", "typed"),
    [
        ("yes", "no", "Yes"),
        ("ill", "well", "ill"),
        ("1", "0", "1"),
        ("0", "1", "0"),
        ("-1", "1", "-1"),
        ("1.0", "0.0", "1"),
        ("01", "02", "1"),
        ("TRUE", "FALSE", "true"),
        ("Aa", "AA", "Aa"),
        ("some", "none", "some"),
        ("+", "-", "+"),
    ],
)
def test_labels_match_as_typed_and_come_back_as_written(visits, positive, negative, typed):
    is_positive = visits.ill == "yes"
    write(visits.assign(ill=np.where(is_positive, positive, negative)))
    found = summary(f"threshold visits.csv --target ill --positive {typed} --drop ward -o m.recla")
    assert found["n_positive"] == is_positive.sum()
    X = visits[["dose", "age"]]
    expected = np.where(LinearRegression().fit(X, is_positive).predict(X) > 0.5, positive, negative)
    assert labels("predict m.recla visits.csv") == expected.tolist()


def test_spellings_of_one_label_are_one_class(visits):
    expected = summary(FIT)
    visits.loc[::4, "ill"] = visits.ill.str.upper() + " "
    write(visits)
    assert summary(FIT) == expected
    assert recla(FIT).stderr == "Note: Column 'ill': read 'NO', 'YES' as 'no', 'yes'.\n"


def test_one_variable_gets_its_boundary_in_its_own_units(visits):
    slope, intercept = np.polyfit(visits.dose, visits.ill == "yes", 1)
    boundary = (0.5 - intercept) / slope
    line = f"{FIT} --drop age --drop ward"
    assert summary(line)["boundary"] == {"column": "dose", "below": pytest.approx(boundary)}
    assert f"predicts yes where dose is below {boundary:.6g}." in recla(line).stdout


def test_a_fixed_threshold_is_judged_on_held_out_rows(visits):
    found = summary(f"{FIT} --learner forest --folds 2")
    counts, n_ill = found["held_out_counts"], (visits.ill == "yes").sum()
    assert counts["true_positives"] + counts["false_negatives"] == n_ill
    right = counts["true_positives"] + counts["true_negatives"]
    assert found["held_out"]["accuracy"] == right / 200 < 0.9
    assert found["baseline_accuracy"] == (200 - n_ill) / 200


def test_groups_stay_in_one_fold_and_are_no_input(visits):
    repeated = pd.concat([visits.assign(patient=visits.index)] * 8)
    repeated["age"] += np.random.default_rng(0).normal(scale=0.05, size=1600)  # No mere copies.
    write(repeated)
    assert summary(f"{FIT} --learner knn --drop patient")["held_out"]["accuracy"] > 0.9
    grouped = summary(f"{FIT} --learner knn --groups patient")
    assert grouped["held_out"]["accuracy"] < 0.85
    assert "patient" not in grouped["correlations"]


def test_only_a_tuned_result_is_called_optimistic(visits):
    assert "optimistic" in recla(f"{FIT} --threshold f1").stdout
    assert "optimistic" not in recla(FIT).stdout


def test_the_summary_opens_with_recall_and_precision(visits):
    counts = summary(FIT)["held_out_counts"]
    found, missed, false_alarms, _ = counts.values()
    text = " ".join(recla(FIT).stdout.split())
    assert f"finds {found / (found + missed):.0%} of those where ill is 'yes' (recall)" in text
    assert f"{found / (found + false_alarms):.0%} are (precision)" in text
    assert "rare class" not in text


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_the_summary_says_when_the_default_finds_few_of_a_rare_class(visits, positive):
    write(visits.assign(ill=np.where((visits.ill == "yes") & (visits.index % 4 == 0), "yes", "no")))
    line = f"threshold visits.csv --target ill --positive {positive}"
    assert "finds few of the rare class 'yes'" in recla(line).stdout
    assert "rare class" not in recla(f"{line} --threshold balanced_accuracy").stdout


def test_a_report_shows_the_figures_that_are_printed(visits, tmp_path):
    found = summary(f"{FIT} --threshold f1 --report r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert f"finds {found['held_out']['recall']:.0%} of those where ill is" in page
    assert (found["held_out_is_optimistic"], found["tested"]["n_rows"]) == (False, 200)
    assert "<h2>By ward</h2>" in page


def test_rows_without_a_label_are_left_out_and_counted(visits):
    visits.loc[[3, 8], "ill"] = ["", "N/A"]
    write(visits)
    result = recla(FIT)
    assert "of 198 rows" in result.stdout
    assert "2 rows without 'ill'" in result.stderr


def test_labels_stay_text_in_the_terminal(visits):
    write(visits.replace({"no": "[bold]no\x1b[2J"}))
    assert r"Called [bold]no\x1b[2J" in recla(FIT).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--positive maybe", "the labels of 'ill' are 'no', 'yes'"),
        ("--positive ''", "the labels of 'ill' are"),
        ("--target sick", "'sick'"),
        ("--target dose", "use `recla fit`"),
        ("--threshold roc_auc", "no threshold changes that metric"),
        ("--threshold recall", "--least-recall"),
        ("--threshold nan", "a number"),
        ("--threshold f1 --costs 1 2", "only one of"),
        ("--costs 0 1", "false_positive cost must be a number above 0"),
        ("--least-recall 95", "such as 0.95"),
        ("--learner kn", "No regressor or learner is named 'kn'"),
        ("--scaling minmax", "--learner knn"),
        ("--output other.xlsx", "a table's name"),
        ("--learner knn --scaling unit", "zscore, minmax"),
        ("--drop dose --drop age --drop ward", "no column"),
        ("--output visits.csv", "is an input"),
    ],
)
def test_bad_options_name_their_cause_and_write_nothing(visits, tmp_path, options, message):
    before = (tmp_path / "visits.csv").read_bytes()
    result = recla(f"{FIT} --output m.recla {options}")
    assert result.exit_code != 0
    assert message in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["no", "yes", "no", "yse"], "has 3: 'no', 'yes', 'yse'"), (["yes", ""] * 2, "other class")],
)
def test_other_than_two_labels_is_an_error(visits, cells, message):
    write(visits.assign(ill=cells * 50))
    assert message in recla(FIT).stderr
