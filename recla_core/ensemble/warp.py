"""The scale on which the ensemble learns: the target, with any long tail drawn in."""

import attrs
import numpy as np
from scipy.stats import skew
from sklearn.feature_selection import r_regression
from sklearn.linear_model import RidgeCV

from recla_core.arrays import Floats
from recla_core.data.scaling import Scaler
from recla_core.ensemble.outliers import fence_in

MIN_ROWS, MAX_ROWS = 20, 2000
"""Fewer rows can't tell the warps apart, and more aren't needed to."""
NEARLY_LINEAR = 10
"""A unit of this many times the target's spread bends nothing but outliers."""
OFFSETS = (0.03, 0.1, 0.3, 1.0)
"""How far outside the target's range a logarithm may start, in units of its spread."""
CLEAR_GAIN = 0.02
"""The log likelihood for each row that a warp must gain over the nearly linear one."""
PENALTIES = np.logspace(-4, 4, 9)
EXACT_FIT = 1e-6
"""An unexplained share of the variance below which all fits count as equally good."""


@attrs.frozen(eq=False)
class Warp:
    """``arcsinh((y - origin) / unit)``: linear near the origin, and logarithmic far from it.

    First, targets move back by `shifts`, which are interpolated between `knots`.
    """

    origin: float
    unit: float
    knots: Floats = attrs.field(factory=lambda: np.zeros(1))
    shifts: Floats = attrs.field(factory=lambda: np.zeros(1))

    def __call__(self, y: Floats) -> Floats:
        """Map targets to the scale."""
        return np.arcsinh((y - np.interp(y, self.knots, self.shifts) - self.origin) / self.unit)

    def inverse(self, z: Floats) -> Floats:
        """Map back to the target's units."""
        moved = self.origin + self.unit * np.sinh(z)
        return moved + np.interp(moved, self.knots - self.shifts, self.shifts)

    def closing_gaps(self, y: Floats) -> "Warp":
        """Bring rare, far groups of targets near the rest, so that they keep their detail.

        A gap shrinks to three times the span of the rest, and is steep only in its middle third.
        """
        ordinary = y[fence_in(self(y)) == self(y)]
        low, high, span = ordinary.min(), ordinary.max(), np.ptp(ordinary)
        knots = [(low, 0.0)]
        for sign, end, beyond in ((-1, low, y[y < low]), (1, high, y[y > high])):
            if len(beyond) and (gap := np.abs(beyond - end).min()) > 3 * span:
                knots += [
                    (end + sign * span, 0.0),
                    (end + sign * (gap - span), sign * (gap - 3 * span)),
                ]
        return Warp(self.origin, self.unit, *np.array(sorted(knots)).T.copy())


def choose_warp(X: Floats, y: Floats, point: str) -> Warp:
    """Pick the warp under which a linear model is likeliest, as Box and Cox do.

    For the mean, it must also lower that model's squared error in the target's own units.
    """
    ordinary = np.flatnonzero(fence_in(y) == y)
    least, low, middle, high, most = np.quantile(y[ordinary], [0, 0.1, 0.5, 0.9, 1]).tolist()
    spread = high - low or most - least or 1.0
    warps = [Warp(middle, NEARLY_LINEAR * spread), Warp(middle, spread)]
    for offset in spread * np.array(OFFSETS):
        # Four units out, arcsinh is as good as a logarithm.
        warps += [Warp(float(at), float(offset / 4)) for at in (least - offset, most + offset)]
    rows = np.random.default_rng(0).permutation(ordinary)[:MAX_ROWS]
    X, y = X[rows], y[rows]
    if len(y) < MIN_ROWS or not np.ptp(y):
        return warps[0]
    warped = np.column_stack([warp(y) for warp in warps])
    ridge = RidgeCV(PENALTIES, alpha_per_target=True)
    ridge.fit(X := Scaler.fit(X, "winsorized").transform(X), warped)
    errors = EXACT_FIT * warped.var(axis=0) - ridge.best_score_
    stretches = [np.log(np.hypot(warp.unit, y - warp.origin)).mean() for warp in warps]
    costs = np.log(errors) / 2 + stretches
    costs[0] -= CLEAR_GAIN
    # A logarithm must have a long tail to draw in, or it would only squeeze one of two modes.
    skews, standard_error = np.abs(skew(warped)), np.sqrt(6 / len(y))
    costs[2:][skews[2:] > skews[0] - standard_error] = np.inf
    if point == "mean":
        fitted = ridge.predict(X).clip(warped.min(axis=0), warped.max(axis=0)).T
        unwarped = [warp.inverse(each) for warp, each in zip(warps, fitted, strict=True)]
        # By correlation, since a bias from the warp is made good later.
        fits = r_regression(np.transpose(unwarped), y)
        costs[fits < fits[0]] = np.inf
    return warps[costs.argmin()]
