"""Turn two labels of any type into 0 and 1."""

from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from recla_core.arrays import Integers, check_weights
from recla_core.data.columns import Column


def read_labels(y: Any) -> tuple[Any, Integers]:
    """Return the distinct labels in order, and each row's position among them."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    # Or numpy would turn a NaN beside text into the text "nan".
    cells = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    cells = column_or_1d(cells, warn=True)
    if cells.dtype == object:
        distinct = sorted(dict.fromkeys(cells.tolist()), key=str)
        position_of = {label: position for position, label in enumerate(distinct)}
        positions = np.fromiter(map(position_of.__getitem__, cells.tolist()), np.intp, len(cells))
        labels = np.fromiter(distinct, object, len(distinct))
    else:
        labels = np.unique(cells)
        positions = labels.searchsorted(cells)
    _refuse_gaps(labels, positions)
    if labels.dtype == object and len({isinstance(label, str) for label in labels}) == 1:
        # scikit-learn's metrics refuse numbers and booleans that are held as objects.
        typed = np.array(labels.tolist())
        if typed.ndim == 1 and typed.dtype != object:
            labels, order = np.unique(typed, return_inverse=True)
            positions = order[positions]
    return labels, positions


def two_classes(y: Any, pos_label: Any, sample_weight: Any = None) -> tuple[Any, int, Any]:
    """Return the two classes, the index of the positive one, and which rows are positive."""
    labels, positions = read_labels(y)
    if not len(positions):
        raise ValueError("Fitting needs at least 2 rows, but got 0 sample(s).")
    present = np.flatnonzero(np.bincount(positions, check_weights(sample_weight, len(positions))))
    classes = labels[present]
    shown = ", ".join(map(repr, classes[:6].tolist())) + ", ..." * (len(classes) > 6)
    if len(classes) == 1:
        raise ValueError(f"The target has only one class, {shown}. Give rows of both classes.")
    if len(classes) > 2:
        way_out = "Correct any misspelt label, or compare the target with one: y == label."
        if classes.dtype.kind == "f" and (classes % 1).any():
            way_out = "For a continuous target, use ReclaRegressor."
        raise ValueError(
            "Only binary classification is supported. "
            f"The target has {len(classes):,} classes: {shown}. {way_out}"
        )
    matches = [1] if pos_label is None else [i for i in (0, 1) if classes[i] == pos_label]
    if not matches:
        raise ValueError(f"The positive label {pos_label!r} is not one of the target's: {shown}.")
    return classes, matches[0], positions == present[matches[0]]


def positive_rows(y: Any, classes: Any, pos_label: Any) -> Any:
    """Say which rows are positive, where each label must be one of a fitted model's classes."""
    labels, positions = read_labels(y)
    known = classes.tolist()
    for label in labels.tolist():
        if label not in known:
            raise ValueError(f"The target has the label {label!r}, but the model's are {known}.")
    return np.array([label == pos_label for label in labels], dtype=bool)[positions]


def _refuse_gaps(labels: Any, positions: Integers) -> None:
    if labels.dtype.kind in "biuf":
        is_gap = ~np.isfinite(labels)
    else:
        is_gap = np.isnan(Column("target", "category").read(labels))
    if is_gap.any():
        row = is_gap[positions].argmax()
        raise ValueError(
            f"The target has a missing or infinite label ({labels.tolist()[positions[row]]!r}) "
            f"in row {row}, counting from 0. Correct or drop it."
        )
