from pathlib import Path

import pytest
from click.testing import CliRunner

from recla_core.cli import main

VALUES = [1, 3, 6, 7, 8, 9.5, 10, 11]


@pytest.fixture
def discretize(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("id,Y,note\n" + "".join(f"007,{y},=1+1\n" for y in VALUES) + "8,,x\n")
    return lambda line: CliRunner().invoke(main, f"discretize t.csv --target y {line}".split())


def test_the_target_becomes_the_papers_classes_and_other_cells_stay_text(discretize):
    result = discretize("--intervals 3")
    labels = ["(-inf, 6.5]"] * 3 + ["(6.5, 9.75]"] * 3 + ["(9.75, inf)"] * 2
    assert result.stdout.splitlines() == ["id,Y,note", *(f'007,"{x}",\'=1+1' for x in labels)]
    assert "Left out 1 row without 'Y', first line 10" in result.stderr


def test_classes_can_be_numbers_in_a_file(discretize):
    assert discretize("--intervals 3 --splitter km --numbered -o out.csv").stdout == ""
    assert [line[4] for line in Path("out.csv").read_text().split()[1:]] == list("00111222")


@pytest.mark.parametrize(
    ("line", "message"), [("-o t.csv", "an input"), ("--intervals 999", "256")]
)
def test_a_mistake_gets_a_message(discretize, line, message):
    result = discretize(line)
    assert (result.exit_code, message in result.stderr) == (1, True)
