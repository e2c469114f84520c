import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from recla_core import ReclaEnsemble, ReclaRegressor, ThresholdClassifier, load, save
from recla_core.cli import main

FIT = "fit t.csv --target y"
QUICK = f"{FIT} --learner tree --splitter ep --intervals 4"


def recla(line, *more):
    return CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)


@pytest.fixture(autouse=True)
def frame(table, tmp_path, monkeypatch):
    """The table that is in t.csv, in the current folder."""
    monkeypatch.chdir(tmp_path)
    frame = pl.DataFrame(table[0], schema=list("abcd")).with_columns(y=table[1])
    frame.write_csv("t.csv")
    return frame


def test_fit_prints_methods_intervals_rules_and_an_optimistic_error():
    result = recla(QUICK)
    for text in ("200 rows", "ep + fixed (chosen)", "4 intervals", "if a ", "for a constant"):
        assert text in result.stdout
    assert result.stdout.count("(optimistic)") == 2
    assert (result.exit_code, result.stderr) == (0, "")


def test_quantiles_can_come_before_the_files():
    recla(f"{QUICK} -o m")
    assert recla("predict --quantiles 0.1 0.9 m t.csv").stdout.startswith("prediction,q0.1,q0.9\n")


@pytest.mark.parametrize("fit", [f"{QUICK} -o m", "threshold t.csv --target y --positive 1 -o m"])
def test_a_saved_model_reads_new_files_as_it_read_the_first(fit):
    Path("t.csv").write_text("x,y\n" + "".join(f"{n}.000,{int(n > 100)}\n" for n in range(1, 201)))
    recla(f"{fit} --decimal comma")
    Path("new.csv").write_text("x\n150.000\n")
    assert float(recla("predict m new.csv").stdout.split()[1].split(",")[0]) == 1


def test_mape_names_the_line_of_a_zero():
    Path("t.csv").write_text("x,y\n1,\n2,5\n3,0\n")
    assert "zero in line 4" in recla(f"{FIT} --metric mape").stderr


def test_the_commands_give_what_python_gives(frame):
    options = "--learner lda --splitter km --search vni --folds 3 --metric rmse --seed 7 --drop D"
    summary = json.loads(recla(f"{FIT} {options} --json -o m --progress").stdout)
    model = ReclaRegressor("lda", "km", "vni", 3, metric="rmse", random_state=7)
    model.fit(frame.drop("d", "y"), frame["y"])
    assert summary["cuts"] == model.intervals_.cuts.tolist()
    assert summary["optimistic_score"] == model.best_trial_.score

    result = recla("predict m t.csv --coverage 0.8 --quantiles 0.05 0.5,1 --keep d")
    written = pl.read_csv(result.stdout.encode())
    assert written.columns == ["d", "prediction", "lower", "upper", "q0.05", "q0.5", "q1"]
    answers = model.predict(frame), model.predict(frame, [0.1, 0.9, 0.05, 0.5, 1])
    assert np.array_equal(written, np.column_stack([frame["d"], *answers]))


def test_predict_adds_the_mean_and_the_chances_of_passing_limits():
    Path("t.csv").write_text("x,y\n" + "1,0\n1,0\n1,10\n1,50\n" * 100)
    recla(f"{QUICK} -o m")
    written = recla("predict m t.csv --mean --above 10 --above -1 --below 10").stdout
    row = pl.read_csv(written.encode()).drop("prediction").row(0, named=True)
    expected = {"mean": 15, "p_above_10": 0.25, "p_above_-1": 1, "p_below_10": 0.5}
    assert row == pytest.approx(expected, rel=0.1)
    assert "finite number" in recla("predict m t.csv --above nan").stderr


