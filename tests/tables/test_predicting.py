import warnings

import numpy as np
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from recla_core import ReclaRegressor, TableWarning, predict_table
from recla_core.tables import sheet


@pytest.fixture(scope="module")
def model():
    """Predicts 100 for the zone "2", 0 for others, and 10 more for an area over 50."""
    X = pl.DataFrame({"Zone": ["1", "2", "north"] * 20, "area": [20.0, 80.0] * 30})
    y = 100 * (X["Zone"] == "2").cast(int) + 10 * (X["area"] > 50).cast(int)
    return ReclaRegressor(splitter="ep", n_intervals=4).fit(X, y)


@pytest.mark.parametrize(
    "text",
    [
        "Zone,area\n2,80\n1,20\n",
        "New rows;;\n AREA ;note;zone\n80,5;x;2\n;;\n20,5;y;1\n",
        "Zone,area\n2.0,80\n1.0,20\n",
    ],
)
def test_columns_are_found_by_name_and_read_as_the_model_knows_them(saved, model, text):
    assert predict_table(model, saved(text))["prediction"].to_list() == [110, 0]


def test_a_column_of_numbers_never_becomes_categories(saved, model):
    with pytest.raises(ValueError, match="'area' must hold numbers, but line 2 has 'big'"):
        predict_table(model, saved("Zone,area\n2,big\n1,small\n"))


def test_a_missing_column_is_named(saved, model):
    with pytest.raises(LookupError, match="no column named 'area'"):
        predict_table(model, saved("Zone,size\n2,80\n"))


@pytest.mark.parametrize(
    ("row", "note"),
    [("south,20,a", "1 row with a category .* 'south'"), (",,a", "None of .* first line 3")],
)
def test_an_odd_row_gets_a_prediction_and_a_note(saved, model, row, note):
    with pytest.warns(TableWarning, match=note):
        assert len(predict_table(model, saved(f"Zone,area,id\n2,80,b\n{row}\n"))) == 2


@pytest.mark.parametrize("last", ["Average,100", "Total,100", ",100"])
def test_every_row_that_is_not_empty_gets_a_prediction(saved, model, last):
    path = saved(f"Zone,area\n2,80\n\n1,20\n,\n1,0\n{last}\n")
    with warnings.catch_warnings(action="ignore", category=TableWarning):
        assert predict_table(model, path, keep="area")["area"].to_list() == ["80", "20", "0", "100"]


def test_a_column_that_the_file_has_twice_is_refused(saved, model):
    with pytest.raises(ValueError, match="2 columns named 'area'"):
        predict_table(model, saved("Zone,area,area\n2,80,20\n"))


@pytest.mark.parametrize("text", ["x,id\n1,approx 3\n", "x\n1\n"])
def test_a_column_that_taught_nothing_may_hold_anything_or_be_absent(saved, text):
    X = pl.DataFrame({"id": [f"r{n}" for n in range(20)], "x": [0, 1] * 10})
    model = ReclaRegressor("tree", "ep", n_intervals=2).fit(X, 5 * X["x"])
    assert predict_table(model, saved(text))["prediction"].to_list() == [5]


def test_a_column_with_no_value_at_all_gets_a_note(saved, model):
    with pytest.warns(TableWarning, match="No row has a value for 'area'"):
        assert len(predict_table(model, saved("Zone,area\n2,\n1,\n"))) == 2


def test_rows_stay_in_order_across_batches_and_kept_cells_stay_as_written(
    saved, model, monkeypatch
):
    monkeypatch.setattr(sheet, "CELLS_PER_BATCH", 1)
    zones = np.random.default_rng(0).choice([1, 2], 5000)
    path = saved("id,Zone,area\n" + "".join(f"{n:05},{z},20\n" for n, z in enumerate(zones)))
    result = predict_table(model, path, keep="id")
    assert result.rows() == [(f"{n:05}", 100 * (z == 2)) for n, z in enumerate(zones)]


def test_a_kept_column_never_gives_way_to_an_answer(saved, model):
    with pytest.raises(ValueError, match="Can't keep 'prediction'"):
        predict_table(model, saved("Zone,area,prediction\n2,80,5\n"), keep="prediction")


def test_a_pipeline_gets_its_categories_as_text(saved):
    steps = make_column_transformer((OneHotEncoder(), ["town"])), DecisionTreeClassifier()
    model = ReclaRegressor(make_pipeline(*steps), "ep", n_intervals=2)
    model.fit(pl.DataFrame({"town": ["a", "b"] * 10}), [0, 5] * 10)
    assert predict_table(model, saved("town\nb\na\n"))["prediction"].to_list() == [5, 0]


def test_a_model_without_column_names_takes_them_in_order(saved, table):
    X, y = table
    model = ReclaRegressor("lda", "ep", n_intervals=4).fit(X, y)
    text = pl.DataFrame(X, schema=list("abcd")).write_csv()
    assert np.array_equal(predict_table(model, saved(text))["prediction"], model.predict(X))
    with pytest.raises(ValueError, match="exactly its 4 columns"):
        predict_table(model, saved("a,b,c,d,y\n1,2,3,4,5\n"))
