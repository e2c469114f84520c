"""Densities for distributions that sit on separate values, and tails for those that end."""

import numpy as np

from recla_core.arrays import Floats

_LOWER_LEVELS = np.array([0.001, 0.004, 0.012, 0.025])
LEVELS = np.r_[_LOWER_LEVELS, np.arange(1, 20) / 20, 1 - _LOWER_LEVELS[::-1]]
"""The quantiles that a smooth density is made from. More would follow the sample's noise."""
_MASSES = np.diff(np.r_[0, LEVELS[1:-1], 1])
BANDWIDTH = 0.7
"""A kernel's standard deviation over its step's width: enough for neighbours to merge smoothly."""
UNFORESEEN = 1e-4
"""The probability kept for targets that a distribution leaves out."""


def step_widths(quantiles: Floats, fallback: Floats | float) -> Floats:
    """Return the steps between quantiles, none narrower than the median of those that rise.

    A repeated value then makes no spike. `fallback` is the width for a row that has no spread.
    """
    widths = np.diff(quantiles)
    n_ties = (widths == 0).sum(axis=1, keepdims=True)
    typical = np.take_along_axis(np.sort(widths), (n_ties + widths.shape[1] - 1) // 2, axis=1)
    return np.maximum(widths, np.where(typical > 0, typical, fallback))


def smooth_density(quantiles: Floats, widths: Floats, values: Floats) -> Floats:
    """Return the log density at `values`, from a kernel as wide as each step between quantiles."""
    centres, scales = quantiles[:, :-1] + np.diff(quantiles) / 2, BANDWIDTH * widths
    unit = widths.min(axis=1, keepdims=True)
    # Student's t with three degrees of freedom: long tails, from arithmetic alone.
    total = np.zeros((len(quantiles), values.shape[1]))
    heights = _MASSES * (unit / scales) * 2 / np.pi
    with np.errstate(over="ignore", divide="ignore"):
        for centre, scale, height in zip(centres.T, scales.T, heights.T, strict=True):
            spread = 1 + ((values - centre[:, None]) / scale[:, None]) ** 2
            total += height[:, None] / (spread * spread)
        return np.log(total) - np.log(unit)


def with_tails(log_likelihood: Floats, values: Floats, ends: Floats, step: float = 1) -> Floats:
    """Move `UNFORESEEN` of each row's probability to a Cauchy distribution over its two `ends`.

    For a mass, `step` is the least distance between values.
    """
    scale = (ends[:, 1:] - ends[:, :1]) / 2
    log_cauchy = np.log(scale / np.pi) - 2 * np.log(np.hypot(scale, values - ends[:, :1] - scale))
    return np.logaddexp(
        log_likelihood + np.log1p(-UNFORESEEN), log_cauchy + np.log(UNFORESEEN * step)
    )
