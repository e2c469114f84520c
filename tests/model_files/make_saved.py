"""Save a small model of each estimator, for `test_saved.py` to open in every later release.

    python tests/model_files/make_saved.py

This writes the folder of the current version. Never change that of a version that is released.
"""

from pathlib import Path

import numpy as np
import polars as pl

import recla_core
from recla_core import (
    Costs,
    ReclaEnsemble,
    ReclaRegressor,
    ThresholdClassifier,
    predict_table,
    read_table,
    save,
)


def models(y):
    """Return each file's name, with its estimator and target."""
    labels = np.where(y > y.median(), "dear", "cheap")
    return {
        "regressor": (ReclaRegressor(n_intervals=[3, 6], splitter="km"), y),
        "ensemble": (ReclaEnsemble(effort="fast", evaluator=2), y),
        "threshold": (ThresholdClassifier(threshold=Costs(false_negative=2)), labels),
    }


def made_up_table(n_rows=60):
    generator = np.random.default_rng(0)
    area, days = generator.uniform(30, 160, n_rows).round(1), generator.integers(900, size=n_rows)
    town = generator.choice(["Harbour", "Hill", "Old Town"], n_rows)
    price = 2 * area + 80 * (town == "Harbour") + days / 10 + generator.normal(0, 10, n_rows)
    area[::15] = np.nan
    sold = np.datetime64("2021-01-01") + days
    table = pl.DataFrame({"sold": sold, "town": town, "area": area, "price": price.round()})
    return table.fill_nan(None)


if __name__ == "__main__":
    folder = Path(__file__).parent / "saved" / recla_core.__version__
    folder.mkdir(parents=True, exist_ok=True)
    rows = folder / "rows.csv"
    made_up_table().write_csv(rows)
    X = read_table(rows, "price")
    for name, (model, y) in models(X.drop_in_place("price")).items():
        save(model.fit(X, y), folder / f"{name}.recla")
        coverage = 0.8 if hasattr(model, "predict_interval") else None
        predict_table(model, rows, coverage=coverage).write_csv(folder / f"{name}.csv")
