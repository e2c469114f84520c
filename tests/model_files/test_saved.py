"""The files in saved/ were written by `make_saved.py`, and every later release must open them."""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.base import clone

from recla_core import load, predict_table, read_table, save

FILES = sorted(Path(__file__).parent.glob("saved/*/*.recla"))


def test_each_estimator_has_a_file():
    assert {path.stem for path in FILES} >= {"regressor", "ensemble", "threshold"}


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_saved_model_predicts_what_it_did_and_is_whole(path, tmp_path):
    model, expected = load(path), pl.read_csv(path.with_suffix(".csv"))
    rows = path.with_name("typed_rows.csv" if path.stem == "command_line" else "rows.csv")
    coverage = 0.8 if "lower" in expected else None
    levels = [float(name[1:]) for name in expected.columns if name.startswith("q")]
    predicted = predict_table(model, rows, coverage=coverage, quantiles=levels)
    assert_frame_equal(predicted[expected.columns], expected, rel_tol=1e-9, abs_tol=0)

    X = read_table(rows, "price").drop("price")
    save(model, again := tmp_path / "again.recla")
    assert (load(again).predict(X) == model.predict(X)).all()
    refitted = clone(model).fit(X.drop("sold"), expected["prediction"])
    assert vars(refitted).keys() <= vars(model).keys()
