import csv

import polars as pl
import pytest

from recla_core import write_csv
from recla_core.files import atomic_write


def test_formulas_become_text_and_all_else_is_unchanged(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1+1", "\t=1"]
    harmless = ["-3.5", "-1e-05", "+47", "<script>", "$a_b$", 'a "b", c\nd', "(-inf, 3]"]
    table = pl.DataFrame({"=name": formulas + harmless}).with_columns(n=-1.5)
    write_csv(table, tmp_path / "t.csv")
    with open(tmp_path / "t.csv", newline="") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert list(texts) == ["'" + each for each in ["=name", *formulas]] + harmless
    assert set(numbers) == {"n", "-1.5"}


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    path, link = tmp_path / "t.csv", tmp_path / "link.csv"
    path.touch(mode=0o600)
    link.symlink_to(path)
    write_csv(pl.DataFrame({"x": [1]}), link)
    assert (link.is_symlink(), path.read_text()) == (True, "x\n1\n")
    assert path.stat().st_mode & 0o777 == 0o600
