"""Predict for the rows of a table file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from recla_core.data.notes import note
from recla_core.explaining.explanation import Explanation
from recla_core.files import FilePath
from recla_core.fitting.estimator import DistributionRegressor
from recla_core.tables.predicting import read_parts
from recla_core.tables.reading import Names
from recla_core.text import quoted

N_REASONS = 3


def predict_table(
    model: Any,
    path: FilePath,
    *,
    coverage: float | None = None,
    quantiles: Sequence[float] = (),
    mean: bool = False,
    above: float | Sequence[float] = (),
    below: float | Sequence[float] = (),
    explain: bool = False,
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
    mean : bool, default=False
        Add the column ``mean``, the expected value. Means add up to a total; medians don't.
    above, below : float or list of float
        For each limit, add the chance that the target is strictly above or below it, in a column
        such as ``p_above_100``.
    explain : bool, default=False
        Add the typical row's prediction as ``typical``, and the three columns that moved this row
        furthest from it as ``reason_1`` to ``reason_3``. For a scorecard or a tree, add the lines
        or the rule that the row met as ``rules``.
    keep : str or list of str
        Columns of the file to put first, as they are written there.
    **options
        As for `read_table`.

    Returns
    -------
    polars.DataFrame
        A row for each row of the file, in order, with the column ``prediction``. A
        `ThresholdClassifier` adds its ``score``, and the ``probability`` of the positive class.
    """
    if not hasattr(model, "schema_"):
        raise TypeError(f"Expected a fitted RECLA estimator, not this {type(model).__name__}.")
    above, below = _limits(above), _limits(below)
    is_regressor = isinstance(model, DistributionRegressor)
    if not is_regressor and (coverage is not None or len(quantiles) or mean or above or below):
        raise ValueError(
            f"A {type(model).__name__} predicts labels, with a score and a probability, but no "
            "intervals, quantiles, means or chances of passing a limit."
        )
    if not is_regressor and model.calibration_ is None:
        note("The model has no held-out scores to learn probabilities from. For them, fit again.")
    parts = []
    for kept, X in read_parts(model, path, keep, **options):
        if is_regressor:
            answers = _numbers(model, X, coverage, quantiles) | _chances(
                model, X, mean, above, below
            )
        else:
            answers = _labels(model, X)
        if explain:
            answers |= _reasons(model.explain(X))
        if clashes := kept.keys() & answers.keys():
            raise ValueError(f"Can't keep {quoted(clashes)}: the output has a column so named.")
        parts.append(pl.DataFrame(kept | answers))
    return pl.concat(parts)


def _limits(given: float | Sequence[float]) -> list[float]:
    limits = np.atleast_1d(np.asarray(given, dtype=float))
    if not np.isfinite(limits).all():
        raise ValueError(f"A limit for above or below must be a finite number, not {given!r}.")
    return limits.tolist()


def _numbers(
    model: Any, X: pl.DataFrame, coverage: float | None, quantiles: Sequence[float]
) -> dict[str, Any]:
    answers = {"prediction": model.predict(X)}
    if coverage is not None:
        answers["lower"], answers["upper"] = model.predict_interval(X, coverage).T
    if len(quantiles):
        names = [f"q{level:.12g}" for level in quantiles]
        answers.update(zip(names, model.predict(X, quantiles=quantiles).T, strict=True))
    return answers


def _chances(
    model: Any, X: pl.DataFrame, mean: bool, above: list[float], below: list[float]
) -> dict[str, Any]:
    if not (mean or above or below):
        return {}
    # A few rows at a time, since a distribution takes hundreds of numbers for each.
    parts = []
    for rows in X.iter_slices():
        predicted = model.predict_distribution(rows)
        part = {"mean": predicted.mean()} if mean else {}
        part |= {f"p_above_{limit:.15g}": 1 - predicted.cdf(limit) for limit in above}
        for limit in below:
            part[f"p_below_{limit:.15g}"] = predicted.cdf(np.nextafter(limit, -np.inf))
        parts.append(pl.DataFrame(part))
    return pl.concat(parts).to_dict()


def _labels(model: Any, X: pl.DataFrame) -> dict[str, Any]:
    labels, scores = model.predict(X), model.predict_score(X)
    answers = {"prediction": labels.tolist() if labels.dtype == object else labels, "score": scores}
    if model.calibration_ is not None:
        answers["probability"] = model.calibration_(scores)
    return answers


def _reasons(explanation: Explanation) -> dict[str, Any]:
    rows = [list(map(str, explanation.reasons(row, N_REASONS))) for row in range(len(explanation))]
    answers: dict[str, Any] = {"typical": np.full(len(rows), explanation.base)}
    for rank in range(N_REASONS):
        texts = [reasons[rank] if rank < len(reasons) else None for reasons in rows]
        answers[f"reason_{rank + 1}"] = pl.Series(texts, dtype=pl.String)
    if explanation.rules is not None:
        answers["rules"] = ["; ".join(lines) for lines in explanation.rules]
    return answers
