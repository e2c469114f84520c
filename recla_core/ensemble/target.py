"""The training target, as the ensemble learns it and as it predicts it."""

import attrs
import numpy as np

from recla_core.arrays import Floats
from recla_core.ensemble.outliers import Tail, fence_in
from recla_core.ensemble.support import Support, possible_values
from recla_core.ensemble.warp import Warp, choose_warp
from recla_core.fitting.novelty.widening import bounds_of

CENTRE_MARGIN, VALUE_MARGIN = 1.0, 2.0
"""How far past the target's range a centre and a value may lie, in units of that range."""


@attrs.frozen(eq=False)
class Target:
    """The `credible` values have no lone outliers, and the `fenced` ones no outliers at all."""

    warp: Warp
    credible: Floats
    fenced: Floats

    @classmethod
    def of(cls, X: Floats, y: Floats, point: str) -> "Target":
        """Choose the warp, and find the outliers on its scale."""
        warp = choose_warp(X, y, point)

        def clipped(y: Floats, X: Floats | None) -> Floats:
            kept = y[fence_in(warp(y), X) == warp(y)]
            return y.clip(kept.min(), kept.max())

        is_lone = fence_in(warp(y), X, share=0) != warp(y)
        credible = np.where(is_lone, clipped(y, None), y)
        fenced = clipped(credible, X)
        return cls(warp.closing_gaps(fenced), credible, fenced)

    def learnt(self) -> Floats:
        """Return what the models learn. It is rounded, so that the units leave no trace."""
        return self.warp(self.fenced).astype(np.float32).astype(float)

    def reach(self) -> Floats:
        """Return the least and the greatest centre, on the warped scale."""
        return self.warp(_limits(self.fenced, CENTRE_MARGIN))

    def support(self, weights: Floats | None) -> Support:
        """Return the values that a prediction can take."""
        y, z = self.credible, self.warp(self.credible)
        tails = (Tail.of(z, weights, far) for far in (y < self.fenced, y > self.fenced))
        return Support(possible_values(y, self.warp, _limits(y, VALUE_MARGIN)), *tails)


def _limits(y: Floats, margin: float) -> Floats:
    """Reach past the values by `margin` times their range, but not past zero, a floor or a cap."""
    return np.clip([y.min() - margin * np.ptp(y), y.max() + margin * np.ptp(y)], *bounds_of(y))
