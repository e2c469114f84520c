"""Text files as people save them."""

import bz2
import datetime as dt
import gzip
import lzma
import re

import polars as pl
import pytest

from recla_core import TableWarning, read_table
from recla_core.tables import sheet

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "town,area,price\nOslo,70.5,1200.5\nBodø,80,-3\nOslo,,7\n"
ROWS = [("Oslo", 70.5, 1200.5), ("Bodø", 80.0, -3.0), ("Oslo", None, 7.0)]
QUOTED_WORDS = re.sub(r"([^\W\d]+)", r'"\1"', CLEAN)
SAME_TABLE = {
    "clean": CLEAN,
    "byte order mark and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("70.5", '"70,5"').replace("1200.5", '"1200,5"'),
    "spaces after commas": CLEAN.replace(",", ", "),
    "quoted, with semicolons": re.sub("([^,\n]+)", r'"\1"', CLEAN).replace(",", ";"),
    "quoted words, with semicolons": QUOTED_WORDS.replace(",", ";"),
    "quoted words, with tabs": QUOTED_WORDS.replace(",", "\t"),
    "quoted words, padded": QUOTED_WORDS.replace(",", " , "),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", " "),
    "aligned": " town   area  price\n Oslo   70.5 1200.5 \n Bodø   80   -3\n Oslo      ?\t7\n",
    "a line that names the separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "a title": "Sales by price\n\n" + CLEAN,
    "a spreadsheet's title row": "Sales,,\n,,\n" + CLEAN,
    "a title that is the target's name": "Price,,\n" + CLEAN,
    "the target in another case, padded": CLEAN.replace("price", " PRICE "),
    "empty rows": CLEAN.replace("Bodø", "\n,,\nBodø") + ",,\n\n",
    "a separator after each row": CLEAN.replace("\n", ",\n"),
    "thousands that the cell settles": CLEAN.replace("1200.5", '"1,200.5"'),
    "an accountant's negative": CLEAN.replace("-3", "(3)"),
    "a typographic minus": CLEAN.replace("-3", "\u22123"),
    "n/a for a gap": CLEAN.replace("Oslo,,", "Oslo,n/a,"),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_each_way_of_saving_gives_the_same_table(saved, text):
    table = read_table(saved(text), "price")
    assert (table.columns, table.rows()) == (["town", "area", "price"], ROWS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows of data"),
        ("x,z\n1,2\n", "no column named 'y'.*'x', 'z'"),
        ("x,y\n1,2\n2,3\napprox 300,4\n", "'x' holds numbers, but line 4 has 'approx 300'"),
        ("x,y\n1,2\n2,3\n5k,4\n", "line 4 has '5k'"),
        ("x,y\n1,2\n\ninf,3\n", "line 4 has 'inf'"),
        ("x,y\n1,high\n2,low\n", "'y' must hold numbers, but line 2 has 'high'"),
        ("x,y\n1,2\n3\n4,5\n", "2 fields, but line 3 has 1"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "2 fields, but line 3 has 3"),
        pytest.param("x,y\n" + "1,2\n" * 200 + "1,2,3,4,5\n", "line 202", id="wide and late"),
        ('x,y\n1,2\n"3,4\n5,6\n', "line 3"),
        ("^x$,y\n1,2\n", "for a pattern. Rename"),
        ("x,y,y\n1,2,3\n", "2 columns named 'y'"),
        ("x,y\n$1.5M,1\n$2M,2\n950000,3\n", "line 4 has '950000'"),
        ("x,y\n" + "$1.5M,1\n$2M,2\n950000,3\n" * 20, "line 4 has '950000'"),
        ("x,y\n1.5M,1\n200K,2\n3M,3\n", "line 3 has '200K'"),
        ("x,y\n$5,2\n7,4\n", "line 3 has '7'"),
        ("x,y\n1,5,10\n2,5,20\n", "2 fields, but line 2 has 3"),
        ('x,y\n"a,1\nb,2\n"c,3\n', "quote in line 2"),
        pytest.param("x,y\n" + "1,2\n" * 50 + "ask,2\n", "line 52 has 'ask'", id="one stray"),
        pytest.param(
            "x,y\n" + "".join(f"{n},1\nask,2\n{n}0,3\n" for n in range(1, 50)),
            "line 3 has 'ask'",
            id="one word for many gaps",
        ),
        ('x,y\n"1,200",1\n"3,400",2\n', "'1,200' in line 2.*1200 or 1.2.*--decimal"),
        ("x;y\n1.200;1\n3.400;2\n", "'1.200' in line 2.*--decimal"),
        ("x,y\n01/02/2024,1\n03/04/2024,2\n", "01 February 2024 or 02 January 2024.*--dates"),
    ],
)
def test_a_refusal_names_the_cause(saved, text, message):
    with pytest.raises((ValueError, LookupError), match=message):
        read_table(saved(text), "y")


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ('x,y\n"1,200",1\n', {"decimal": "point"}, 1200),
        ('x,y\n"1,200",1\n', {"decimal": "comma"}, 1.2),
        ('x,y\n"1,200",1\n"70,5",2\n', {}, 1.2),
        ('x,y\n"1,200",1.5\n', {}, 1200),
        ("x;y\n1.200;1,5\n", {}, 1200),
        ("x,y\n01/02/2024,1\n", {"dates": "day-first"}, dt.datetime(2024, 2, 1)),
        ("x,y\n01/02/2024,1\n01/13/2024,1\n", {}, dt.datetime(2024, 1, 2)),
    ],
)
def test_a_doubtful_cell_is_settled_by_an_option_or_by_other_cells(saved, text, options, first):
    assert read_table(saved(text), "y", **options)["x"][0] == first


