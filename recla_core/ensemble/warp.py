"""The scale on which the ensemble learns: the target, with any long tail drawn in."""

import attrs
import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import scale

from recla_core.arrays import Floats

MAX_ROWS = 2000


@attrs.frozen
class Warp:
    """``arcsinh((y - origin) / unit)``: linear near the origin, and logarithmic far from it."""

    origin: float
    unit: float

    def __call__(self, y: Floats) -> Floats:
        """Map targets to the scale."""
        return np.arcsinh((y - self.origin) / self.unit)

    def inverse(self, z: Floats) -> Floats:
        """Map back to the target's units."""
        return self.origin + self.unit * np.sinh(z)

    def for_learning(self, y: Floats) -> Floats:
        """Map targets, with outliers fenced in, and rounded so that their units leave no trace."""
        return fence_in(self(y)).astype(np.float32).astype(float)


def choose_warp(X: Floats, y: Floats) -> Warp:
    """Pick the warp under which a linear model is likeliest, as Box and Cox do."""
    ordinary = np.flatnonzero(fence_in(y) == y)
    least, low, middle, high, most = np.quantile(y[ordinary], [0, 0.1, 0.5, 0.9, 1]).tolist()
    spread = high - low or most - least or 1.0
    warps = [Warp(middle, 10 * spread), Warp(middle, spread)]
    for gap in (0.03 * spread, 0.1 * spread, 0.3 * spread, spread):
        warps += [Warp(least - gap, gap / 4), Warp(most + gap, gap / 4)]
    rows = np.random.default_rng(0).permutation(ordinary)[:MAX_ROWS]
    X, y = X[rows], y[rows]
    if len(y) < 20 or not np.ptp(y):
        return warps[0]
    warped = np.column_stack([warp(y) for warp in warps])
    ridge = RidgeCV(np.logspace(-4, 4, 9), alpha_per_target=True)
    errors = -ridge.fit(scale(X), warped).best_score_ + 1e-6 * warped.var(axis=0)
    stretches = [np.log(np.hypot(warp.unit, y - warp.origin)).mean() for warp in warps]
    costs = np.log(errors) / 2 + stretches
    costs[0] -= 0.02  # Leave the target as it is unless the gain is clear.
    return warps[costs.argmin()]


def fence_in(values: Floats) -> Floats:
    """Give each outlier the nearest ordinary value.

    An outlier is one of the very few at either end, and further from the rest than they span.
    """
    ordered = np.sort(values)
    n_outside = max(1 if len(values) < 50 else 2, len(values) // 400)
    low, high = ordered[[n_outside, -1 - n_outside]]
    if len(values) < 10 or low == high:
        return values
    ordinary = ordered[(ordered >= low - (high - low)) & (ordered <= high + (high - low))]
    return values.clip(ordinary[0], ordinary[-1])
