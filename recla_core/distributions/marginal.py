"""The training targets, and the classes that cuts make of them."""

from functools import cached_property

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers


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
        inner, first = np.unique(self.values.searchsorted(cuts, side="right"), return_index=True)
        kept = (inner > 0) & (inner < len(self.values))
        bounds = np.concatenate([[0], inner[kept], [len(self.values)]])
        return Classes(self, bounds, np.asarray(cuts, dtype=float)[first[kept]])


@attrs.frozen(eq=False)
class Classes:
    """Classes of a marginal: class ``i`` holds ``values[bounds[i]:bounds[i + 1]]``."""

    marginal: Marginal
    bounds: Integers
    cuts: Floats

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