@pytest.mark.parametrize(
    ("learner", "rule"), [("tree", "town is hill"), ("scorecard", "if town is")]
)
def test_predict_explains_each_row_by_its_reasons_and_rules(learner, rule):
    Path("t.csv").write_text("town,y\n" + "hill,1500\ndale,100\ndale,100\n" * 30)
    recla(f"{FIT} --learner {learner} --intervals 2 -o m")
    hill, dale, *_ = pl.read_csv(recla("predict m t.csv --explain").stdout.encode()).to_dicts()
    assert (hill["prediction"], hill["typical"]) == (1500, 100)
    assert (hill["reason_1"], hill["reason_2"]) == ("town is hill (+1,400)", None)
    assert dale["reason_1"] is None
    assert rule in hill["rules"] + dale["rules"]


def test_a_time_column_gets_both_errors_labelled_unless_it_is_turned_off(frame):
    years = 2000 + np.arange(200) // 10
    dates = pl.Series([f"{year}-06-01" for year in years])
    drifting = frame.with_columns(Year=years, day=dates, y=frame["y"] + 5.0 * (years - 2000))
    drifting.write_csv("t.csv")
    summary = json.loads(recla(f"{QUICK} --intervals 20 --drop day --time year --json").stdout)
    assert summary["backtest"]["column"] == "Year"
    assert summary["backtest"]["mae"] > 2 * summary["cross_validated"]["mae"]
    printed = " ".join(recla(f"{QUICK} --folds 2 --report r.html").stdout.split())
    for text in (printed, Path("r.html").read_text("utf-8")):
        assert "On held-out rows from the same period, predictions of y are off by" in text
        assert "in backtests on later dates, predictions are off by" in text
    assert "backtest" not in recla(f"{QUICK} --no-time").stdout


def test_components_take_options_and_a_file_needs_no_header(frame):
    frame.write_csv("t.csv", include_header=False)
    options = "--learner knn,n_neighbors=9 --decoder uniform --evaluator cv,max_rows=90 --folds 3"
    recla(f"fit t.csv --no-header --target -1 --intervals 4 --splitter ep {options} -o m")
    model = load("m")
    assert (model.learner.n_neighbors, model.decoder) == (9, "uniform")
    assert (model.evaluator.max_rows, model.evaluator.n_splits) == (90, 3)
    assert len(recla("predict m t.csv --no-header").stdout.split()) == 201


def test_an_ensemble_for_rmse_predicts_the_mean():
    recla(
        f"{FIT} --ensemble --effort fast --member lda --centre ridge --folds 2 --metric rmse -o m"
    )
    written = pl.read_csv(recla("predict m t.csv --mean").stdout.encode())
    np.testing.assert_allclose(written["prediction"], written["mean"])
    assert [each["name"] for each in load("m").centres_] == ["lda", "ridge"]


@pytest.mark.parametrize("budget", ["--max-trials 1", "--max-seconds 1e-9"])
def test_a_budget_ends_the_search(budget):
    [method] = json.loads(recla(f"{FIT} {budget} --json").stdout)["methods"]
    assert method["n_trials"] == 1


