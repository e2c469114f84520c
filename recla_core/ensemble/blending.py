"""Weights from held-out answers: of means in the centre, and of quantiles in the blend."""

import attrs
import numpy as np
from scipy.optimize import minimize, nnls
from sklearn.linear_model import GammaRegressor

from recla_core.arrays import Floats, weighted_mean
from recla_core.ensemble.voters import LEVELS

SCORED = (LEVELS > 0.04) & (LEVELS < 0.96)
"""The levels 0.05, 0.10, ... 0.95, over which CRPS is taken."""


@attrs.frozen(eq=False)
class Centring:
    """Where a row's target lies and how far it may stray, from the voters' means for that row."""

    origin: float
    weights: Floats
    bulk: Floats
    usual_doubt: float
    scale_coefficients: Floats

    @classmethod
    def fit(cls, means: Floats, z: Floats, weights: Floats) -> "Centring":
        """Learn from held-out `means`, which have a column for each voter."""
        origin = float(weighted_mean(z, weights))
        mix = _least_absolute_mix(means - origin, z - origin, weights, np.cosh(means.mean(axis=1)))
        centring = cls(origin, mix, np.zeros(2), 1.0, np.zeros(3))
        centre, doubt = centring._centre_and_doubt(means)
        bulk = np.quantile(centre, [0.02, 0.98])
        centring = attrs.evolve(centring, bulk=bulk, usual_doubt=float(doubt.mean()) or 1.0)
        misses = np.abs(z - centre)
        if not misses.any():
            return centring
        sizes = (misses / misses.mean()).clip(0.02, 8)
        model = GammaRegressor(alpha=5 / len(z), solver="newton-cholesky")
        model.fit(centring._signs_of_scale(centre, doubt), sizes, weights)
        return attrs.evolve(centring, scale_coefficients=model.coef_)

    def __call__(self, means: Floats, X: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each row's centre, the scale of its residual, and features to classify that."""
        centre, doubt = self._centre_and_doubt(means)
        scale = np.exp(self._signs_of_scale(centre, doubt) @ self.scale_coefficients)
        # Repeated, so that the splits of a wide table still try them.
        extras = np.tile(np.column_stack([centre, doubt]), max(1, X.shape[1] // 12))
        return centre, scale, np.hstack([X, extras, means - centre[:, None]])

    def _centre_and_doubt(self, means: Floats) -> tuple[Floats, Floats]:
        centre = self.origin + (means - self.origin) @ self.weights
        shares = self.weights + 0.1 / len(self.weights)
        return centre, np.sqrt(weighted_mean(np.square(means - centre[:, None]), shares))

    def _signs_of_scale(self, centre: Floats, doubt: Floats) -> Floats:
        place = np.interp(centre, self.bulk, [-1, 1])
        return np.column_stack(
            [np.log((doubt / self.usual_doubt).clip(max=20) + 0.3), place, place**2]
        )


def _least_absolute_mix(means: Floats, z: Floats, weights: Floats, slopes: Floats) -> Floats:
    """Fit non-negative weights under a Huber loss. `slopes` turn misses into the target's units."""
    mix = np.full(means.shape[1], 1 / means.shape[1])
    for _ in range(4):
        misses = np.abs(z - means @ mix) * np.sqrt(slopes)
        if not misses.any():
            break
        roots = np.sqrt(weights * slopes / np.maximum(misses / misses.mean(), 0.5))
        mix = nnls(means * roots[:, None], z * roots, maxiter=1000)[0]
    return mix


def blend_weights(quantiles: Floats, z: Floats, weights: Floats) -> Floats:
    """Return the members' weights, which sum to 1, whose average has the least pinball loss.

    `quantiles` has the shape (members, rows, levels).
    """
    levels, scored = LEVELS[SCORED][::2], quantiles[:, :, SCORED][:, :, ::2]
    misses = (z[:, None] - scored).reshape(len(quantiles), -1)
    # The warp's slope turns a miss into the target's units.
    costs = (weights * np.cosh(scored.mean(axis=(0, 2)))).repeat(len(levels))
    levels, start = np.tile(levels, len(z)), np.full(len(misses), 1 / len(misses))
    costs /= costs @ np.abs(misses).mean(axis=0) or 1

    def loss_and_gradient(shares: Floats) -> tuple[float, Floats]:
        blended = shares @ misses
        slopes = costs * (levels - (blended < 0))
        return slopes @ blended, misses @ slopes

    shares = minimize(
        loss_and_gradient,
        start,
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(start),
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
        options={"ftol": 1e-5},
    ).x
    shares[shares < 1e-6] = 0
    return shares / shares.sum()
