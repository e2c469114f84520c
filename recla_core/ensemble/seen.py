"""Rows whose features were seen in training, which are calibrated apart from new ones.

No held-out row has a copy among its fold's training rows, so the stack speaks for new rows alone.
"""

from hashlib import blake2b

import attrs
import numpy as np
from numpy.typing import NDArray

from recla_core.arrays import Floats
from recla_core.data.dataset import Dataset
from recla_core.distributions.distribution import Calibration
from recla_core.distributions.marginal import Marginal
from recla_core.distributions.piecewise import interpolate
from recla_core.ensemble.base_models import LEVELS


@attrs.frozen(eq=False)
class SeenRows:
    """Sorted `keys` of rows, their targets' `positions`, and the chance that one is a copy."""

    keys: NDArray[np.uint64]
    positions: Floats
    agreement: float

    @classmethod
    def fit(cls, X: Floats, data: Dataset, support: Marginal) -> "SeenRows | None":
        """Remember the rows that have one target. Where they have several, the stack knows best."""
        keys, first, counts = np.unique(_keys(X), return_index=True, return_counts=True)
        if not (single := counts == 1).any():
            return None
        middles = (support.edges[:-1] + support.edges[1:]) / 2
        positions = np.interp(data.y[first[single]], support.values, middles)
        return cls(keys[single], positions, data.agreement)

    def sharpen(self, X: Floats, quantiles: Floats, calibration: Calibration) -> Floats:
        """Mix each seen row's distribution with the target that it had, in `agreement`'s share."""
        keys = _keys(X)
        nearest = self.keys[:-1].searchsorted(keys)
        levels = calibration.from_raw(LEVELS)

        def of_the_rest(shares: Floats) -> Floats:
            within = shares / max(1 - self.agreement, np.finfo(float).eps)
            found = interpolate(calibration.to_raw(within[None]), LEVELS, quantiles, "left")
            return np.where(within < 0, -np.inf, np.where(within > 1, np.inf, found))

        known = self.positions[nearest, None]
        mixed = known.clip(of_the_rest(levels - self.agreement), of_the_rest(levels))
        return np.where((self.keys[nearest] == keys)[:, None], mixed, quantiles)


def _keys(X: Floats) -> NDArray[np.uint64]:
    digests = b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in X + 0.0)
    return np.frombuffer(digests, "<u8")
