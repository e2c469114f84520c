import runpy
import tomllib

import pytest

from recla_core import ReclaRegressor
from recla_core.hooks.specs import HOOKS
from recla_core.scaffold import new_plugin
from recla_core.testing import run_checks


@pytest.mark.parametrize("kind", HOOKS)
def test_the_component_behind_the_entry_point_conforms_and_learns(kind, tmp_path, table):
    new_plugin("my-new_idea", kind, tmp_path)
    project = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]
    assert project["name"] == "recla-my-new-idea"
    [module] = project["entry-points"]["recla"].values()
    names = runpy.run_path(tmp_path / "src" / module / "__init__.py")
    component = names[HOOKS[kind]]()["my-new_idea"]
    # What runpy defines can't be imported, and so can't be pickled.
    skip = ["pickling", *["fitted_copy"] * (kind == "learner")]
    outcomes = run_checks(kind, component, skip=skip)
    assert [str(each) for each in outcomes if each.status == "failed"] == []
    model = ReclaRegressor(**{"learner": "lda", kind: component}).fit(*table)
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
