"""Targets that lie far from the rest, and that the features don't explain.

Learning from one would drag ordinary rows' predictions, so the models get the nearest ordinary
value in its place. If such values recur, every row's distribution gets them back, at their rate.
"""

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from recla_core.arrays import Floats
from recla_core.distributions.marginal import Marginal

MAX_SHARE = 0.025
"""More rows than this at one end are a mode of the target, which the members can learn."""
MAX_LONE = 2
"""So few outliers at one end are taken for mistakes, and so say nothing about new rows."""
MIN_ROWS = 10
CHANCE = 0.001
"""How seldom luck may pass for an explanation."""
SAMPLE_ROWS = 5000
"""The ordinary rows that the outliers are told apart from."""


def fence_in(values: Floats, X: Floats | None = None, share: float = MAX_SHARE) -> Floats:
    """Give each outlier the nearest ordinary value.

    Outliers are the rows, up to a `share` of them, beyond a gap that is wider than the span of
    the rest. Those that can be told from the rest by `X` are no outliers.
    """
    if len(values) < MIN_ROWS:
        return values
    n_outside = max(int(share * len(values)), MAX_LONE)
    return values.clip(-_fence(-values, X, n_outside), _fence(values, X, n_outside))


def _fence(values: Floats, X: Floats | None, n_outside: int) -> float:
    ordered = np.sort(values)
    top = ordered[-1 - n_outside :]
    spans = top[:-1] - ordered[n_outside]
    for last in top[:-1][(np.diff(top) > spans) & (spans > 0)]:
        if X is None or not _is_explained(X, values > last):
            return float(last)
    return np.inf


def _is_explained(X: Floats, far: NDArray[np.bool_]) -> bool:
    """Say whether a tree picks out held-out `far` rows more often than luck would."""
    others = np.random.default_rng(0).permutation(np.flatnonzero(~far))[:SAMPLE_ROWS]
    rows = np.r_[np.flatnonzero(far)[: len(others)], others]
    n_far = len(rows) - len(others)
    if n_far == 1:
        return False
    ranks = np.column_stack([np.unique(each, return_inverse=True)[1] for each in X[rows].T])
    tree, folds = DecisionTreeClassifier(random_state=0), StratifiedKFold(min(n_far, 5))
    hits = cross_val_predict(tree, ranks, far[rows], cv=folds)[:n_far].sum()
    return bool(binom.sf(hits - 1, n_far, n_far / len(rows)) < CHANCE)


@attrs.frozen(eq=False)
class Tail:
    """The `share` of rows that are outliers at one end, and their evenly spaced `quantiles`."""

    share: float = 0.0
    quantiles: Floats = attrs.field(factory=lambda: np.empty(0))

    @classmethod
    def of(cls, z: Floats, weights: Floats | None, far: NDArray[np.bool_]) -> "Tail":
        """Describe the `far` rows."""
        if not far.any():
            return cls()
        marginal = Marginal.of(z[far], None if weights is None else weights[far])[0]
        quantiles = marginal.values[marginal.locate(np.linspace(0, 1, 9))]
        return cls(float(np.average(far, weights=weights)), quantiles)
