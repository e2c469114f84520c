"""Workbooks and Parquet."""

import datetime as dt
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from recla_core import TableWarning, files, read_table

HEADER = ["sold", "town", "area", "price"]
ROWS = [
    (dt.datetime(2024, 2, 1), "Oslo", 1.234, 1200.0),
    (dt.datetime(2024, 3, 4), "Bodø", None, -3.5),
]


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


@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "+02:00"])
def test_parquet_takes_a_zone_that_has_no_name(tmp_path, zone):
    pd.DataFrame({"at": pd.to_datetime([f"2024-03-25 00:30{zone}"])}).to_parquet(tmp_path / "t.pq")
    assert read_table(tmp_path / "t.pq").item() == dt.datetime(2024, 3, 25, 0, 30)


@pytest.mark.parametrize("length", ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "D", "h", "min"])
def test_a_period_in_parquet_is_its_start(tmp_path, length):
    periods = pd.PeriodIndex(["1965-02-03 04:05", "2024-11-30", None], freq=length)
    pd.DataFrame({"at": periods, "y": 1}).to_parquet(tmp_path / "t.pq")
    assert read_table(tmp_path / "t.pq")["at"].to_list() == [*periods.start_time[:2], None]


def test_parquet_takes_whole_numbers_past_a_float(tmp_path):
    pd.DataFrame({"x": [2**60 + 1, 2**61], "y": [1, 2]}).to_parquet(tmp_path / "t.pq")
    assert read_table(tmp_path / "t.pq", "y")["x"].to_list() == [2**60 + 1, 2**61]


def test_a_cell_merged_down_a_column_is_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "town", "y"], *([None, town, 1] for town in ("Oslo", None, None, None))]:
        book.active.append(row)
    book.active.merge_cells("B3:B5")
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", "y")["town"].to_list() == ["Oslo"] * 3 + [None]


def test_a_duration_in_a_workbook_is_hours(tmp_path):
    rows = [[dt.timedelta(hours=hours), 1] for hours in (1.5, 26.25, 130, -2.5)]
    with pytest.warns(TableWarning, match="times as hours"):
        table = read_table(workbook(tmp_path / "t.xlsx", data=[["x", "y"], *rows]), "y")
    assert table["x"].to_list() == [1.5, 26.25, 130, -2.5]


@pytest.mark.parametrize("target", ["x", "y"])
def test_a_footnote_below_an_empty_row_is_left_out(tmp_path, target):
    rows = [["x", "y"], [1, 2], [], [3, 4], [], ["Source: survey"], ["* provisional"]]
    with pytest.warns(TableWarning, match="2 footnotes below the table, from row 6"):
        table = read_table(workbook(tmp_path / "t.xlsx", data=rows), target)
    assert table.rows() == [(1, 2), (3, 4)]


def test_a_workbook_whose_two_records_of_a_time_differ_is_read(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[HEADER, *ROWS])
    content = bytearray(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            content[member.header_offset + 10] ^= 1  # The time counts in steps of two seconds.
    path.write_bytes(content)
    assert read_table(path, "price").rows() == ROWS


@pytest.mark.parametrize("name", ["sales.xls", "sales.ods"])
def test_older_and_open_workbooks_are_read(name):
    assert read_table(Path(__file__).with_name(name), "price").rows() == ROWS


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.ods", "t.parquet", "t.arff"])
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
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ModuleNotFoundError, match=r"recla\[excel\]"):
        read_table(saved("", "t.xlsx"), "price")
