"""The weights with which the members' quantiles are averaged."""

import numpy as np
from scipy.optimize import minimize

from recla_core.arrays import Floats
from recla_core.ensemble.base_models import LEVELS

SCORED = (LEVELS > 0.04) & (LEVELS < 0.96)
"""The levels 0.05, 0.10, ... 0.95, over which CRPS is taken."""
TOLERANCE = 1e-5
"""Of the loss over its first value, and of a weight that counts as none."""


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
        options={"ftol": TOLERANCE},
    ).x
    shares[shares < TOLERANCE] = 0
    return shares / shares.sum()
