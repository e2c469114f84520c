import pytest
from click.testing import CliRunner

from recla_core.cli import main


def check(*arguments):
    return CliRunner().invoke(main, ["check", *arguments])


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("recla:ew", "splitter"),
        ("ini", "search"),
        ("cv", "evaluator"),
        ("lda", "learner"),
        ("ridge", "regressor"),
        ("uniform", "decoder"),
    ],
)
def test_it_finds_the_kind_and_lists_the_rules(name, kind):
    result = check(name)
    assert result.exit_code == 0
    assert result.stdout.startswith(f"The {kind} {name!r}\n  passed   ordinary")


def test_a_broken_rule_shows_its_input_and_can_be_skipped(monkeypatch):
    def needs_many_rows(y, n_intervals):
        return y[:: len(y) // n_intervals][1:n_intervals]

    monkeypatch.setattr("recla_core.hooks.components.get", lambda kind, name: needs_many_rows)
    result = check("ep", "--skip", "pickling")
    assert result.exit_code == 1 and "breaks 1 rule." in result.stderr
    assert "Rule 'few_rows'" in result.stdout and "y = [1, 2]" in result.stdout
    assert check("ep", "--skip", "pickling", "--skip", "few_rows").exit_code == 0


@pytest.mark.parametrize("arguments", [["kmeans"], ["lda", "--kind", "splitter"]])
def test_an_unknown_name_gets_the_installed_ones(arguments):
    result = check(*arguments)
    assert result.exit_code == 1
    assert f"is named {arguments[0]!r}. Installed:" in result.stderr and "ep, ew" in result.stderr
