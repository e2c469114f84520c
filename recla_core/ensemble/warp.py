"""The scale on which the ensemble learns: the target, with any long tail drawn in."""

import attrs
import numpy as np
from sklearn.linear_model import RidgeCV

from recla_core.ensemble.centres.base import Standardiser
from recla_core.kernel.arrays import Floats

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
    y = fence_in(y)
    least, low, middle, high, most = np.quantile(y, [0, 0.1, 0.5, 0.9, 1], method="nearest")
    spread = float(high - low or most - least or 1)
    warps = [Warp(float(middle), 10 * spread), Warp(float(middle), spread)]
    if least == most or len(y) < 20:
        return warps[0]
    for gap in spread * np.array([0.03, 0.1, 0.3, 1]):
        warps += [Warp(float(origin), float(gap / 4)) for origin in (least - gap, most + gap)]
    rows = np.random.default_rng(0).permutation(len(y))[:MAX_ROWS]
    X, y = X[rows], y[rows]
    ridge = RidgeCV(np.logspace(-4, 4, 9), alpha_per_target=True)
    ridge.fit(Standardiser.of(X)(X), np.column_stack([warp(y) for warp in warps]))
    stretches = [np.log(np.hypot(warp.unit, y - warp.origin)).mean() for warp in warps]
    costs = np.log(1e-6 * np.var([warp(y) for warp in warps], axis=1) - ridge.best_score_ + 1e-300)
    costs = costs / 2 + stretches
    costs[0] -= 0.02  # Leave the target as it is unless the gain is clear.
    return warps[costs.argmin()]


def fence_in(values: Floats) -> Floats:
    """Clip values that lie further outside the middle 98% than that is wide."""
    n_outside = max(1, len(values) // 100)
    low, high = np.sort(values)[[n_outside, -1 - n_outside]]
    return values.clip(2 * low - high, 2 * high - low) if high > low else values
