"""The frame of a classifier that grows trees, and so needs no scaling."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recla_builtin.learners.base import SharedWorkClassifier
from recla_builtin.trees import Ranked
from recla_core import Floats


class RankedClassifier(SharedWorkClassifier):
    """Studies a fold by ranking its columns. The weights get a mean of 1, to count as rows."""

    _takes_sparse = True

    def _begin(self, X: Any, weights: Floats | None) -> tuple[Ranked, Floats]:
        return Ranked(X), np.ones(X.shape[0]) if weights is None else weights / weights.mean()

    def _scaled(self, X: Any) -> Any:
        return X


def standardise(codes: NDArray[Any], shares: Floats) -> Floats:
    """Give the classes' numbers, over rows in these `shares`, a mean of 0 and a variance of 1.

    With several numbers for each class, their variances add up to 1.
    """
    centred = codes - shares @ codes
    centred /= np.abs(centred).max() or 1  # So that no square overflows.
    return centred / (np.sqrt(np.sum(shares @ centred**2)) or 1)
