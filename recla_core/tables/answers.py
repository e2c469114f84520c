"""Predict for the rows of a table file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from recla_core.files import FilePath
from recla_core.tables.predicting import read_parts
from recla_core.tables.reading import Names
from recla_core.text import quoted


def predict_table(
    model: Any,
    path: FilePath,
    *,
    coverage: float | None = None,
    quantiles: Sequence[float] = (),
    keep: Names = (),
    **options: Any,
) -> pl.DataFrame:
    """Predict for each row of a table file, reading each column as the model's kind.

    The file is read a part at a time, so it needn't fit in memory.

    Parameters
    ----------
    model : fitted ReclaRegressor, ReclaEnsemble or ThresholdClassifier
        Its ``notation_``, if it has one from `read_table`, settles what the file leaves in doubt,
        and a unit that differs from it is refused.
    path : path
        The header is the first row that names the model's columns. Other columns are ignored.
    coverage : float, optional
        Add the columns ``lower`` and ``upper``, the ends of an interval with this coverage.
    quantiles : list of float
        Add a column for each level, such as ``q0.1``.
    keep : str or list of str
        Columns of the file to put first, as they are written there.
    **options
        As for `read_table`.

    Returns
    -------
    polars.DataFrame
        A row for each row of the file, in order, with the column ``prediction``.
    """
    if not hasattr(model, "schema_"):
        raise TypeError(f"Expected a fitted RECLA estimator, not this {type(model).__name__}.")
    if (coverage is not None or len(quantiles)) and not hasattr(model, "predict_interval"):
        raise ValueError(
            f"A {type(model).__name__} predicts labels, with no intervals or quantiles."
        )
    parts = []
    for kept, X in read_parts(model, path, keep, **options):
        answers = _answers(model, X, coverage, quantiles)
        if clashes := kept.keys() & answers.keys():
            raise ValueError(f"Can't keep {quoted(clashes)}: the output has a column so named.")
        parts.append(pl.DataFrame(kept | answers))
    return pl.concat(parts)


def _answers(
    model: Any, X: pl.DataFrame, coverage: float | None, quantiles: Sequence[float]
) -> dict[str, Any]:
    predictions = np.asarray(model.predict(X))
    answers = {"prediction": predictions.tolist() if predictions.dtype == object else predictions}
    if coverage is not None:
        answers["lower"], answers["upper"] = model.predict_interval(X, coverage).T
    if len(quantiles):
        names = [f"q{level:.12g}" for level in quantiles]
        answers.update(zip(names, model.predict(X, quantiles=quantiles).T, strict=True))
    return answers
