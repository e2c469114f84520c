"""Choose the columns of a wide table that are worth a warp."""

import numpy as np

from recla_builtin.regressors.gaussian_process.loss import block_loss
from recla_builtin.regressors.gaussian_process.tuning import FIRST_VARIANCES, Adam
from recla_core import Floats

NARROW = 24
"""Up to this many columns, the tuning itself can tell which matter."""
MAX_COLUMNS = 64
"""The most that are kept. The cost of a step of tuning grows with them."""
C = dict(size=256, rate=0.25, kept=0.97, prior=1.0, floor=0.3)


def first_scales(
    X: Floats, y: Floats, weights: Floats, n_steps: int, random: np.random.RandomState
) -> Floats:
    """Return a scale for each column to start the tuning from, which is 0 for one left out."""
    if X.shape[1] <= NARROW:
        return np.full(X.shape[1], X.shape[1] ** -0.5)
    scales = _fit_scales(X, y, weights, n_steps, random)
    order = np.argsort(-scales * X.std(axis=0), kind="stable")
    shares = np.cumsum(X.var(axis=0)[order] * scales[order] ** 2)
    n_kept = min(MAX_COLUMNS, 1 + shares.searchsorted(C["kept"] * shares[-1]))
    scales[order[n_kept:]] = 0
    return scales / np.linalg.norm(scales)


def _fit_scales(
    X: Floats, y: Floats, weights: Floats, n_steps: int, random: np.random.RandomState
) -> Floats:
    """Fit a process with one scale for each column, by the likelihood of random batches."""
    (n_rows, n_columns), size = X.shape, min(len(X), C["size"])
    logs, levels = np.full(n_columns, -np.log(n_columns) / 2), np.log(FIRST_VARIANCES)
    of_logs, of_levels = (
        Adam(logs, C["rate"], n_steps, C["floor"]),
        Adam(levels, C["rate"], n_steps),
    )
    for _ in range(n_steps):
        rows, variances = random.choice(n_rows, (1, size), replace=False), np.exp(levels)
        scaled, noises = X[rows] * np.exp(logs), variances[-1] / weights[rows]
        places = np.array([scaled, scaled])
        by = block_loss(
            places, variances[:-1], y[rows], noises, np.ones((1, size)), weights[rows], 1
        )
        prior = C["prior"] * np.tanh(logs - logs.mean()) * size / n_rows
        of_logs.descend((by.places.sum(axis=0) * scaled).sum(axis=(0, 1)) + prior)
        of_levels.descend(np.append(by.variances * variances[:-1], np.vdot(by.noises, noises)))
    return np.exp(logs)
