import importlib
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import Ridge

from recla_core import ReclaRegressor, compare


@pytest.fixture
def run(table, tmp_path):
    def run(method=None, data=table, **options):
        methods = {"method": Ridge() if method is None else method}
        result = compare({"t": data}, methods, cache=tmp_path / "cache", **{"folds": 2} | options)
        assert result.failures.is_empty()
        return result

    return run


def using(splitter):
    return ReclaRegressor("lda", splitter, n_intervals=2)


def test_a_second_run_reuses_every_score(run):
    first, second = run(using("km")), run(using("km"))
    assert (first.n_reused, second.n_reused) == (0, 2)
    assert first.folds.equals(second.folds)


@pytest.mark.parametrize(
    "change", [{"method": Ridge(2)}, {"metric": "rmse"}, {"random_state": 1}, {"folds": 3}]
)
def test_a_changed_option_is_scored_again(run, change):
    run()
    assert run(**change).n_reused == 0


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_one_changed_cell_is_scored_again(run, frame):
    def data(word="a", number=0.0, target=0.0):
        columns = {"word": [word, *"ab" * 10], "number": np.r_[number, 1:21]}
        return frame(columns), np.r_[target, 1:21]

    run(data=data())
    for change in ({"word": "b"}, {"number": 1e-9}, {"target": 1e-9}):
        assert run(data=data(**change)).n_reused == 0
    assert run(data=data()).n_reused == 2


def test_an_interrupted_run_resumes_and_a_failure_is_tried_again(table, tmp_path):
    def fits(y, n_intervals):
        count = len(list(tmp_path.glob("*.call")))
        (tmp_path / f"{count}.call").touch()
        if count in (1, 3):
            raise KeyboardInterrupt if count == 3 else OSError
        return [np.median(y)]

    start = partial(compare, {"t": table}, {"m": using(fits)}, cache=tmp_path / "cache")
    with pytest.raises(KeyboardInterrupt):
        start()
    resumed = start()
    assert resumed.n_reused == 2
    assert resumed.failures.is_empty()


def test_a_damaged_entry_is_scored_again(run, tmp_path):
    expected = run().errors
    for path in tmp_path.rglob("output.pkl"):
        path.write_bytes(path.read_bytes()[:9])
    assert run().errors.equals(expected)


NOTEBOOK = """
import functools
import numpy as np
SHARE = 0.5

@functools.cache
def helper():
    return SHARE * 1.0

class Cut:
    @property
    def offset(self):
        return 0.0

    def __call__(self, y, n_intervals, scale=1.00):
        return [np.quantile(y, helper()) * scale + self.offset]
"""


@pytest.mark.parametrize(
    "edit", [("0.5", "0.3"), ("* 1.0", "/ 2"), ("0.0", "0.1"), ("1.00", "1.1"), ("* s", "+ s")]
)
def test_code_with_no_file_is_scored_again_after_an_edit(run, edit):
    def define(source):
        exec(source, names := {"__name__": "__main__"})
        return using(names["Cut"]())

    run(define(NOTEBOOK))
    assert run(define(NOTEBOOK.replace(*edit))).n_reused == 0
    assert run(define(f"# A comment.\n{NOTEBOOK}")).n_reused == 2


def test_old_code_in_memory_is_not_stored_as_the_new_code_on_disk(run, tmp_path, monkeypatch):
    path = tmp_path / "edited_module.py"
    path.write_text(NOTEBOOK)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("edited_module")
    old = run(using(module.Cut()))
    path.write_text(NOTEBOOK.replace("0.5", "0.25"))
    assert run(using(module.Cut())).errors.equals(old.errors)
    new = run(using(importlib.reload(module).Cut()))
    assert not new.errors.equals(old.errors)


PLUGIN = """
from recla_core import hookimpl

def cut(y, n_intervals):
    from settings_of_edited import SHARE
    return [y[int(SHARE * len(y))]]

@hookimpl
def recla_splitters():
    return {"edited": cut}
"""
START = """
from sklearn.datasets import make_regression
from recla_core import ReclaRegressor, compare

def run(*splitters, n_jobs=None):
    methods = {str(n): ReclaRegressor("lda", s, n_intervals=2) for n, s in enumerate(splitters)}
    tables = {"t": make_regression(n_features=2, random_state=0)}
    result = compare(tables, methods, folds=2, cache="cache", n_jobs=n_jobs)
    assert result.failures.is_empty(), result
    print(result.n_reused)
    return result
"""


def reused_in_a_new_process(folder, script):
    (folder / "script.py").write_text(START + script)
    output = subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True)
    return list(map(int, output.split()))


def test_a_new_process_resumes_all_but_the_plugin_that_was_edited(tmp_path):
    (tmp_path / "recla_edited.py").write_text(PLUGIN)
    (info := tmp_path / "recla_edited-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: recla-edited\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[recla]\nedited = recla_edited\n")
    script = NOTEBOOK + 'run(Cut(), "km"); assert run("edited").versions["recla-edited"] == "1.0"'
    for share, reused in [(0.5, [0, 0]), (0.5, [4, 2]), (0.25, [4, 0])]:
        (tmp_path / "settings_of_edited.py").write_text(f"SHARE = {share}")
        assert reused_in_a_new_process(tmp_path, script) == reused


RELOAD = """
import importlib, pathlib
import edited

run(Cut(), edited.Cut(), n_jobs=2)
run(Cut(), edited.Cut())
path = pathlib.Path("edited.py")
path.write_text(path.read_text().replace("0.5", "0.25"))
importlib.reload(edited)
run(edited.Cut(), n_jobs=2)
print(int(run(edited.Cut()).errors.equals(run(lambda y, n: edited.Cut()(y, n)).errors)))
"""


def test_workers_scores_are_kept_unless_they_come_from_code_before_a_reload(tmp_path):
    (tmp_path / "edited.py").write_text(NOTEBOOK)
    script = NOTEBOOK.replace("@functools.cache", "") + RELOAD
    first, second, *_, is_right = reused_in_a_new_process(tmp_path, script)
    assert (first, second, is_right) == (0, 4, 1)


CLASSES = """
import attrs, dataclasses, enum, functools, logging, re
LOG, WORDS, Side = logging.getLogger("cut"), frozenset("abc"), enum.Enum("Side", "LOW HIGH")

@dataclasses.dataclass
class Share:
    value: float = 0.5

    @functools.cached_property
    def doubled(self):
        return self.value * 2

@attrs.define
class Cut:
    side: Side = Side.LOW

    @classmethod
    def place(cls, y):
        return int(len(y) * Share().doubled / 2)

    def __call__(self, y, n_intervals):
        LOG.debug("%s %s", WORDS, re.compile("x"))
        return [y[self.place(y)]]
"""


@pytest.mark.parametrize("edit", [("0.5", "0.3"), ("* 2", "* 1"), ("/ 2", "/ 3")])
def test_generated_classes_are_reused_until_they_are_edited(run, edit):
    def define(source):
        exec(source, names := {"__name__": "__main__"})
        return using(names["Cut"]())

    run(define(CLASSES))
    assert run(define(CLASSES)).n_reused == 2
    assert run(define(CLASSES.replace(*edit))).n_reused == 0