def test_groups_stay_whole_and_are_no_feature(frame):
    grouped = frame.with_columns(Site=np.arange(200) // 10)
    grouped.write_csv("t.csv")
    recla(f"{QUICK} --groups site -o m")
    model = ReclaRegressor("tree", "ep", n_intervals=4)
    model.fit(frame.drop("y"), frame["y"], groups=grouped["Site"].cast(str))
    assert load("m").trials_ == model.trials_


def test_fit_writes_a_report_from_rows_that_the_model_did_not_see():
    assert recla(f"{QUICK} --report r.html").exit_code == 0
    assert "On 200 rows, in 5 folds." in Path("r.html").read_text("utf-8")


def test_an_ensemble_goes_from_fit_to_report_and_predictions(frame):
    result = recla(f"{FIT} --ensemble --effort fast --member lda --folds 2 -o m --report r.html")
    model = ReclaEnsemble("fast", ["lda"], evaluator=2).fit(frame.drop("y"), frame["y"])
    assert f"CRPS {model.crps_:.4g} (optimistic)" in result.stdout
    assert "<h2>Members</h2>" in Path("r.html").read_text("utf-8")
    written = pl.read_csv(recla("predict m t.csv").stdout.encode())
    assert np.array_equal(written["prediction"], model.predict(frame))


def test_a_report_without_its_extra_is_refused_before_the_fit(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = recla(f"{QUICK} --report r.html")
    assert (result.stdout, "recla[plot]" in result.stderr) == ("", True)


def test_predict_gives_the_labels_of_a_threshold_classifier(frame):
    model = ThresholdClassifier().fit(frame.drop("y"), np.where(frame["y"] > 10, "high", "low"))
    save(model, "m")
    written = pl.read_csv(recla("predict m t.csv").stdout.encode())
    assert written["prediction"].to_list() == model.predict(frame).tolist()
    assert "predicts labels" in recla("predict m t.csv --mean").stderr
    assert "predicts labels" in recla("predict m t.csv --coverage 0.9").stderr


def test_users_text_stays_text_in_the_terminal_and_in_csv():
    name = "[bold]:smile:\x1b[2J"
    Path("t.csv").write_text(f"{name},=A1,y\n" + "=1+1,<script>,0\n$a_b$,x,5\n" * 20)
    printed = recla(f"{QUICK} --drop =A1 -o m").stdout
    assert r"if [bold]:smile:\x1b[2J is" in printed
    assert "\x1b" not in printed
    written = recla("predict m t.csv --keep =A1 --keep", name).stdout
    assert list(csv.reader(io.StringIO(written)))[:3] == [
        ["'=A1", name, "prediction"],
        ["<script>", "'=1+1", "0.0"],
        ["x", "$a_b$", "5.0"],
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit t.csv --target price", "no column named 'price'"),
        ("fit gone.csv --target y", "does not exist"),
        (f"{FIT} --splitter kmeans", "No splitter is named 'kmeans'. Installed: "),
        (f"{FIT} --metric r2", "No metric is named 'r2'"),
        (f"{FIT} --intervals 257", "256"),
        (f"{FIT} --drop a --drop b --drop c --drop d", "no column to predict 'y' from"),
        (f"{FIT} --ensemble --learner knn", "--learner is not for --ensemble"),
        (f"{FIT} --ensemble --metric mape", "--ensemble takes --metric 'mae', 'rmse', 'crps'"),
        (f"{FIT} --centre ridge", "--centre needs --ensemble"),
        (f"{FIT} --time a --no-time", "only one of --time and --no-time"),
        (f"{FIT} --effort fast", "--effort needs --ensemble"),
        (f"{FIT} -o nowhere/m", "there is no folder nowhere"),
        (f"{FIT} -o ./t.csv", "is an input"),
        (f"{FIT} --report link.csv", "is an input"),
        (f"{FIT} -o out --report out", "is another output"),
        ("predict t.csv t.csv", "isn't a RECLA model file"),
        ("predict link.csv t.csv -o t.csv", "is an input"),
        (f"{FIT} --output other.CSV", "a table's name"),
        (f"{FIT} --report other.parquet", "a table's name"),
        (f"{FIT} --evaluator holdout --folds 3", "Leave out --folds"),
        ("predict t.csv t.csv --quantiles 10 90", "levels from 0 to 1"),
        ("predict t.csv t.csv --quantiles 0,9", "decimal points"),
        ("predict t.csv t.csv out.csv", "extra argument (out.csv)"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_no_file(line, message):
    Path("link.csv").symlink_to("t.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = recla(line)
    assert result.exit_code != 0
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_terminal_shows_progress_and_ctrl_c_stops_the_fit_cleanly():
    screen, terminal = pty.openpty()
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from recla_core.cli import main; main()"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", program, *f"{FIT} --learner forest --jobs 2 -o m".split()],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    while b"Trials" not in shown:
        shown += os.read(screen, 4096)
    process.send_signal(signal.SIGINT)
    while b"Aborted!" not in shown:
        shown += os.read(screen, 4096)
    assert (process.communicate()[0], process.returncode) == (b"", 1)
    os.close(screen)
    assert b"Traceback" not in shown
    assert os.listdir() == ["t.csv"]
