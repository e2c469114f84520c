"""A model reads a new file as it read the one that it was fitted on."""

import datetime as dt

import openpyxl
import pytest

from recla_core import ReclaRegressor, predict_table, read_table

pytestmark = pytest.mark.filterwarnings("ignore::recla_core.TableWarning")


@pytest.fixture
def reread(saved, tmp_path):
    """Fit on a row of cells, and return the x that the model gets from another.

    A row is CSV text, or a list to store in a workbook.
    """

    def write(row, n_rows):
        if isinstance(row, str):
            return saved("x,z,y\n" + "".join(f"{row},{n}\n" for n in range(n_rows)))
        book = openpyxl.Workbook()
        for cells in [["x", "z", "y"], *([*row, n] for n in range(n_rows))]:
            book.active.append(cells)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    def read(old, new, **options):
        table, notation = read_table(write(old, 6), "y", return_notation=True, **options)
        model = ReclaRegressor("tree", "ep", n_intervals=2).fit(table.drop("y"), table["y"])
        model.notation_, model.predict = notation, lambda X: X["x"].to_list()
        return predict_table(model, write(new, 1))["prediction"][0]

    return read


@pytest.mark.parametrize(
    ("old", "options", "new", "value"),
    [
        ("1.000,1", {"decimal": "comma"}, "150.000,1", 150_000),
        ("1.000,0.5", {"decimal": "comma"}, "150.000,0.5", 150_000),
        ("1.000,1", {"decimal": "comma"}, "150.5,1", 150.5),
        ('1.000,"0,5"', {}, "150.000,1", 150_000),
        ('1.000,"0,5"', {}, "150.000,0.5", 150),
        ("1.5,1", {}, '"1,200",1', 1200),
        ("1.5,0.5", {}, '"1,200","0,5"', 1.2),
        ("25/03/2024,1", {}, "01/02/2024,1", dt.datetime(2024, 2, 1)),
        ("01/02/2024,1", {"dates": "month-first"}, "03/04/2024,1", dt.datetime(2024, 3, 4)),
        ("25/03/2024,1", {}, "03/25/2024,1", dt.datetime(2024, 3, 25)),
        ("25/03/35,1", {}, "25/03/55,1", dt.datetime(2055, 3, 25)),
        ("1960-03-25,1", {}, "25/03/45,1", dt.datetime(1945, 3, 25)),
        ("30.0%,1", {}, [0.4, 1], 0.4),
        ([0.3, 1], {}, "40.0%,1", 0.4),
        ("5 kg,1", {}, "40KG,1", 40),
        ("5 kg,1", {}, "40,1", 40),
        ("08:30,1", {}, [dt.time(9, 15), 1], 9.25),
    ],
)
def test_the_fit_settles_what_the_new_file_does_not(reread, old, options, new, value):
    assert reread(old, new, **options) == value


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("5 kg,1", "40 g,1", "'x' in 'kg', but line 2 has '40 g'"),
        ("$5,1", "€5,1", "line 2 has '€5'"),
        ("30%,1", "40,1", "in '%', but line 2 has '40'"),
        ("30%,1", [40, 1], "in '%', but row 2 has '40'"),
        ("30,1", "40%,1", "without a unit"),
        ([30, 1], "40%,1", "without a unit"),
        ("5,1", '"1,200",1', "--decimal"),
        ([1.5, 1], '"1,200",1', "--decimal"),
        ("2024-03-25,1", "01/02/2024,1", "--dates"),
    ],
)
def test_another_unit_or_a_doubt_that_the_fit_never_met_is_refused(reread, old, new, message):
    with pytest.raises(ValueError, match=message):
        reread(old, new)