def test_unambiguous_spellings_of_a_date_agree(saved):
    spellings = [
        *("2024-03-25", "2024/3/25", "25.03.2024", "3/25/2024", "25 March 2024", "25-Mar-24"),
        *("Mar 25, 2024", "Monday, 25th March 2024", "2024-03-25T00:00:00+02:00"),
    ]
    path = saved("x,y\n" + "".join(f'"{each}",1\n' for each in spellings))
    assert set(read_table(path, "y")["x"]) == {dt.datetime(2024, 3, 25)}


@pytest.mark.parametrize(
    ("text", "note", "values"),
    [
        ("x,y\n1,2\n3,\n4,NA\n", "2 rows without 'y', first line 3", [1]),
        ("x,y\n#DIV/0!,2\n3,4\n", "1 spreadsheet error as empty", [None, 3]),
        ("x,y\na,2\nb,4\nTotal,6\n", "line 4, which sums up", ["a", "b"]),
        ("x,y\n0150,2\n5003,4\n", "codes such as '0150'", ["0150", "5003"]),
        ("x,y\n5 kg,2\n7 kg,4\n", "without their unit, 'kg'", [5, 7]),
        ("x,y\n$5,2\n$7,4\n", "without their unit, '.'", [5, 7]),
        ("x,y\n26:30,2\n-0:45,4\n", "times as hours", [26.5, -0.75]),
        ("x,y\n1,2\n\nSource: the census, 2020 edition, table B\n", "1 footnote .* line 4", [1]),
        ("x,y\n40%,2\n0.7 %,4\n", "percentages as fractions", [0.4, 0.007]),
        ("x,y\n08:30,2\n1:15 PM,4\n0:00:36,1\n", "times as hours", [8.5, 13.25, 0.01]),
        ("x,y\nOslo,1\nOslo,2\noslo,3\n", "read 'oslo' as 'Oslo'", ["Oslo"] * 3),
        (",x,y\n0,5,1\n1,6,2\n", "column 1, which has no name", [5, 6]),
    ],
)
def test_whatever_is_left_out_or_reinterpreted_is_reported(saved, text, note, values):
    with pytest.warns(TableWarning, match=note):
        assert read_table(saved(text), "y")["x"].to_list() == values


@pytest.mark.parametrize(
    "month", ["2021-03", "2021/03", "3/2021", "Mar 2021", "March, 2021", "Mar-21", "Mar '21"]
)
def test_a_month_is_its_first_day(saved, month):
    assert read_table(saved(f'x,y\n"{month}",1\n'), "y")["x"][0] == dt.datetime(2021, 3, 1)


def test_a_time_stays_as_written_whatever_its_zone(saved):
    path = saved("x,y\n2024-03-25T00:30+01:00,1\n2024-03-25 00:30:00-0800,2\n2024-03-25T00:30Z,3\n")
    assert set(read_table(path, "y")["x"]) == {dt.datetime(2024, 3, 25, 0, 30)}


