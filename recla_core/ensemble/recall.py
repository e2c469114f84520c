"""Learn once from rows that are copies of each other, and recall them when they come again.

No held-out row has a copy among the training rows, so the weights and the calibration speak for
new rows alone.
"""

from hashlib import blake2b
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats
from recla_core.data.dataset import Dataset
from recla_core.distributions.marginal import Marginal
from recla_core.ensemble.voters import LEVELS
from recla_core.fitting.folds import Split

LEAST_TRUST = 0.9


def merge_copies(data: Dataset, splits: list[Split]) -> tuple[Dataset, list[Split]]:
    """Make each set of copies one row with their weight. Apart, they would hide the noise."""
    if data.copies is None:
        return data, splits
    first, numbers = np.unique(data.copies, return_inverse=True)
    weights = np.bincount(numbers, data.weights).astype(np.float64)
    merged = attrs.evolve(data.subset(first), weights=weights)
    return merged, [(np.unique(numbers[train]), np.unique(numbers[test])) for train, test in splits]


@attrs.frozen(eq=False)
class Recall:
    """Sorted `keys` of rows, their targets' `positions`, and the chance that a copy agrees."""

    keys: Any
    positions: Floats
    trust: float

    @classmethod
    def fit(cls, X: Floats, y: Floats, support: Marginal) -> "Recall | None":
        """Remember the rows, unless too few of them are copies that agree."""
        keys, first, numbers, sizes = np.unique(
            _keys(X), return_index=True, return_inverse=True, return_counts=True
        )
        agrees = np.bincount(numbers, y != y[first][numbers]) == 0
        trust = float((agrees[sizes > 1].sum() + 1) / ((sizes > 1).sum() + 2))
        if trust < LEAST_TRUST:
            return None
        middles = (support.edges[:-1] + support.edges[1:]) / 2
        return cls(keys[agrees], np.interp(y[first[agrees]], support.values, middles), trust)

    def sharpen(self, X: Floats, quantiles: Floats) -> Floats:
        """Put the middle `trust` of each copy's probability on the target that it had."""
        keys = _keys(X)
        nearest = self.keys[:-1].searchsorted(keys)
        known = self.positions[nearest, None]
        tails = np.where(LEVELS < 0.5, np.minimum(quantiles, known), np.maximum(quantiles, known))
        sharp = np.where(np.abs(LEVELS - 0.5) <= self.trust / 2, known, tails)
        return np.where((self.keys[nearest] == keys)[:, None], sharp, quantiles)


def _keys(X: Floats) -> Any:
    digests = b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in X + 0.0)
    return np.frombuffer(digests, "<u8")
