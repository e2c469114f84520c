"""Save small models of every kind, for `test_saved.py` to open in every later release.

    python tests/model_files/make_saved.py

This adds to the folder of the installed version, and never replaces a file.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import recla_core
from recla_builtin.learners import OneModelPerCut, ThresholdAsFeature
from recla_core import (
    Costs,
    ReclaEnsemble,
    ReclaRegressor,
    ThresholdClassifier,
    available,
    get,
    load,
    predict_table,
    read_table,
    save,
)


def small(name):
    learner = get("learner", name)
    sizes = {"n_estimators": 4, "hidden_layer_sizes": (8, 8)}
    return learner.set_params(**{k: v for k, v in sizes.items() if k in learner.get_params()})


def models(X, y):
    """Return each file's name, with its estimator, features and target."""
    labels = np.where(y > y.median(), "dear", "cheap")
    learners = {name: small(name) for name in available("learner")} | {
        "one_model_per_cut": OneModelPerCut(small("logistic")),
        "threshold_as_feature": ThresholdAsFeature(LogisticRegression(max_iter=5000)),
    }
    copies = ReclaEnsemble("fast", members=[], centres=None, evaluator=2)
    return {
        f"learner_{name}": (ReclaRegressor(learner, "ep", n_intervals=6), X, y)
        for name, learner in learners.items()
    } | {
        "regressor": (ReclaRegressor(n_intervals=[3, 6], splitter="km"), X, y),
        "regressor_kernel": (ReclaRegressor("lda", n_intervals=4, decoder="kernel"), X, y),
        "ensemble": (ReclaEnsemble(effort="fast", evaluator=2), X, y),
        "ensemble_default": (ReclaEnsemble(evaluator=2), X[:40], y[:40]),
        "ensemble_members": (ReclaEnsemble("fast", ["boosting", "lda"], evaluator=2), X, y),
        "ensemble_copies": (copies, pl.concat([X[:30]] * 2), pl.concat([y[:30]] * 2)),
        "threshold": (ThresholdClassifier(threshold=Costs(false_negative=2)), X, labels),
        "threshold_knn": (ThresholdClassifier("knn", "f1"), X, labels),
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


def record(path, rows):
    """Write what a saved model predicts: its points and, for a regressor, its quartiles."""
    model = load(path)
    levels = [0.25, 0.5, 0.75] if hasattr(model, "predict_interval") else ()
    predict_table(model, rows, quantiles=levels).write_csv(path.with_suffix(".csv"))


if __name__ == "__main__":
    folder = Path(__file__).parent / "saved" / recla_core.__version__
    folder.mkdir(parents=True, exist_ok=True)
    rows, typed = folder / "rows.csv", folder / "typed_rows.csv"
    if not rows.exists():
        made_up_table().write_csv(rows)
    X = read_table(rows, "price")
    for name, (model, *data) in models(X, X.drop_in_place("price")).items():
        if not (path := folder / f"{name}.recla").exists():
            save(model.fit(*data), path)
            record(path, rows)
    if not (path := folder / "command_line.recla").exists():
        made_up_table().write_csv(typed, separator=";", decimal_comma=True, date_format="%d.%m.%Y")
        command = [Path(sys.executable).with_name("recla"), "fit", typed, "--target", "price"]
        subprocess.run([*command, "--output", path], check=True)
        record(path, typed)
