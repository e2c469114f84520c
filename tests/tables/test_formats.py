"""Workbooks, Parquet and ARFF."""

import datetime as dt
import sys

import openpyxl
import pandas as pd
import pytest

from recla_core import TableWarning, files, read_table

HEADER = ["sold", "town", "area", "price"]
ROWS = [
    (dt.datetime(2024, 2, 1), "Oslo", 1.234, 1200.0),
    (dt.datetime(2024, 3, 4), "Bodø", None, -3.5),
]
ARFF = """% From Weka
@relation sales
@attribute sold date "yyyy-MM-dd"
@attribute town {Oslo, Bodø}
@attribute area numeric
@attribute price real
@data
2024-02-01,Oslo,1.234,1200
2024-03-04,Bodø,?,-3.5
"""


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    path = workbook(tmp_path / "t.xlsx", notes=[["Read me"]], data=[["Sales"], [], HEADER, *ROWS])
    assert read_table(path, "price").rows() == ROWS


def test_a_second_sheet_with_the_table_is_mentioned_and_can_be_chosen(tmp_path):
    path = workbook(tmp_path / "t.xlsx", old=[HEADER, ROWS[0]], new=[HEADER, *ROWS])
    with pytest.warns(TableWarning, match="Read the sheet 'old'. For 'new'"):
        read_table(path, "price")
    assert read_table(path, "price", sheet="New").rows() == ROWS


def test_a_mistake_in_a_workbook_gets_its_row(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[[], ["x", "y"], [1, 2], [2, "ask"]])
    with pytest.raises(ValueError, match="row 4 has 'ask'"):
        read_table(path, "y")


def test_parquet_keeps_its_types_and_loses_a_pandas_index(tmp_path):
    pd.DataFrame(ROWS, columns=HEADER, index=["a", "b"]).to_parquet(tmp_path / "t[1].parquet")
    with pytest.warns(TableWarning, match="no name"):
        assert read_table(tmp_path / "t[1].parquet", "price").rows() == ROWS


def test_parquet_times_stay_as_the_local_clock_shows_them(tmp_path):
    moment = pd.Timestamp("2024-03-25 00:30", tz="Europe/Oslo")
    pd.DataFrame({"at": [moment], "time": [dt.time(8, 30)], "y": 1}).to_parquet(tmp_path / "t.pq")
    with pytest.warns(TableWarning, match="times as hours"):
        assert read_table(tmp_path / "t.pq").row(0) == (dt.datetime(2024, 3, 25, 0, 30), 8.5, 1)


def test_arff_has_dates_and_gaps(saved):
    assert read_table(saved(ARFF, "t.arff"), "price").rows() == ROWS


def test_arff_categories_that_look_like_numbers_stay_categories(saved):
    text = "@relation r\n@attribute x {1,2}\n@attribute y numeric\n@data\n1,5\n2,6\n"
    assert read_table(saved(text, "t.arff"), "y").rows() == [("1", 5), ("2", 6)]


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.arff"])
def test_a_damaged_file_is_called_so(saved, name):
    with pytest.raises(ValueError, match="is damaged, or isn't"):
        read_table(saved("x,y\n1,2\n", name), "y")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ValueError, match=r"unpacks to .* the limit is"):
        read_table(workbook(tmp_path / "t.xlsx", data=[HEADER, *ROWS]), "price")


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="column XFD and row 1048576"):
        read_table(tmp_path / "t.xlsx", "y")


def test_a_missing_extra_is_named(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "arff", None)
    with pytest.raises(ModuleNotFoundError, match=r"recla\[arff\]"):
        read_table(saved(ARFF, "t.arff"), "price")
