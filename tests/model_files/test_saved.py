"""The files in saved/ were written by `make_saved.py`, and every later release must open them."""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.base import clone

from recla_core import load, predict_table, read_table

FILES = sorted(Path(__file__).parent.glob("saved/*/*.recla"))


def test_each_estimator_has_a_file():
    assert {path.stem for path in FILES} >= {"regressor", "ensemble", "threshold"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_predicts_what_it_did_and_is_whole(path):
    model, expected = load(path), pl.read_csv(path.with_suffix(".csv"))
    rows = path.with_name("typed_rows.csv" if path.stem == "command_line" else "rows.csv")
    coverage = 0.8 if "lower" in expected else None
    levels = [float(name[1:]) for name in expected.columns if name.startswith("q")]
    assert_frame_equal(predict_table(model, rows, coverage=coverage, quantiles=levels), expected)

    X = read_table(rows, "price")
    refitted = clone(model).fit(X.drop("price"), expected["prediction"])
    assert vars(refitted).keys() <= vars(model).keys()
