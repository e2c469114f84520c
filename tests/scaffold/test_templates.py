import runpy
import tomllib
from pathlib import Path
from string import Template

import pytest

from recla_core import ReclaRegressor
from recla_core.hooks.specs import KINDS
from recla_core.scaffold import new_plugin
from recla_core.testing import run_checks


@pytest.mark.parametrize("kind", KINDS)
def test_the_package_behind_the_entry_point_passes_its_own_tests(kind, tmp_path, install):
    new_plugin("my-new_idea", kind, tmp_path)
    project = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]
    assert project["name"] == "recla-my-new-idea"
    [module] = project["entry-points"]["recla"].values()
    install(module, (tmp_path / "src" / module / "__init__.py").read_text())
    tests = runpy.run_path(tmp_path / "tests" / f"test_{module}.py")
    tests["test_it_keeps_the_contract"]()
    tests["test_a_model_with_it_beats_a_constant"]()
    readme = (tmp_path / "README.md").read_text()
    assert "from its clone first" in readme and "pip install recla" not in readme


@pytest.mark.parametrize("kind", ["splitter", "search", "evaluator", "learner"])
def test_a_plugin_from_the_first_releases_scaffold_still_works(kind, install, table):
    template = Path(__file__).parent / "0.1.0" / f"{kind}.txt"
    install("recla_old", Template(template.read_text()).substitute(name="old"))
    assert [str(each) for each in run_checks(kind, "old") if each.status == "failed"] == []
    model = ReclaRegressor(**{"learner": "lda", kind: "old"}).fit(*table)
    assert model.best_trial_.score < model.baseline_score_ / 2


@pytest.mark.parametrize(
    "name", ["", "9lives", "Mine", "a b", "../up", "a:b", "a_", "a\n", "é", 'a"', "a" * 41]
)
def test_an_invalid_name_is_refused(name, tmp_path):
    with pytest.raises(ValueError, match="not a valid name"):
        new_plugin(name, folder=tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["ep", "auto", "core", "builtin"])
def test_a_name_that_recla_uses_is_refused(name, tmp_path):
    with pytest.raises(ValueError, match="RECLA itself uses"):
        new_plugin(name, folder=tmp_path)


@pytest.mark.parametrize("name", ["pyproject.toml", "README.md", "tests"])
def test_with_a_file_in_the_way_nothing_is_written(name, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(FileExistsError, match=f"{name} already exists"):
        new_plugin("idea", folder=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
