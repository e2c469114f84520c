"""From a score to a probability, as the held-out rows showed."""

from functools import cached_property

import attrs
import numpy as np
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit

from recla_core.arrays import Floats
from recla_core.pickling import DropsCaches
from recla_core.threshold.curve import ThresholdCurve

N_BINS = 128
"""For each class. Rows this close in rank are pooled, so a model stays small for any table."""
N_PIECES = 8
STIFFNESS = 1.0
"""The log-likelihood that it takes for a piece to be e times as steep as its neighbour."""
LOG_SLOPES = (-12, 12)
"""Bounds that keep the curve strictly rising and finite, with no signal or with no mistakes."""
CLEAR_GAIN = 1.92
"""The log-likelihood that one free parameter gains by chance one time in twenty."""


@attrs.frozen(eq=False, slots=False)
class ScoreCalibration(DropsCaches):
    """Log-odds that rise with the score along a few straight pieces.

    A penalty holds neighbouring slopes together. So a few rows give Platt's logistic curve, and
    many give whatever shape they show, as isotonic regression would, but with no ties. The
    odds are even at the threshold, as `predict` implies, unless the rows clearly show otherwise.

    Attributes
    ----------
    curve : ThresholdCurve
        Of the held-out rows, with close scores pooled. It is exact at the threshold.
    threshold : float
    n_rows : int
        How much evidence that is, whatever the scale of the weights.
    """

    curve: ThresholdCurve
    threshold: float
    n_rows: int

    @classmethod
    def of(cls, curve: ThresholdCurve, threshold: float, n_rows: int) -> "ScoreCalibration":
        """Pool the scores of a curve, never across the threshold."""
        levels, size = np.arange(1, N_BINS) / N_BINS, len(curve.scores)
        counts = (curve.true_positives, curve.false_positives)
        ends = size + 1 - np.concatenate([c[::-1].searchsorted(levels * c[0]) for c in counts])
        # Cut on both sides of each such score, which may be that of many rows.
        edges = np.unique(np.r_[0, size, curve.position(threshold), ends - 1, ends].clip(0, size))
        middles = curve.scores[(edges[:-1] + edges[1:]) // 2]
        return cls(ThresholdCurve(middles, *(c[edges] for c in counts)), threshold, n_rows)

    def __call__(self, scores: Floats) -> Floats:
        """Return the probability of the positive class."""
        knots, start, rises = self._pieces
        return expit(start + self._ramps(scores, knots) @ rises)

    @cached_property
    def _pieces(self) -> tuple[Floats, float, Floats]:
        """The knots, the log-odds at the threshold, and the rise over each piece."""
        curve, per_weight = self.curve, self.n_rows / self.curve.total
        hits = -np.diff(curve.true_positives) * per_weight
        misses = -np.diff(curve.false_positives) * per_weight
        # Both classes place the knots equally, so that a rare one gets its share.
        ranks = np.cumsum(hits / hits.sum() + misses / misses.sum()) / 2
        inner = curve.scores[ranks.searchsorted(np.arange(1, N_PIECES) / N_PIECES)]
        knots = np.unique(np.r_[curve.scores[[0, -1]], inner])
        # Platt's soft labels keep a few rows from making anything certain.
        rows, soft = hits + misses, hits * (1 - 1 / (hits.sum() + 2)) + misses / (misses.sum() + 2)
        ramps, shares = self._ramps(curve.scores, knots), np.diff(knots) / (np.ptp(knots) or 1)

        def loss(parameters: Floats) -> tuple[float, Floats]:
            rises, bends = shares * np.exp(parameters[1:]), np.diff(parameters[1:])
            log_odds = parameters[0] + ramps @ rises
            excess = rows * expit(log_odds) - soft
            value = rows @ np.logaddexp(0, log_odds) - soft @ log_odds + STIFFNESS * bends @ bends
            slopes = excess @ ramps * rises - 2 * STIFFNESS * np.diff(np.r_[0, bends, 0])
            return value, np.r_[excess.sum(), slopes[: len(rises)]]

        def fit(start: tuple[float | None, float | None]) -> OptimizeResult:
            bounds = [start] + [LOG_SLOPES] * len(shares)
            return minimize(loss, np.zeros(len(knots)), jac=True, bounds=bounds, tol=1e-12)

        free, even = fit((None, None)), fit((0, 0))
        best = (free if even.fun - free.fun > CLEAR_GAIN else even).x
        return knots, float(best[0]), shares * np.exp(best[1:])

    def _ramps(self, scores: Floats, knots: Floats) -> Floats:
        """Say how much of each piece lies from the threshold to each score. The ends run on."""
        along = (np.r_[self.threshold, scores][:, None] - knots[:-1]) / np.diff(knots)
        along[:, 1:] = along[:, 1:].clip(min=0)
        along[:, :-1] = along[:, :-1].clip(max=1)
        return along[1:] - along[0]
