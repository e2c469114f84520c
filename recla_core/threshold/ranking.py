"""Rank a table's columns by their correlation with the target."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats, weighted_mean
from recla_core.data.dataset import check_alignment, check_dataset
from recla_core.threshold.labels import read_labels, two_classes
from recla_core.threshold.least_squares import LeastSquares


class Ranked(NamedTuple):
    """A column's name, and its correlation with the target."""

    column: str
    correlation: float


def rank_features(
    X: Any, y: ArrayLike, *, pos_label: Any = None, sample_weight: ArrayLike | None = None
) -> list[Ranked]:
    """List the columns by their correlation with the target, strongest first.

    A column of numbers or dates has Pearson's correlation, with its sign; gaps count as the
    median. Categories have no order, so theirs is the correlation of the target with each
    category's mean, from 0 to 1, less what so many means would fit by chance. A constant column
    has 0, and comes last.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame
        The columns of an array are named x0, x1 and so on.
    y : array-like of shape (n_rows,)
        Two labels of any type, or numbers.
    pos_label : label, optional
        The label that counts as 1. By default, the one that sorts last.
    sample_weight : array-like of shape (n_rows,), optional

    Returns
    -------
    list of (column, correlation)
        Named tuples, which ``dict`` and ``pandas.DataFrame`` accept.

    Examples
    --------
    >>> X = [[5, 1, 4], [5, 3, 4], [5, 2, 0], [5, 4, 0]]
    >>> [(column, round(r, 3)) for column, r in rank_features(X, [0, 0, 1, 1])]
    [('x2', -1.0), ('x1', 0.447), ('x0', 0.0)]
    """
    check_alignment(X, y=y)
    labels, positions = read_labels(y)
    is_numeric = pos_label is None and len(labels) > 2 and labels.dtype.kind in "iuf"
    target = labels[positions] if is_numeric else two_classes(y, pos_label, sample_weight)[2]
    data = check_dataset(X, target, sample_weight, few_copies_matter=False)
    if not np.ptp(data.y):
        raise ValueError("The target is constant, so nothing correlates with it.")
    standard = data.y - weighted_mean(data.y, data.weights)
    standard /= np.sqrt(weighted_mean(standard**2, data.weights))
    encoder, encoded = data.encode()
    inputs: list[list[int]] = [[] for _ in data.schema.columns]
    for position, feature in enumerate(encoder.features):
        is_category = data.schema.columns[feature.column].kind == "category"
        if is_category or feature.kind == "value":
            inputs[feature.column].append(position)
    weights = np.ones(len(standard)) if data.weights is None else data.weights
    n_rows = weights.sum() ** 2 / (weights**2).sum()
    varying, constant = [], []
    for column, own in zip(data.schema.columns, inputs, strict=True):
        solver = LeastSquares(encoded[:, own], data.weights)
        if not solver.whitening.size:
            constant.append(Ranked(column.name, 0.0))
            continue
        correlation = _correlation(solver, standard)
        if column.kind == "category":
            # Means from other rows can run against the target, which is no sign of a link.
            from_other_rows = encoder.features[own[0]].kind == "mean"
            correlation = max(correlation, 0.0) if from_other_rows else abs(correlation)
            correlation = _adjusted(correlation, solver.whitening.shape[1], n_rows)
        varying.append(Ranked(column.name, correlation))
    return sorted(varying, key=lambda each: -abs(each.correlation)) + constant


def _adjusted(correlation: float, n_slopes: int, n_rows: float) -> float:
    """Discount each slope past the first, so that two categories score as 0 and 1 would."""
    if n_slopes == 1:
        return correlation
    spare = n_rows - 1 - n_slopes
    unexplained = (1 - correlation**2) * (n_rows - 2) / spare if spare > 0 else 1
    return float(np.sqrt(max(0, 1 - unexplained)))


def _correlation(solver: LeastSquares, standard: Floats) -> float:
    """Return the target's correlation with its fit, with the sign of the first slope."""
    covariances = solver.moments(standard)[0]
    strength = min(1.0, float(np.linalg.norm(covariances)))
    return -strength if solver.whitening[0] @ covariances < 0 else strength
