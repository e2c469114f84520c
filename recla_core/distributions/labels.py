"""From targets to weights on intervals, for a classifier to learn."""

import numpy as np
from scipy.special import ndtr

from recla_core.arrays import Floats

SMOOTHINGS = (None, "two_hot", "gaussian")
GAUSSIAN_WIDTH = 0.75
"""In intervals. Nearly all the weight then falls on a target's own and two to each side."""
_REACH = np.arange(-5, 6)
"""The neighbours that get Gaussian weight. Those further out would get under 1e-10."""


def soft_labels(
    target: Floats, limits: Floats, smoothing: str | None, centres: Floats | None = None
) -> Floats:
    """Share each target out among intervals.

    Parameters
    ----------
    target : ndarray of shape (n_rows,)
        A value outside the limits counts as the nearest limit.
    limits : ndarray of shape (n_intervals + 1,)
        The cuts, between the two outer ends.
    smoothing : {None, "two_hot", "gaussian"}
        None puts all the weight on the target's interval. "two_hot" splits it between the two
        nearest centres, so that their weighted mean is the target. "gaussian" spreads it as a
        normal curve around the target, measured in intervals (Imani and White, 2018).
    centres : ndarray of shape (n_intervals,), optional
        The value that each interval stands for in "two_hot". Its middle by default.

    Returns
    -------
    ndarray of shape (n_rows, n_intervals)
        Each row sums to 1.

    Examples
    --------
    >>> soft_labels(np.array([1.25]), np.array([0.0, 1.0, 2.0]), "two_hot").tolist()
    [[0.25, 0.75]]
    """
    check_smoothing(smoothing)
    n_intervals = len(limits) - 1
    own = limits[1:-1].searchsorted(target)[:, None]
    if smoothing is None or n_intervals == 1:
        columns, weights = own, np.ones(own.shape)
    elif smoothing == "two_hot":
        centres = limits[:-1] + np.diff(limits) / 2 if centres is None else centres
        place = np.interp(target, centres, np.arange(n_intervals))[:, None]
        columns = place.astype(np.intp) + np.arange(2)
        weights = 1 - np.abs(columns - place)
    else:
        place = np.interp(target, limits, np.arange(n_intervals + 1))[:, None]
        columns = own + _REACH
        distances = np.abs(columns + 0.5 - place)
        weights = ndtr((0.5 - distances) / GAUSSIAN_WIDTH) - ndtr(
            (-0.5 - distances) / GAUSSIAN_WIDTH
        )
    inside = (columns >= 0) & (columns < n_intervals)
    weights /= (weights * inside).sum(axis=1, keepdims=True)
    labels = np.zeros((len(target), n_intervals))
    labels[np.nonzero(inside)[0], columns[inside]] = weights[inside]
    return labels


def check_smoothing(smoothing: object) -> None:
    """Refuse a smoothing that doesn't exist."""
    if smoothing not in SMOOTHINGS:
        raise ValueError(f"No smoothing is named {smoothing!r}. Use 'two_hot', 'gaussian' or None.")