@pytest.mark.parametrize(
    "rows",
    [
        "a,1,2 b,2,1 c,3,4 d,1,1 ,7,8",
        "a,1,2 b,2,1 c,3,4 d,1,1 Total_sales,7,8",
        "Total,7,8 a,1,2 b,2,1 c,3,4 d,1,1",
        "a,1,2 b,2,1 Subtotal,3,3 c,3,4 d,1,1 Subtotal,4,5 Total,7,8",
        "a,1,2 b,2,1 Subtotal,3,3 c,3,4 d,1,1 Subtotal,4,5 ,7,8",
        "a,1,2 a_total,1,2 b,2,1 b_total,2,1 c,3,4 c_total,3,4 d,1,1 d_total,1,1 East_total,4,5",
    ],
)
def test_rows_that_the_arithmetic_proves_to_be_totals_are_left_out(saved, rows):
    path = saved("name,x,y\n" + rows.replace(" ", "\n").replace("_", " "))
    with pytest.warns(TableWarning, match="sums up"):
        assert read_table(path, "y")["name"].to_list() == list("abcd")


@pytest.mark.parametrize(
    "rows",
    ["Shell,2 Esso,4 Total,5", "a,1 b,2 Total,3 a,5 Total,9 b,4 Total,20 a,1 a,1 a,1"],
)
def test_a_category_named_total_stays_with_a_note(saved, rows):
    with pytest.warns(TableWarning, match="Kept .* labelled like a total, first line 4"):
        assert len(read_table(saved("x,y\n" + rows.replace(" ", "\n")), "y")) == len(rows.split())


@pytest.mark.parametrize("rows", ["a,1 b,2 c,4 ,6", "a,1 b,2 ,3", "a,0 b,1 c,0 ,1"])
def test_a_last_row_with_a_gap_is_data_without_good_proof(saved, rows):
    assert len(read_table(saved("x,y\n" + rows.replace(" ", "\n")), "y")) == len(rows.split())


@pytest.mark.parametrize("last", ["Total hip,1,9100", "Total hip,1,7000"])
def test_a_total_is_known_by_its_target_and_sums_several_rows(saved, last):
    with pytest.warns(TableWarning, match="Kept 1 row"):
        assert len(read_table(saved(f"x,n,y\nPartial hip,1,7000\n{last}\n"), "y")) == 2


def test_the_total_of_rows_that_are_themselves_called_total_is_left_out(saved):
    path = saved("x,y\nTotal hip,9\nPartial hip,7\nTotal knee,8\nTotal,24\n")
    with pytest.warns(TableWarning, match="line 5, which sums up|Kept 2 rows"):
        assert read_table(path, "y")["y"].to_list() == [9, 7, 8]


def test_a_last_row_that_equals_the_mean_is_data(saved):
    assert len(read_table(saved("x,y\nGood,80\nPoor,60\nAverage,70\n"), "y")) == 3


def test_a_grade_named_average_is_data(saved):
    assert len(read_table(saved("x,y\naverage,2020\ngood,2022\naverage,2021\n"), "y")) == 3


def test_a_zero_that_mape_cannot_take_gets_its_line(saved):
    with pytest.raises(ValueError, match="zero in line 5"):
        read_table(saved("Title\nx,y\n\n1,2\n3,0\n"), "y", metric="mape")


def test_columns_can_be_dropped_or_read_as_categories(saved):
    table = read_table(saved("id,zone,y\nx1,1,2\n7,2,3\n"), "y", drop="ID", categorical="Zone")
    assert table.rows() == [("1", 2), ("2", 3)]


@pytest.mark.parametrize("labels", [("+", "-"), ("some", "none")])
def test_a_label_that_looks_like_a_gap_stays_if_it_is_the_second_class(saved, labels):
    table = read_table(saved("x,y\n1,{}\n2,{}\n".format(*labels)), "y", categorical="y")
    assert tuple(table["y"]) == labels


def test_another_encoding_needs_its_name(saved):
    path = saved(CLEAN, encoding="cp1252")
    with pytest.raises(ValueError, match="--encoding cp1252"):
        read_table(path, "price")
    assert read_table(path, "price", encoding="cp1252").rows() == ROWS


@pytest.mark.parametrize("encoding", ["utf8", "UTF_8", "utf-8-sig"])
def test_a_byte_order_mark_is_dropped_under_any_name_of_utf_8(saved, encoding):
    assert read_table(saved("\ufeffy,x\n1,2\n"), "y", encoding=encoding).rows() == [(1, 2)]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_read_unless_it_is_cut_short(tmp_path, suffix, module):
    path, packed = tmp_path / f"t.csv.{suffix}", module.compress(CLEAN.encode())
    path.write_bytes(packed)
    assert read_table(path, "price").rows() == ROWS
    path.write_bytes(packed[:-12])
    with pytest.raises(ValueError, match="is damaged"):
        read_table(path, "price")


