import doctest
import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest

import recla_builtin
import recla_core

MODULES = [
    import_module(each.name)
    for package in (recla_core, recla_builtin)
    for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
]
EXAMPLES = [
    test for each in MODULES for test in doctest.DocTestFinder().find(each) if test.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_a_docstrings_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", recla_core.__all__)
def test_a_public_name_loads(name):
    assert getattr(recla_core, name) is not None


def loaded_by(program):
    report = "; import sys; print(*{name.partition('.')[0] for name in sys.modules})"
    return set(subprocess.check_output([sys.executable, "-c", program + report], text=True).split())


def test_the_regressor_loads_no_plugin_and_no_feature_above_the_core():
    loaded = loaded_by("from recla_core import ReclaRegressor")
    assert "sklearn" in loaded
    assert not loaded & {"recla_builtin", "numba", "skops", "matplotlib", "click", "distributed"}


def test_cutting_a_target_does_not_wait_for_scikit_learn():
    assert "sklearn" not in loaded_by("from recla_core import discretize; discretize([1, 2, 3])")


def test_the_command_lines_help_does_not_wait_for_numpy():
    program = "from recla_core.cli import main; main(['--help'], standalone_mode=False)"
    assert "numpy" not in loaded_by(program)
