"""Check the target and the weights, and summarise the classes that cuts make of them."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from recla_core.kernel.arrays import Floats, Integers


def check_numbers(values: Any, what: str) -> Floats:
    """Return one finite number for each row, or name the first row that has none."""
    array = np.asarray(values)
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


@attrs.frozen(eq=False)
class Marginal:
    """The target's distribution over some training rows.

    `values` are distinct and increasing. ``edges[i]`` is the share of the weight that lies
    below ``values[i]``, and the last edge is 1.
    """

    values: Floats
    edges: Floats

    @classmethod
    def of(cls, y: Floats, weights: Floats | None) -> tuple["Marginal", Integers]:
        """Return the marginal, and each row's position in its `values`."""
        values, positions = np.unique(y, return_inverse=True)
        cumulative = np.concatenate([[0.0], np.bincount(positions, weights).cumsum()])
        return cls(values, cumulative / cumulative[-1]), positions

    def locate(self, shares: Floats) -> Integers:
        """Return the position of the value whose edges hold each share."""
        inner = self.edges[1:-1]
        if len(inner) < 20_000:
            return inner.searchsorted(shares)
        # A binary search of a long array waits on memory at each step, so guess and check.
        steps = (shares - self.edges[0]) * (len(inner) / (self.edges[-1] - self.edges[0]))
        found = self._guesses.take(steps.astype(np.intp), mode="clip")
        found += inner.take(found, mode="clip") < shares
        np.minimum(found, len(inner), out=found)
        wrong = (self.edges[found] >= shares) | (self.edges[found + 1] < shares)
        found[wrong] = inner.searchsorted(shares[wrong])
        return found

    @cached_property
    def _guesses(self) -> Integers:
        even = np.linspace(self.edges[0], self.edges[-1], len(self.values))
        return self.edges[1:-1].searchsorted(even)

    def classes(self, cuts: Floats) -> "Classes":
        """Cut the values into classes, leaving out intervals that hold none of them."""
        inner = self.values.searchsorted(cuts, side="right").tolist()
        return Classes(self, np.array(sorted({0, *inner, len(self.values)})))


@attrs.frozen(eq=False)
class Classes:
    """Classes of a marginal: class ``i`` holds ``values[bounds[i]:bounds[i + 1]]``."""

    marginal: Marginal
    bounds: Integers

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def labels(self, positions: Integers) -> Integers:
        """Return the class of each position in the marginal's values."""
        return np.arange(len(self)).repeat(self.bounds[1:] - self.bounds[:-1])[positions]

    @cached_property
    def edges(self) -> Floats:
        """The share of the weight below each class, then 1."""
        return self.marginal.edges[self.bounds]

    @cached_property
    def medians(self) -> Floats:
        """Each class's weighted median: midway between two values if they halve it exactly."""
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        # Shares are rounded, so look a hair to each side of the middle.
        around = self.marginal.edges.searchsorted(middles + np.array([[-1e-13], [1e-13]])) - 1
        inside = np.minimum(np.maximum(around, self.bounds[:-1]), self.bounds[1:] - 1)
        low, high = self.marginal.values[inside]
        return low + (high - low) / 2

    @cached_property
    def means(self) -> Floats:
        """Each class's weighted mean."""
        shares = np.diff(self.marginal.edges).clip(min=np.finfo(float).tiny)
        offsets = self.marginal.values - self.medians.repeat(np.diff(self.bounds))
        starts = self.bounds[:-1]
        totals = np.add.reduceat(shares, starts)
        return self.medians + np.add.reduceat(shares * offsets, starts) / totals
