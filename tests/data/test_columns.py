"""One policy types a column, from a file, a frame or a dict, at fit and at predict."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from recla_core import ReclaEnsemble, ReclaRegressor, TableWarning, predict_table, read_table
from recla_core.data.schema import learn_schema

pytestmark = pytest.mark.filterwarnings("ignore::recla_core.TableWarning")

SPELLINGS = {
    "float": lambda n: f"{n / 7:.2f}",
    "few": lambda n: str(n % 3),
    "word": lambda n: ["red", "green", "blue", "NA"][n % 4],
    "padded": lambda n: ["A  ", " BB", "CCC", "A"][n % 4],
    "code": lambda n: f"{n % 12:02}",
    "ticket": lambda n: str(n % 40) if n % 4 else f"PC {n % 40}",
    "level": lambda n: ["1", "2", "3+"][n % 3],
    "money": lambda n: f"${n * 91.7:,.2f}",
    "share": lambda n: f"{n % 100}%",
    "comma": lambda n: f"{n / 4:.2f}".replace(".", ","),
    "flag": lambda n: ["TRUE", "false"][n % 2],
    "iso": lambda n: str(dt.date(2020, 1, 1) + dt.timedelta(n)),
    "american": lambda n: f"{dt.date(2020, 1, 1) + dt.timedelta(n):%m/%d/%Y}",
    "born": lambda n: f"{dt.date(1940, 1, 1) + dt.timedelta(30 * n):%d/%m/%y}",
    "unknown": lambda n: str(n) if n % 9 else "?",
}


def read(X, new=None):
    return learn_schema(X, raw=False).read(X if new is None else new)


def quick():
    return ReclaRegressor("tree", "ep", n_intervals=3)


def fitted_on_file(path, text):
    path.write_text(text)
    table, notation = read_table(path, "y", return_notation=True)
    model = quick().fit(table.drop("y"), table["y"])
    model.notation_ = notation
    return model


@pytest.mark.parametrize("seed", range(3))
def test_passing_through_a_file_changes_nothing(tmp_path, seed):
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            name: map(spell, draw.integers(500, size=80).tolist())
            for name, spell in SPELLINGS.items()
        }
    )
    frame = frame.mask(draw.random(frame.shape) < seed / 20)
    frame.to_csv(tmp_path / "t.csv", index=False)
    table, notation = read_table(tmp_path / "t.csv", return_notation=True)
    direct, from_file = (
        learn_schema(frame, False),
        learn_schema(table, False).with_notation(notation),
    )
    assert direct.columns == from_file.columns
    np.testing.assert_array_equal(direct.read(frame), from_file.read(table))
    np.testing.assert_array_equal(from_file.read(frame), from_file.read(table))
    np.testing.assert_array_equal(direct.read(frame[:2]), from_file.read(table)[:2])


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("seed", range(3))
def test_padding_categories_changes_nothing(make, seed):
    draw = np.random.default_rng(seed)
    cells = draw.choice(["Oslo", "New York", "Aa", "AA", "X9", ""], 1200).tolist()
    pads = draw.choice(["", " ", "  ", "\t", "\u00a0"], (1200, 2))
    plain = make({"x": cells})
    padded = make({"x": [a + cell + b for cell, (a, b) in zip(cells, pads, strict=True)]})
    for old, new in [(padded, padded), (padded, plain), (plain, padded)]:
        np.testing.assert_array_equal(read(old, new), read(plain))


@pytest.mark.parametrize(
    "cells", [("A  ", "BB ", "CCC"), ("01", "02", "03"), ("NA", "EU", "AS"), ("$1", "$2", "$3")]
)
def test_a_model_from_a_file_predicts_the_same_from_pandas(tmp_path, cells):
    path = tmp_path / "t.csv"
    model = fitted_on_file(path, "x,y\n" + "{},100\n{},200\n{},300\n".format(*cells) * 20)
    assert predict_table(model, path)["prediction"].to_list() == [100, 200, 300] * 20
    assert model.predict(pd.read_csv(path)).tolist() == [100, 200, 300] * 20


@pytest.mark.parametrize("new", [[1, 2], [1.0, 2.0], ["1", "2"]])
def test_whole_numbers_find_their_codes(new):
    model = quick().fit(pd.DataFrame({"x": ["01", "02", "X9"] * 20}), [100, 200, 300] * 20)
    assert model.predict(pd.DataFrame({"x": new})).tolist() == [100, 200]


@pytest.mark.parametrize("name", ["^x$", "", "*"])
@pytest.mark.parametrize(("cells", "values"), [(["$1", "$2"], [1, 2]), (["a", "b"], [0, 1])])
def test_a_name_is_no_pattern(name, cells, values):
    assert read(pd.DataFrame({name: cells * 2}))[:2, 0].tolist() == values


def test_a_long_polars_column_may_be_all_gaps():
    X = pl.DataFrame({"x": ["a", "b"] * 600})
    assert np.isnan(read(X, X.clear(1200))).all()


def test_a_refit_replaces_the_notation(tmp_path):
    model = fitted_on_file(tmp_path / "t.csv", "x,y\n" + "5 kg,1\n7 kg,2\n" * 10)
    with pytest.raises(ValueError, match="learnt column 'x' in 'kg'"):
        model.predict({"x": "5 g"})
    model.fit({"x": [5, 7] * 10}, [1, 2] * 10)
    assert model.predict({"x": "5 g"}) == 1


def test_only_a_column_with_no_known_value_gets_a_warning(recwarn):
    X = pd.DataFrame({"x": ["a", "b"] * 5})
    read(X, pd.DataFrame({"x": ["a", "c"]}))
    read(X, pd.DataFrame({"x": [None]}))
    assert not recwarn
    with pytest.warns(TableWarning, match="No value in column 'x' .* 'a', 'b'"):
        read(X, pd.DataFrame({"x": ["c", None]}))


@pytest.mark.parametrize("empty", [None, "", np.nan, "NA"])
def test_a_column_that_was_empty_at_the_fit_is_ignored(empty):
    X = pd.DataFrame({"x": [0, 1] * 10, "remark": empty})
    model = quick().fit(X, 5 * X["x"])
    assert model.predict(X.assign(remark="late")).tolist() == [0, 5] * 10
    assert model.predict(X[["x"]]).tolist() == [0, 5] * 10


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, lambda X: X["x"][:, None]])
@pytest.mark.parametrize(("unit", "second"), [("us", 1e6), ("ns", 1e9), ("ms", 1e3)])
def test_tiny_durations_are_kept(make, unit, second):
    values = read(make({"x": np.array([10, 990], f"m8[{unit}]")}))
    np.testing.assert_allclose(values[:, 0], [10 / second, 990 / second])


@pytest.mark.parametrize("cells", [[1, 2, 2], [1.5, 2, 2], ["a", "b", "b"]])
def test_a_masked_cell_is_a_gap(cells):
    X = np.ma.masked_array(cells, [True, False, False])[:, None]
    assert np.isnan(read(X)[:, 0]).tolist() == [True, False, False]


@pytest.mark.parametrize("make", [lambda t: t, lambda t: t.to_pandas(types_mapper=pd.ArrowDtype)])
def test_arrow_integers_past_a_float_are_read(make):
    values = read(make(pa.table({"x": [2**60 + 1, None]})))
    np.testing.assert_array_equal(values[:, 0], [2.0**60, np.nan])


@pytest.mark.parametrize("make", [pd.DataFrame, pa.table, dict])
def test_a_zone_without_a_name_keeps_its_clock(make):
    assert read(make({"x": pd.to_datetime(["1970-01-02 06:00+05:30"])})).item() == 1.25


class TestDicts:
    @pytest.fixture(scope="class", params=[quick(), ReclaEnsemble(effort="fast")], ids=str)
    @classmethod
    def case(cls, request):
        draw = np.random.default_rng(0)
        X = pd.DataFrame(
            {
                "area": draw.uniform(20, 200, 100),
                "town": draw.choice(["Oslo", "Rome"], 100),
                "sold": draw.choice(pd.date_range("2024-01-01", periods=50), 100),
            }
        )
        model = request.param.fit(X, X["area"] + 100 * (X["town"] == "Rome"))
        return model, X[:4]

    def test_rows_and_columns_give_what_a_frame_gives(self, case):
        model, X = case
        expected = pytest.approx(model.predict(X))
        assert model.predict(X.to_dict("records")) == expected
        assert model.predict(X.to_dict("list")) == expected
        assert model.predict({name: cells.to_numpy() for name, cells in X.items()}) == expected

    def test_one_row_of_json_may_have_text_and_extra_keys(self, case):
        model, X = case
        row = {name: str(cell) for name, cell in X.iloc[0].items()} | {"tags": ["a", "b"]}
        assert model.predict(row) == pytest.approx(model.predict(X[:1]))

    def test_a_key_that_some_rows_lack_is_a_gap(self, case):
        model, X = case
        rows = X.to_dict("records")
        del rows[0]["area"]
        assert model.predict(rows) == pytest.approx(model.predict(X.assign(area=X["area"][1:])))

    @pytest.mark.parametrize(
        ("X", "message"),
        [
            ({"area": 50, "town": "Oslo"}, "lacks the column 'sold'"),
            ({"area": [1, 2], "town": ["Oslo"]}, "'area' has 2 and 'town' has 1"),
            ([{"area": "big", "town": "Oslo", "sold": None}], "'area' .* row 0 .* 'big'"),
            ([{"area": 50}, [50]], "each row must be one"),
        ],
    )
    def test_a_mistake_is_named(self, case, X, message):
        with pytest.raises((ValueError, TypeError), match=message):
            case[0].predict(X)
