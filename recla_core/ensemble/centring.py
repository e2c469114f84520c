"""The centre: a non-negative mix of the base models' means, and the scale of its residual."""

import attrs
import numpy as np
from scipy.optimize import nnls
from sklearn.linear_model import GammaRegressor

from recla_core.arrays import Floats, weighted_mean

HUBER_ROUNDS, HUBER_BEND = 4, 0.5
"""For the median, misses count as squares up to this share of their mean, and linearly beyond."""
SIZE_LIMITS = (0.02, 8.0)
"""Of a miss over the mean miss. The gamma model takes no zero, and one wild miss would sway it."""
SCALE_PRIOR_ROWS = 5
"""The model of the scale is shrunk as if this many more rows had the same scale everywhere."""
CENTRE_RANGE = (0.02, 0.98)
"""The quantiles of the centres past which the scale follows them no further."""
DISAGREEMENT_OFFSET, MAX_DISAGREEMENT = 0.3, 20
"""In units of its mean: base models that agree by luck don't make a row certain."""
STD_RATIO = 8
"""A model's own standard deviation counts up to this many times its mean, or so many less."""
UNUSED_SHARE = 0.1
"""Base models with no weight in the centre still count this much, together, in the disagreement."""
COLUMNS_PER_REPEAT = 12
"""The centre is repeated once for so many columns, so that a wide table's splits still try it."""


@attrs.frozen(eq=False)
class Centring:
    """Where a row's target lies and how far from there it may fall, from the base models' means."""

    origin: float
    weights: Floats
    centre_range: Floats = attrs.field(factory=lambda: np.zeros(2))
    mean_disagreement: float = 1.0
    scale_coefficients: Floats = attrs.field(factory=lambda: np.zeros(3))
    mean_stds: Floats = attrs.field(factory=lambda: np.zeros(0))

    @classmethod
    def fit(cls, means: Floats, stds: Floats, z: Floats, weights: Floats, point: str) -> "Centring":
        """Learn from out-of-fold `means` and `stds`, a column from each model that has them."""
        origin = float(weighted_mean(z, weights))
        # The warp's slope turns a miss into the target's units.
        slopes = np.cosh(means.mean(axis=1))
        mix = _mix(means - origin, z - origin, weights, slopes, point)
        centre, disagreement = cls(origin, mix)._centre_and_disagreement(means)
        centring = cls(
            origin,
            mix,
            np.quantile(centre, CENTRE_RANGE),
            float(disagreement.mean()) or 1.0,
            np.zeros(3 + stds.shape[1]),
            stds.mean(axis=0),
        )
        misses = np.abs(z - centre)
        if not misses.any():
            return centring
        model = GammaRegressor(alpha=SCALE_PRIOR_ROWS / len(z), solver="newton-cholesky")
        sizes = (misses / misses.mean()).clip(*SIZE_LIMITS)
        model.fit(centring._scale_features(centre, disagreement, stds), sizes, weights)
        return attrs.evolve(centring, scale_coefficients=model.coef_)

    def __call__(self, means: Floats, stds: Floats, X: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each row's centre, the scale of its residual, and features to classify that."""
        centre, disagreement = self._centre_and_disagreement(means)
        scale = np.exp(self._scale_features(centre, disagreement, stds) @ self.scale_coefficients)
        n_repeats = max(1, X.shape[1] // COLUMNS_PER_REPEAT)
        extras = np.tile(np.column_stack([centre, disagreement]), n_repeats)
        return centre, scale, np.hstack([X, extras, means - centre[:, None], stds])

    def _centre_and_disagreement(self, means: Floats) -> tuple[Floats, Floats]:
        """Return the mix of the means, and their standard deviation about it."""
        centre = self.origin + (means - self.origin) @ self.weights
        shares = self.weights + UNUSED_SHARE / len(self.weights)
        return centre, np.sqrt(weighted_mean(np.square(means - centre[:, None]), shares))

    def _scale_features(self, centre: Floats, disagreement: Floats, stds: Floats) -> Floats:
        place = np.interp(centre, self.centre_range, [-1, 1])
        relative = (disagreement / self.mean_disagreement).clip(max=MAX_DISAGREEMENT)
        ratios = stds / np.where(self.mean_stds > 0, self.mean_stds, 1)
        beliefs = np.log(ratios.clip(1 / STD_RATIO, STD_RATIO))
        return np.column_stack([np.log(relative + DISAGREEMENT_OFFSET), place, place**2, beliefs])


def _mix(means: Floats, z: Floats, weights: Floats, slopes: Floats, point: str) -> Floats:
    """Fit non-negative weights: by least squares for the mean, and a Huber loss for the median."""

    def least_squares(costs: Floats) -> Floats:
        roots = np.sqrt(weights * costs)
        return nnls(means * roots[:, None], z * roots, maxiter=1000)[0]

    if point == "mean":
        return least_squares(slopes)
    mix = np.full(means.shape[1], 1 / means.shape[1])
    for _ in range(HUBER_ROUNDS):
        misses = np.abs(z - means @ mix) * np.sqrt(slopes)
        if not misses.any():
            break
        mix = least_squares(slopes / np.maximum(misses / misses.mean(), HUBER_BEND))
    return mix
