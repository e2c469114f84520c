"""Array types, with the few checks and operations that every layer needs."""

from typing import Any, TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Rows: TypeAlias = Any
"""A numpy array, a sparse matrix or a data frame."""

same_values = attrs.cmp_using(eq=lambda a, b: np.array_equal(a, b, equal_nan=True))


def read_only(values: ArrayLike) -> Floats:
    """Return a float copy that can't be changed."""
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array


def take(values: Any, rows: Any) -> Any:
    """Select rows by position from an array, a sparse matrix or a frame. None stays None."""
    if values is None:
        return None
    if hasattr(values, "shape") and not hasattr(values, "columns"):
        return values[rows]
    import narwhals as nw  # Not at the top: `discretize` needs numpy alone.

    return nw.from_native(values, eager_only=True)[rows, :].to_native()


def surely_finite(values: Floats) -> bool:
    """Rule out NaN and infinity, several times as fast as `isfinite`. Huge numbers fail too."""
    flat = values.ravel(order="K")
    with np.errstate(all="ignore"):
        return bool(np.isfinite(flat @ flat))


def weighted_mean(values: Floats, weights: Floats | None) -> Any:
    """Average along the last axis, without the overhead of `numpy.average`."""
    if weights is None:
        return values.sum(axis=-1) / values.shape[-1]
    return values @ weights / weights.sum()


def check_numbers(values: Any, what: str) -> Floats:
    """Return one finite number for each row, or name the first row that has none."""
    array = (
        np.ma.filled(values.astype(float), np.nan)
        if np.ma.is_masked(values)
        else np.asarray(values)
    )
    if array.ndim != 1:
        raise ValueError(f"{what} must be one number for each row, but has shape {array.shape}.")
    if array.dtype.kind in "cmM":
        raise ValueError(f"{what} must be real numbers, not {array.dtype}. Convert it first.")
    if array.dtype.kind not in "biuf":
        array = np.array([_number(each, row, what) for row, each in enumerate(array.tolist())])
    numbers = array.astype(float, copy=False)
    if not (finite := np.isfinite(numbers)).all():
        row = finite.argmin()
        cause = "a missing value (NaN)" if np.isnan(numbers[row]) else "infinity"
        raise ValueError(f"{what} has {cause} in row {row}, counting from 0. Correct or drop it.")
    return numbers


def _number(value: Any, row: int, what: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        cause = f"the text {value!r}" if isinstance(value, str) else f"no number ({value!r})"
        raise ValueError(
            f"{what} has {cause} in row {row}, counting from 0. Correct or drop it."
        ) from None


def check_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    """Return non-negative weights, one for each row, or None."""
    if sample_weight is None:
        return None
    weights = check_numbers(sample_weight, "sample_weight")
    if len(weights) != n_rows:
        raise ValueError(f"sample_weight has {len(weights)} values for {n_rows} rows.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight is negative in row {(weights < 0).argmax()}.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, so no row is left to learn from.")
    return weights