def test_numbered_levels_are_categories(saved):
    table = read_table(saved("level,y\n1. Not at all,10\n2. High,20\n"), "y")
    assert table["level"].to_list() == ["1. Not at all", "2. High"]


@pytest.mark.parametrize(
    "cells",
    [
        [f"PC {n}" if n % 4 == 0 else str(3300 + n) for n in range(100)],
        ["0", "1", "2"] * 30 + ["3+"] * 4,
    ],
)
def test_codes_and_levels_among_numbers_are_categories(saved, cells):
    with pytest.warns(TableWarning, match="among its numbers, so it is read as categories"):
        table = read_table(saved("x,y\n" + "".join(f"{each},1\n" for each in cells)), "y")
    assert table["x"].to_list() == cells


@pytest.mark.parametrize(
    "years", [[1955, 1968, 1971], [1945, 1955, 1968], [1998, 1999, 2000, 2003], [2035, 2040]]
)
def test_two_digit_years_stay_together(saved, years):
    path = saved("x,y\n" + "".join(f"25/03/{year % 100:02},1\n" for year in years))
    with pytest.warns(TableWarning, match=f"years as {years[0]} to {years[-1]}"):
        assert read_table(path, "y")["x"].dt.year().to_list() == years


def test_a_file_name_is_no_pattern(saved):
    saved("x,y\n9,9\n", "d1.csv")
    assert read_table(saved("x,y\n1,2\n", "d[1].csv"), "y").rows() == [(1, 2)]


def test_too_many_columns_are_refused(saved):
    with pytest.raises(ValueError, match="10,002 columns; the limit is 10,000"):
        read_table(saved(",".join(f"c{n}" for n in range(10_001)) + ",y\n"), "y")


class TestInSeveralParts:
    @pytest.fixture(autouse=True)
    def parts_of_2000_lines(self, monkeypatch):
        monkeypatch.setattr(sheet, "CELLS_PER_BATCH", 1)

    @pytest.mark.parametrize("first", ["plain", '5" screen'])
    def test_cells_of_several_lines_stay_whole(self, saved, first):
        text = f"x,y\n{first},0\n" + "".join(f'"a\nb\nc",{n}\n' for n in range(1, 2500))
        table = read_table(saved(text), "y")
        assert table["y"].to_list() == list(range(2500))
        assert table["x"].cast(pl.String).to_list() == [first] + ["a\nb\nc"] * 2499

    @pytest.mark.parametrize("odd", ['"7",8', "7, 8", "\n7,8", " 7,8", ",\n7,8"])
    @pytest.mark.parametrize("at", [0, 1999, 2000, 4400])
    def test_no_row_is_lost_where_plain_lines_end(self, saved, odd, at):
        lines, rows = [f"{n},{-n}" for n in range(4500)], [(n, -n) for n in range(4500)]
        lines[at], rows[at] = odd, (7, 8)
        assert read_table(saved("\n".join(["Title", "x,y", *lines])), "y").rows() == rows

    @pytest.mark.parametrize("last", ["oops,1", "1", "1,2,3,4,5", '"1,2'])
    def test_a_late_mistake_gets_its_line(self, saved, last):
        with pytest.raises(ValueError, match="line 4503"):
            read_table(saved("x,y\n\n" + "1,2\n" * 4500 + f"{last}\n1,2\n"), "y")

    @pytest.mark.parametrize("last", ["oops,1", "1", '"1,2'])
    def test_a_mistake_below_plain_lines_gets_its_line(self, saved, last):
        with pytest.raises(ValueError, match="line 4502"):
            read_table(saved("x,y\n" + "1,2\n" * 4500 + f"{last}\n1,2\n"), "y")

    def test_subtotals_are_found_in_every_part(self, saved):
        text = "x,y\n" + ("a,2\n" * 1500 + "Subtotal,3000\n") * 3 + "Total,9000\n"
        with pytest.warns(TableWarning, match="line 1502.* 3 more"):
            assert read_table(saved(text), "y")["y"].to_list() == [2] * 4500

    def test_a_total_alone_in_the_last_part_is_left_out(self, saved):
        with pytest.warns(TableWarning, match="line 2001"):
            assert len(read_table(saved("x,y\n" + "a,2\n" * 1999 + "Total,3998\n"), "y")) == 1999
