"""A stranger's package, found through its entry point, from `recla fit` to `recla predict`."""

import json
import shutil
import sys

import pytest
from click.testing import CliRunner

from recla_core.cli import main
from recla_core.hooks import registry

PLUGIN = """
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from recla_core import hookimpl

class Bayes(GaussianNB):
    pass

@hookimpl
def recla_splitters():
    return {"middle": lambda y, n_intervals: [(y[0] + y[-1]) / 2]}

@hookimpl
def recla_searches():
    return {"once": lambda task: task.evaluate(task.split(2))}

@hookimpl
def recla_evaluators():
    return {"blocks": KFold(3)}

@hookimpl
def recla_learners():
    return {"bayes": Bayes()}
"""
FIT = "fit t.csv --target y --splitter middle --search once --evaluator blocks --folds 2 -o m"
PREDICTIONS = ["prediction", *["0.0", "10.0"] * 20]


def recla(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.fixture
def uninstall(tmp_path, monkeypatch):
    """Install the plugin, and give a function that removes it."""
    information = tmp_path / "site" / "recla_stranger-1.2.dist-info"
    information.mkdir(parents=True)
    (information / "METADATA").write_text("Name: recla-stranger\nVersion: 1.2\n")
    (information / "entry_points.txt").write_text("[recla]\nstranger = recla_stranger\n")
    (information.parent / "recla_stranger.py").write_text(PLUGIN)
    (tmp_path / "t.csv").write_text("x,y\n" + "1,0\n9,10\n" * 20)
    monkeypatch.syspath_prepend(information.parent)
    monkeypatch.chdir(tmp_path)
    registry._plugins.cache_clear()

    def remove():
        shutil.rmtree(information.parent, ignore_errors=True)
        sys.modules.pop("recla_stranger", None)
        registry._plugins.cache_clear()
        registry._offer.cache_clear()

    yield remove
    remove()


def test_a_model_cut_by_a_plugin_predicts_even_without_it(uninstall):
    summary = json.loads(recla(f"{FIT} --json").stdout)
    assert (summary["methods"][0]["splitter"], summary["cuts"]) == ("middle", [5])
    assert recla("predict m t.csv").stderr == ""
    uninstall()
    result = recla("predict m t.csv")
    assert result.stdout.split() == PREDICTIONS
    assert "recla-stranger 1.2, which isn't installed" in result.stderr


def test_a_plugins_learner_needs_trust_and_the_plugin(uninstall):
    recla(f"{FIT} --learner bayes")
    assert "--trust recla_stranger.Bayes" in recla("predict m t.csv").stderr
    trusting = "predict m t.csv --trust recla_stranger.Bayes"
    assert recla(trusting).stdout.split() == PREDICTIONS
    uninstall()
    assert "needs the plugin recla-stranger 1.2" in recla(trusting).stderr
