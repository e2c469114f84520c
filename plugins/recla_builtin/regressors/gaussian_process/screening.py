"""Choose the columns of a wide table that are worth a warp."""

import numpy as np

from recla_builtin.regressors.gaussian_process.adam import Adam
from recla_builtin.regressors.gaussian_process.loss import block_loss
from recla_builtin.regressors.gaussian_process.tuning import FIRST_VARIANCES
from recla_core import Floats, Integers

NARROW = 24
"""Up to this many columns, the tuning itself can tell which matter."""
FEWEST, MOST = 16, 64
"""Columns kept: enough for weak ones to get a second chance, and few enough to tune quickly."""
KEPT_SHARE = 0.97
"""Between those bounds, the kept columns make up this much of the squared distances."""
BATCH_SIZE = 256
"""Rows in a step. With half as many, columns that act only together were missed."""
RATE, DAMPING = 0.25, 0.1
"""Long steps, as there are few; damped, so that idle columns don't wander on their noise."""
SPARSITY = 10
"""The rate of an exponential prior on each scale, which shrinks the idle ones."""


def choose_columns(
    X: Floats, y: Floats, weights: Floats, n_steps: int, random: np.random.RandomState
) -> tuple[Integers, Floats]:
    """Return the positions of the columns to keep, and scales to start their tuning from."""
    if X.shape[1] <= NARROW:
        return np.arange(X.shape[1]), np.full(X.shape[1], X.shape[1] ** -0.5)
    scales = _fit_scales(X, y, weights, n_steps, random)
    strengths = scales**2 * X.var(axis=0)
    order = np.argsort(-strengths, kind="stable")
    needed = 1 + strengths[order].cumsum().searchsorted(KEPT_SHARE * strengths.sum())
    kept = np.sort(order[: np.clip(needed, FEWEST, MOST)])
    return kept, scales[kept] / np.linalg.norm(scales[kept])


def _fit_scales(
    X: Floats, y: Floats, weights: Floats, n_steps: int, random: np.random.RandomState
) -> Floats:
    """Fit a process with one scale for each column, by the likelihood of random batches."""
    (n_rows, n_columns), size = X.shape, min(len(X), BATCH_SIZE)
    logs, levels = np.full(n_columns, -np.log(n_columns) / 2), np.log(FIRST_VARIANCES)
    of_logs, of_levels = Adam(logs, RATE, n_steps, DAMPING), Adam(levels, RATE, n_steps)
    ones = np.ones((1, size))
    for step in range(n_steps):
        rows, variances = random.choice(n_rows, (1, size), replace=False), np.exp(levels)
        scaled, noises = X[rows] * np.exp(logs), variances[-1] / weights[rows]
        by = block_loss(
            np.array([scaled] * 2), variances[:-1], y[rows], noises, ones, ones, trust=1
        )
        # The prior comes in late, since a weak column shows only once the strong ones are found.
        prior = (step / n_steps) ** 2 * SPARSITY * np.exp(logs) * size / n_rows
        of_logs.descend((by.places * scaled).sum(axis=(0, 1, 2)) + prior)
        of_levels.descend(np.append(by.variances * variances[:-1], np.vdot(by.noises, noises)))
    return np.exp(logs)
