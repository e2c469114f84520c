"""Make predicted distributions honest, from predictions for held-out rows.

Two steps. Blurring passes probability to neighbouring classes, so that none is impossible and
a miss by one class counts as less than a miss by ten. Then the levels are remapped, so that each
quantile has the right share of held-out targets below it.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from recla_core.arrays import Floats
from recla_core.distributions.distribution import Calibration, Distribution
from recla_core.distributions.marginal import Classes
from recla_core.hooks.contracts import Decoder

BLUR_WIDTHS = np.array([1e-9, 0.01, 0.03, 0.1, 0.3, np.inf])
"""In shares of the training rows: from no blur to the classes' overall frequencies."""
NEARBY, LEAST_STEPS = 0.25, 10
"""A gulf is an empty stretch wider than the span of this share of the rows on its two sides, and
than so many usual steps between values, which is all that parts the levels of a rating."""
_LOWER_LEVELS = np.array([0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4])
LEVELS = np.r_[_LOWER_LEVELS, 0.5, 1 - _LOWER_LEVELS[::-1]]


@attrs.frozen(eq=False)
class HeldOut:
    """A fold's classes, with the target, weights and probabilities of rows that it held out."""

    classes: Classes
    y: Floats
    weights: Floats
    probabilities: Floats


@attrs.frozen(eq=False)
class Corrections:
    """The `mix` of blurs and the `calibration` after it, with each fold's corrected predictions."""

    mix: Floats
    calibration: Calibration
    predictions: list[Distribution]

    @classmethod
    def fit(cls, folds: Sequence[HeldOut], decode: Decoder, n_groups: int) -> "Corrections":
        """Learn both steps from all folds together."""
        weights = np.concatenate([fold.weights for fold in folds])
        blurs = [_blurs(fold.classes) for fold in folds]
        mix = _likeliest_mix(np.hstack(list(map(_likelihoods, folds, blurs))), weights)
        raw = [
            decode(fold.probabilities @ np.tensordot(mix, blur, 1), fold.classes)
            for fold, blur in zip(folds, blurs, strict=True)
        ]
        pairs = list(zip(raw, map(_out_of_gulfs, folds), strict=True))
        calibration = calibrate(pairs, weights, n_groups)
        return cls(mix, calibration, [each.calibrated(calibration) for each in raw])

    def blur(self, classes: Classes) -> Floats:
        """Return the matrix that blurs probabilities of some classes."""
        return np.tensordot(self.mix, _blurs(classes), 1)


def calibrate(
    predictions: Sequence[tuple[Distribution, Floats]], weights: Floats | None, n_groups: int
) -> Calibration:
    """Find the raw level that holds each level, from raw distributions and the true targets."""
    # A target that can occur takes up a range of levels; spread it evenly over that range.
    below, upto = np.vstack(
        [each.cdf(np.column_stack([np.nextafter(y, -np.inf), y])) for each, y in predictions]
    ).T
    n_rows = len(below)
    n_spread = 8 if n_rows < 1000 and (upto > below).any() else 1
    offsets = (np.arange(n_spread)[:, None] + np.arange(n_rows) * 0.6180339887 % 1) / n_spread
    reached = (below + offsets * (upto - below)).ravel()
    order = reached.argsort()
    shares = np.tile(np.ones(n_rows) if weights is None else weights, n_spread)[order]
    shares /= shares.sum()
    # A new row falls below the k-th of n held-out ones with probability k / (n + 1). Groups
    # count as one row each, but not as fewer than 20, which would leave no usable interval.
    n = min(1 / (shares @ shares) / n_spread, max(n_groups, 20))
    raw = np.interp((LEVELS * (n + 1) - 0.5) / n, shares.cumsum() - shares / 2, reached[order])
    # Levels too far out for n rows to show run on to the ends of the distribution.
    shown = np.abs(LEVELS - 0.5) <= 0.5 - 1 / (n + 1) + 1e-9
    levels, raw = np.r_[0, LEVELS[shown], 1], np.r_[0, raw[shown], 1]
    return Calibration(levels, raw + 1e-6 * (levels - raw))  # Strictly rising, so it inverts.


def _blurs(classes: Classes) -> Floats:
    """Return a matrix for each width, whose rows share out one class's probability."""
    centres = (classes.edges[:-1] + classes.edges[1:]) / 2
    distances = np.abs(centres[:, None] - centres) / BLUR_WIDTHS[:, None, None]
    affinities = np.exp(-distances.clip(max=100)) * np.diff(classes.edges).clip(min=1e-30)
    islands = _gulfs(classes)[:, 0].searchsorted(classes.values[classes.bounds[:-1]])
    affinities[np.isfinite(BLUR_WIDTHS)] *= islands[:, None] == islands
    return affinities / affinities.sum(axis=2, keepdims=True)


def _gulfs(classes: Classes) -> Floats:
    """Return the two ends of each gulf. Classes on two sides of one are no neighbours."""
    marginal, firsts = classes.marginal, classes.bounds[1:-1]
    low, high = (
        marginal.values[marginal.locate((classes.edges[1:-1] + step).clip(0, 1))]
        for step in (-NEARBY, NEARBY)
    )
    ends = marginal.values[np.column_stack([firsts - 1, firsts])]
    gaps = ends[:, 1] - ends[:, 0]
    return ends[gaps > np.maximum(high - low - gaps, LEAST_STEPS * marginal.usual_step)]


def _out_of_gulfs(fold: HeldOut) -> Floats:
    """Move a target in a gulf to the nearer end, or its level would be made to reach across."""
    y = fold.y
    for low, high in _gulfs(fold.classes):
        y = np.where((low < y) & (y < high), np.where(y - low < high - y, low, high), y)
    return y


def _likelihoods(fold: HeldOut, blurs: Floats) -> Floats:
    """Return the probability that each blur gives to each row's true class."""
    lowest = fold.classes.values[fold.classes.bounds[1:-1]]
    true = lowest.searchsorted(fold.y, side="right")
    return np.array([np.einsum("ij,ij->i", fold.probabilities, blur.T[true]) for blur in blurs])


def _likeliest_mix(likelihoods: Floats, weights: Floats) -> Floats:
    """Weight the blurs by expectation-maximisation. One imaginary row keeps each above zero."""
    mix = np.full(len(likelihoods), 1 / len(likelihoods))
    counts = weights / weights.mean()
    for _ in range(40):
        mix = mix * (likelihoods @ (counts / (mix @ likelihoods))) + 1 / len(mix)
        mix /= mix.sum()
    return mix
