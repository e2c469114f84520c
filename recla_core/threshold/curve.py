"""Every threshold's result, from one sort and a cumulative sum."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats, check_numbers, check_weights


@attrs.frozen(eq=False)
class ThresholdCurve:
    """The result of every threshold that divides some scores differently.

    Each count and metric is an array with one entry for each of `thresholds`, from the lowest,
    which calls every row positive, to the highest, which calls none. Counts are sums of weights.

    Attributes
    ----------
    scores : ndarray of shape (n_thresholds - 1,)
        The distinct scores, in increasing order.
    true_positives, false_positives : ndarray of shape (n_thresholds,)

    Examples
    --------
    >>> curve = ThresholdCurve.from_scores([0, 1, 0, 1], [0.0, 0.5, 0.5, 1.0])
    >>> curve.thresholds[1:].tolist(), curve.recall[1:].tolist()
    ([0.25, 0.75, 1.0], [1.0, 0.5, 0.0])
    """

    scores: Floats
    true_positives: Floats
    false_positives: Floats

    @classmethod
    def from_scores(
        cls, is_positive: ArrayLike, scores: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "ThresholdCurve":
        """Count the results of calling a row positive when its score is above each threshold.

        Parameters
        ----------
        is_positive : array-like of shape (n_rows,)
            True or 1 for the positive rows, and False or 0 for the others.
        scores : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional

        Returns
        -------
        ThresholdCurve
        """
        truth, values = check_numbers(is_positive, "is_positive"), check_numbers(scores, "scores")
        if len(truth) != len(values) or not ((truth == 0) | (truth == 1)).all():
            raise ValueError(f"is_positive needs a 0 or a 1 for each of the {len(values)} scores.")
        weights = check_weights(sample_weight, len(truth))
        hits, misses = truth, 1 - truth
        if weights is not None:
            values, hits, misses = (
                each[weights > 0] for each in (values, hits * weights, misses * weights)
            )
        if not (hits.any() and misses.any()):
            raise ValueError(
                "The scored rows are all of one class, so thresholds can't be compared on them. "
                "Score, or hold out, rows of both classes."
            )
        order = np.argsort(values)
        values = values[order]
        # Count from the first row of each tie, so that equal scores stay on one side.
        firsts = np.flatnonzero(np.r_[True, values[1:] > values[:-1]])
        above = (np.r_[each[order[::-1]].cumsum()[::-1][firsts], 0.0] for each in (hits, misses))
        return cls(values[firsts], *above)

    def position(self, threshold: float) -> int:
        """Return the index of the entries that hold for any number used as the threshold."""
        return int(self.scores.searchsorted(threshold, side="right"))

    @property
    def thresholds(self) -> Floats:
        """Just below the lowest score, midway between neighbouring scores, and the highest."""
        below, above = self.scores[:-1], self.scores[1:]
        # Between adjacent floats the midpoint can round up, to a score that must stay above it.
        middle = below / 2 + above / 2
        middle = np.where(middle < above, middle, below)
        lowest = self.scores[0] - 1e-9 * max(1.0, abs(self.scores[0]))
        return np.r_[lowest, middle, self.scores[-1]]

    @property
    def false_negatives(self) -> Floats:
        """The positive rows that are missed."""
        return self.true_positives[0] - self.true_positives

    @property
    def true_negatives(self) -> Floats:
        """The negative rows that are called negative."""
        return self.false_positives[0] - self.false_positives

    @property
    def total(self) -> Any:
        """The number of rows, or the sum of their weights."""
        return self.true_positives[0] + self.false_positives[0]

    @property
    def accuracy(self) -> Floats:
        """The share of rows that are called rightly."""
        return (self.true_positives + self.true_negatives) / self.total

    @property
    def recall(self) -> Floats:
        """The share of positive rows that are found."""
        return self.true_positives / self.true_positives[0]

    @property
    def precision(self) -> Floats:
        """The share of positive calls that are right, or 0 where there are none."""
        calls = self.true_positives + self.false_positives
        return self.true_positives / np.where(calls > 0, calls, 1)

    @property
    def balanced_accuracy(self) -> Floats:
        """The mean of the two classes' recalls."""
        return (self.recall + self.true_negatives / self.false_positives[0]) / 2

    @property
    def f1(self) -> Floats:
        """The harmonic mean of precision and recall."""
        doubled = 2 * self.true_positives
        return doubled / (doubled + self.false_positives + self.false_negatives)
