"""Made-up rows whose predictions show whether a loaded model still does what it did."""

import hashlib
import warnings
from typing import Any

import numpy as np

from recla_core.arrays import Floats

N_ROWS = 16
TOLERANCE = 1e-4


def make_probe(model: Any) -> dict[str, Any] | None:
    """Return rows and the model's answers to them, or None if it won't take made-up rows."""
    if not hasattr(model, "schema_"):
        return None
    columns = [_cells(column) for column in model.schema_.columns]
    # A user's Pipeline may refuse gaps, and may know categories that the schema doesn't.
    for each in (columns, [[c for c in cells if c is not None][:4] for cells in columns]):
        try:
            return {"columns": each, "answers": _answers(model, each).tolist()}
        except Exception:
            if not model.schema_.raw:
                raise
    return None


def agrees(model: Any, probe: dict[str, Any]) -> bool:
    """Say whether the model gives the saved answers, to within the rounding of another machine."""
    saved = np.array(probe["answers"], dtype=float)
    usual = np.nan_to_num(np.nanmedian(np.abs(saved)))
    now = _answers(model, probe["columns"])
    return np.allclose(now, saved, rtol=TOLERANCE, atol=TOLERANCE * usual, equal_nan=True)


def _cells(column: Any) -> list[Any]:
    """Invent a column. Models fill gaps with typical values, so gaps keep rows near the data."""
    generator = np.random.default_rng(list(hashlib.sha256(ascii(column.name).encode()).digest()))
    if column.kind == "category":
        values = [str(each) for each in generator.choice(column.categories[:20] or ["?"], N_ROWS)]
    elif column.kind == "date":
        values = (np.datetime64("2020-01-01") + generator.integers(3000, size=N_ROWS)).tolist()
        values = list(map(str, values))
    else:
        values = (generator.normal(size=N_ROWS) * 10.0 ** generator.integers(3)).round(3).tolist()
    share = np.linspace(-0.3, 1, N_ROWS)
    gaps = generator.random(N_ROWS) < share
    return [None if gap else value for gap, value in zip(gaps, values, strict=True)]


def _answers(model: Any, columns: list[list[Any]]) -> Floats:
    X: Any = np.array(columns, dtype=object).T
    if model.schema_.raw and model.schema_.named:
        import polars as pl

        X = pl.DataFrame(dict(zip(model.feature_names_in_, columns, strict=True)))
    with warnings.catch_warnings(action="ignore"):
        # Unlike a median or a label, these don't jump when the last digit changes.
        if hasattr(model, "predict_distribution"):
            return model.predict_distribution(X).mean()
        return model.decision_function(X)
