import pytest
from click.testing import CliRunner

from recla_core.cli import main


@pytest.fixture
def new_plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["new-plugin", *arguments])


def test_it_writes_a_folder_named_after_the_plugin_once(new_plugin, tmp_path):
    assert "recla check my_idea" in new_plugin("my_idea", "--kind", "search").stdout
    source = tmp_path / "recla-my-idea" / "src" / "recla_my_idea" / "__init__.py"
    assert "def recla_searches" in source.read_text()
    again = new_plugin("my_idea", "--kind", "learner")
    assert again.exit_code == 1 and "already exists" in again.stderr
    assert "def recla_searches" in source.read_text()


@pytest.mark.parametrize("folder", [".", "new/deep folder"])
def test_pyproject_goes_directly_in_the_output_folder(new_plugin, tmp_path, folder):
    assert new_plugin("idea", "--output", folder).exit_code == 0
    assert (tmp_path / folder / "pyproject.toml").is_file()


def test_an_invalid_name_gets_an_example(new_plugin):
    result = new_plugin("My Idea")
    assert result.exit_code == 1 and "as in 'log_width'" in result.stderr
