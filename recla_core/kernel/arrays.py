"""Array types, and the few operations that several modules need."""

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
