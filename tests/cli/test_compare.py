from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

from recla_core import compare
from recla_core.cli import main

FILES = ["a.csv", "b.csv"]


@pytest.fixture
def run(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = table
    frame = pl.DataFrame({"x": X[:, 0], "kind": ["p", "q"] * 100, "y": y})
    frame[:40].write_csv("a.csv")
    frame[40:80].write_csv("b.csv")
    return lambda line: CliRunner().invoke(main, ["compare", *FILES, "--folds=2", *line.split()])


def test_it_prints_and_writes_what_the_function_gives_and_resumes(run):
    line = "--splitter ep --splitter ew --learner lda --seed 3 --cache cache"
    result = run(f"{line} --csv out.csv --markdown out.md --plot out.svg")
    assert result.exit_code == 0 and "Too few tables" in result.stdout
    assert Path("out.md").read_text(encoding="utf-8") == result.stdout
    assert "<svg" in Path("out.svg").read_text(encoding="utf-8")
    expected = compare(FILES, splitters=["ep", "ew"], learners=["lda"], folds=2, random_state=3)
    assert pl.read_csv("out.csv")["error"].equals(expected.folds["error"])
    again = run(line)
    assert again.stdout == result.stdout and "8 scores came from the cache" in again.stderr


def test_baselines_join_and_the_target_can_be_named(run):
    names = ["median", "least_squares", "regression_tree", "random_forest"]
    baselines = " ".join(f"--baseline {name}" for name in names)
    assert run(f"--learner lda {baselines} --target x --csv out.csv").exit_code == 0
    means = dict(pl.read_csv("out.csv").group_by("method").agg(pl.mean("error")).rows())
    assert set(means) == {"lda", *names}
    assert means["least_squares"] < means["median"] < 1.2  # x has a spread of 1, and y of 3.


def test_metrics_options_and_a_sweep_reach_the_files(run):
    learners = "--learner knn,n_neighbors=5 --learner knn,n_neighbors=9 --splitter ep"
    sweep = "--intervals 2,4 --intervals 6 --baseline regression_tree,max_depth=1 --baseline ridge"
    files = "--latex out.tex --csv out.csv --plot out.svg"
    result = run(f"{learners} {sweep} --metric crps --metric coverage {files}")
    assert result.exit_code == 0 and "# coverage" in result.stdout
    folds = pl.read_csv("out.csv")
    assert folds["crps"].equals(folds["error"]) and folds["coverage"].max() <= 1
    errors = dict(folds.group_by("method").agg(pl.mean("error")).rows())
    assert len(errors) == 8 and "regression_tree,max_depth=1" in errors
    assert errors["knn,n_neighbors=5 + 6 intervals"] != errors["knn,n_neighbors=9 + 6 intervals"]
    assert Path("out.tex").read_text().count("toprule") == 2
    assert "Intervals asked for" in Path("out.svg").read_text(encoding="utf-8")


def test_a_failure_is_reported_after_the_rest_are_written(run, monkeypatch):
    monkeypatch.setattr("sklearn.dummy.DummyRegressor.fit", lambda *_: 1 / 0)
    result = run("--learner lda --baseline median --csv out.csv")
    assert result.exit_code == 1 and "4 fits failed" in result.stderr
    assert "Method median on a, in 2 folds: ZeroDivisionError" in result.stdout
    assert pl.read_csv("out.csv")["error"].count() == 4


def test_the_target_that_it_chose_is_named(run):
    result = run("--learner lda")
    assert "the last column: 'y'" in result.stderr
    assert "| Table | Target |" in result.stdout and "| a     | y      |" in result.stdout


def test_a_note_names_its_file(run):
    with open("b.csv", "a") as file:
        file.write("1,p,\n")
    assert "Note: b.csv: Left out 1 row" in run("--learner lda").stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--csv a.csv", "is an input"),
        ("--markdown c.csv", "a table's name"),
        ("--plot ranks.txt", "must end in .png"),
        ("--markdown nowhere/out.md", "no folder"),
        ("--splitter kmeans", "No splitter is named 'kmeans'"),
        ("--learner knn,k=9", "n_neighbors"),
        ("--baseline lasso", "least_squares"),
        ("--metric mae --metric r2", "No metric is named 'r2'"),
        ("--intervals 2,999", "limit of 256"),
        ("--latex c.csv", "a table's name"),
        ("--target price", "'price'"),
        ("--target kind", "a.csv"),
        ("a.csv", "given twice"),
    ],
)
def test_a_mistake_is_named_before_any_work(run, line, words):
    result = run(line)
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr
