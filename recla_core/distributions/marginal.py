"""The training targets, and the classes that cuts make of them."""

from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers

FEW_VALUES = 50
"""Grades and small counts stay below this. Past it, a density describes a target as well."""
ROWS_FOR_EACH_VALUE = 5
"""With fewer on average, the values may be few only because the rows are."""
LONG = 20_000
"""So many edges no longer fit the processor's fast cache."""


def has_few_values(y: Floats) -> bool:
    """Say whether a target is discrete, so that its likelihood is a mass and not a density."""
    return _are_few(len(np.unique(y)), len(y))


def _are_few(n_values: int, n_rows: int) -> bool:
    return n_values <= min(FEW_VALUES, n_rows / ROWS_FOR_EACH_VALUE)


class Integrals(NamedTuple):
    """Values in `unit`s from `origin`, and their integrals up to each edge."""

    origin: float
    unit: float
    values: Floats
    once: Floats
    twice: Floats
    of_squares: Floats


@attrs.frozen(eq=False)
class Marginal:
    """The target's distribution over some training rows.

    `values` are distinct and increasing. ``edges[i]`` is the share of the weight that lies
    below ``values[i]``, and the last edge is 1. It `is_discrete` if the target has few values.
    """

    values: Floats
    edges: Floats
    is_discrete: bool = False

    @classmethod
    def of(cls, y: Floats, weights: Floats | None) -> tuple["Marginal", Integers]:
        """Return the marginal, and each row's position in its `values`."""
        values, positions = np.unique(y, return_inverse=True)
        cumulative = np.concatenate([[0.0], np.bincount(positions, weights).cumsum()])
        return cls(values, cumulative / cumulative[-1], _are_few(len(values), len(y))), positions

    def locate(self, shares: Floats) -> Integers:
        """Return the position of the value whose edges hold each share."""
        inner = self.edges[1:-1]
        if len(inner) < LONG:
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

    @cached_property
    def usual_step(self) -> float:
        """The median distance between neighbouring values, or 0 if there is one value."""
        return float(np.median(np.diff(self.values))) if len(self.values) > 1 else 0.0

    @cached_property
    def integrals(self) -> "Integrals":
        """What the moments of any stretch between edges are made from."""
        middle = len(self.values) // 2
        origin, unit = self.values[middle], np.ptp(self.values) or 1.0
        values = (self.values - origin) / unit

        def integrate(heights: Floats) -> Floats:
            # Outward from the middle, so that an outlier doesn't cost the rest its digits.
            areas = heights * np.diff(self.edges)
            return np.r_[-areas[:middle][::-1].cumsum()[::-1], 0, areas[middle:].cumsum()]

        once = integrate(values)
        twice = integrate((once[:-1] + once[1:]) / 2)
        return Integrals(origin, unit, values, once, twice, integrate(values**2))

    def classes(self, cuts: Floats) -> "Classes":
        """Cut the values into classes, leaving out intervals that hold none of them."""
        inner, first = np.unique(self.values.searchsorted(cuts, side="right"), return_index=True)
        kept = (inner > 0) & (inner < len(self.values))
        bounds = np.concatenate([[0], inner[kept], [len(self.values)]])
        return Classes(self, bounds, np.asarray(cuts, dtype=float)[first[kept]])


@attrs.frozen(eq=False)
class Classes:
    """The classes that cuts make of the training targets. A decoder gets one.

    ``len`` counts the classes. Each holds at least one training value.

    Attributes
    ----------
    cuts : ndarray of shape (n_classes - 1,)
        A value on a cut belongs to the class below it.
    bounds : ndarray of shape (n_classes + 1,)
        Class ``i`` holds ``values[bounds[i]:bounds[i + 1]]``.
    """

    marginal: Marginal
    bounds: Integers
    cuts: Floats

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def labels(self, positions: Integers) -> Integers:
        """Return the class of each position in `values`."""
        return np.arange(len(self)).repeat(self.bounds[1:] - self.bounds[:-1])[positions]

    @property
    def values(self) -> Floats:
        """The distinct training targets, increasing."""
        return self.marginal.values

    @property
    def weights(self) -> Floats:
        """The share of the training rows that has each of the `values`."""
        return np.diff(self.marginal.edges).clip(min=np.finfo(float).tiny)

    @property
    def limits(self) -> Floats:
        """The least training value, the cuts and the greatest: the edges of a histogram."""
        return limits_of(self.cuts, self.values)

    @cached_property
    def edges(self) -> Floats:
        """The share of the training rows below each class, then 1."""
        return self.marginal.edges[self.bounds]

    @cached_property
    def medians(self) -> Floats:
        """Each class's weighted median: midway between two values if they halve it exactly."""
        middles = (self.edges[:-1] + self.edges[1:]) / 2
        # Shares are rounded, so look a hair to each side of the middle.
        around = self.marginal.edges.searchsorted(middles + np.array([[-1e-13], [1e-13]])) - 1
        inside = np.minimum(np.maximum(around, self.bounds[:-1]), self.bounds[1:] - 1)
        low, high = self.values[inside]
        return low + (high - low) / 2

    @cached_property
    def means(self) -> Floats:
        """Each class's weighted mean."""
        offsets = self.values - self.medians.repeat(np.diff(self.bounds))
        starts, weights = self.bounds[:-1], self.weights
        totals = np.add.reduceat(weights, starts)
        return self.medians + np.add.reduceat(weights * offsets, starts) / totals


def limits_of(cuts: Floats, values: Floats) -> Floats:
    """Close the two outer intervals at the ends of the sorted `values`."""
    limits = np.r_[values[0], cuts, values[-1]]
    # Where a cut lies at or past an end, the outer interval is as wide as its neighbour.
    if len(cuts) and limits[0] >= cuts[0]:
        limits[0] = cuts[0] - (limits[2] - cuts[0])
    if len(cuts) and limits[-1] <= cuts[-1]:
        limits[-1] = cuts[-1] + (cuts[-1] - limits[-3])
    return limits
