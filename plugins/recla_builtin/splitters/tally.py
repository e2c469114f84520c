"""The target as distinct values with running weights, which is all that a splitter needs."""

from typing import NamedTuple

import numpy as np

from recla_core import Floats, Integers

# Rounding must not decide a tie, or rescaling the target would change the classes.
RELATIVE_TOLERANCE = 1e-10


class Tally(NamedTuple):
    """Increasing `values`, and the `cumulative` weight before each and then in all."""

    values: Floats
    cumulative: Floats

    @classmethod
    def of(cls, y: Floats, weights: Floats | None) -> "Tally":
        """Count a target in any order."""
        if (y[1:] < y[:-1]).any():
            order = None if weights is None else np.argsort(y, kind="stable")
            y, weights = (np.sort(y), None) if weights is None else (y[order], weights[order])
        is_new = np.ones(len(y) + 1, dtype=bool)
        np.not_equal(y[1:], y[:-1], out=is_new[1:-1])
        if weights is None and is_new.all():
            return cls(y, np.arange(len(y) + 1.0))
        starts = np.flatnonzero(is_new)
        cumulative = starts.astype(float) if weights is None else np.r_[0, weights.cumsum()][starts]
        return cls(y[starts[:-1]], cumulative)

    def midpoints(self, bounds: Integers | list[int]) -> Floats:
        """Return the cut below each of some positions in `values`."""
        above = np.asarray(bounds, dtype=np.intp)
        low, high = self.values[above - 1], self.values[above]
        return np.minimum(low / 2 + high / 2, np.nextafter(high, -np.inf))
