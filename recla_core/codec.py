"""`TargetCodec`: into and out of class probabilities, around a classifier from any framework."""

import heapq
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Floats, Rows, check_numbers
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.intervals import Intervals
from recla_core.distributions.labels import check_smoothing, soft_labels
from recla_core.distributions.marginal import limits_of
from recla_core.hooks.components import label, resolve, seeded
from recla_core.hooks.errors import blaming
from recla_core.search.splitting import NamedSplitter, SortedRows, rows_to_cut

MAX_BINS = 1 << 16
"""Past this, the weights of a mere 2,000 rows take over a gigabyte."""


class TargetCodec(BaseEstimator):
    """Turn targets into weights on fixed intervals, and probabilities back into distributions.

    Parameters
    ----------
    splitter : str or callable, default="ew"
        A name from ``available("splitter")``, or a callable ``(y, n_intervals) -> cuts``.
    n_intervals : int, default=51
        At most 65,536. Empty intervals are kept, and if the splitter makes too few, the widest
        are halved. A splitter that chooses its own count ignores this.
    smoothing : {None, "two_hot", "gaussian"}, default=None
        How `encode` shares a target among intervals, as in `soft_labels`.

    Attributes
    ----------
    intervals_ : Intervals
    limits_ : ndarray of shape (n_intervals + 1,)
        The cuts, between the two ends of the training range. With "two_hot" the ends lie further
        out, so that the least and the greatest target are the middles of the outer intervals.

    Examples
    --------
    >>> codec = TargetCodec("ew", 5, smoothing="two_hot").fit([0, 10])
    >>> codec.encode([4.5]).tolist()
    [[0.0, 0.25, 0.75, 0.0, 0.0]]
    >>> codec.decode(codec.encode([4.5, 10])).mean().round(9).tolist()
    [4.5, 10.0]
    """

    component_kinds = {"splitter": "splitter"}
    limits_: Floats

    def __init__(
        self, splitter: Any = "ew", n_intervals: int = 51, smoothing: str | None = None
    ) -> None:
        self.splitter = splitter
        self.n_intervals = n_intervals
        self.smoothing = smoothing

    def fit(self, y: ArrayLike, sample_weight: ArrayLike | None = None, X: Rows = None) -> Self:
        """Choose the intervals.

        Parameters
        ----------
        y : array-like of shape (n_rows,)
            Finite numbers, not all equal.
        sample_weight : array-like of shape (n_rows,), optional
        X : array-like or data frame, optional
            Features, for a splitter that reads them.

        Returns
        -------
        self
        """
        n = self.n_intervals
        if not (isinstance(n, Integral) and 1 <= n <= MAX_BINS):
            raise ValueError(f"n_intervals must be a whole number from 1 to {MAX_BINS}, not {n!r}.")
        check_smoothing(self.smoothing)
        function = seeded(resolve("splitter", self.splitter), 0)
        split = NamedSplitter(label("splitter", self.splitter), function)
        rows = SortedRows(*rows_to_cut(split, y, sample_weight, X))
        if rows.y[0] == rows.y[-1]:
            raise ValueError("The target needs at least two different values, to span a range.")
        with blaming(f"Splitter {split.name!r}"):
            keywords = {name: rows.extras[name] for name in split.keywords}
            cuts = Intervals(np.unique(split.raw_cuts(rows.y, n, **keywords) if n > 1 else [])).cuts
            if split.takes_count and len(cuts) >= n:
                raise ValueError(f"It gave {len(cuts)} cuts for {n} intervals.")
        limits = limits_of(cuts, rows.y)
        if split.takes_count:
            limits = _halve_widest(limits, n)
        if self.smoothing == "two_hot" and len(limits) > 2:
            limits[[0, -1]] += limits[[0, -1]] - limits[[1, -2]]
        self.intervals_, self.limits_ = Intervals(limits[1:-1]), limits
        return self

    def encode(self, y: ArrayLike) -> Floats:
        """Return each target's weights on the intervals, which sum to 1.

        Parameters
        ----------
        y : array-like of shape (n_rows,)
            A value past the training range counts as the nearest end.

        Returns
        -------
        ndarray of shape (n_rows, n_intervals)
        """
        check_is_fitted(self)
        return soft_labels(check_numbers(y, "The target"), self.limits_, self.smoothing)

    def decode(self, probabilities: ArrayLike) -> Distribution:
        """Spread each interval's probability evenly over it. Nothing is calibrated.

        Parameters
        ----------
        probabilities : array-like of shape (n_rows, n_intervals)

        Returns
        -------
        Distribution
        """
        check_is_fitted(self)
        return Distribution.from_histogram(probabilities, self.limits_)


def _halve_widest(limits: Floats, n_intervals: int) -> Floats:
    """Add cuts until there are `n_intervals`, as a network's outputs are fixed beforehand."""
    widest = [(low - high, low, high) for low, high in pairwise(limits)]
    heapq.heapify(widest)
    while len(widest) < n_intervals:
        _, low, high = heapq.heappop(widest)
        middle = low + (high - low) / 2
        heapq.heappush(widest, (low - middle, low, middle))
        heapq.heappush(widest, (middle - high, middle, high))
    return np.sort([limits[0], *(high for _, _, high in widest)])
