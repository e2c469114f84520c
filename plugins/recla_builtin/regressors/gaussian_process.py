"""A Gaussian process that learns how much each column matters, in bounded time."""

from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from sklearn.utils import check_random_state

from recla_builtin.regressors.base import Centre
from recla_core import Floats

BLOCK = 64
"""Rows of the kernel to make at once: few enough to stay in the processor's cache."""


class GaussianProcess(Centre):
    """Kernel regression with a length scale for each column.

    The kernel is the sum of a rough Matérn (1/2), a smooth one (5/2) and a constant. Its scales,
    those three variances and the noise climb the marginal likelihood of small batches of rows.

    Parameters
    ----------
    n_steps : int, default=50
    batch_size : int, default=224
    max_rows : int, default=4000
        The final solve, whose time is cubic, takes a random sample of at most this many rows.
    random_state : int, RandomState or None, default=None
    """

    prefers_refit = True

    def __init__(
        self,
        n_steps: int = 50,
        batch_size: int = 224,
        max_rows: int = 4000,
        random_state: Any = None,
    ) -> None:
        self.n_steps = n_steps
        self.batch_size = batch_size
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        random = check_random_state(self.random_state)
        rows = random.permutation(len(y))[: self.max_rows]
        X, y = X[rows], y[rows]
        noises = np.ones(len(y)) if weights is None else 1 / weights[rows].clip(1e-6, 100)
        self.scales_, self.variances_, noise = _unpack(self._tune(X, y, noises, random))
        self.points_ = X * self.scales_
        kernel = np.zeros((len(y), len(y)))
        for start in range(0, len(y), BLOCK):
            points = self.points_[: start + BLOCK]
            kernel[start : len(points), : len(points)] = _kernel(
                points[start:], points, self.variances_
            )[0]
        kernel.flat[:: len(y) + 1] += noise * noises + 1e-6 * self.variances_.sum()
        factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
        self.coefficients_ = cho_solve(factor, y, check_finite=False)

    def _predict(self, X: Floats) -> Floats:
        blocks = np.split(X * self.scales_, range(BLOCK, len(X), BLOCK))
        return np.concatenate(
            [
                _kernel(each, self.points_, self.variances_)[0] @ self.coefficients_
                for each in blocks
            ]
        )

    def _tune(self, X: Floats, y: Floats, noises: Floats, random: Any) -> Floats:
        """Return the logarithms of the scales, the variances and the noise, by Adam."""
        (n_rows, n_columns), size = X.shape, min(len(X), self.batch_size)
        logs = np.log(np.r_[np.full(n_columns, 0.8 / n_columns**0.5), 0.05, 1, 0.05, 0.1])
        mean, square = np.zeros_like(logs), np.zeros_like(logs)
        for step in range(self.n_steps):
            scales, variances, noise = _unpack(logs)
            # Every other batch is of neighbours, which show the fine detail.
            rows = random.permutation(n_rows)[: 4 * size if step % 2 else size]
            distances = np.square((X[rows] - X[rows[0]]) * scales).sum(axis=1)
            rows = rows[distances.argsort(kind="stable")[:size]]
            gradient = _gradient(X[rows] * scales, y[rows], variances, noise * noises[rows])
            # A prior that keeps the columns' scales alike.
            gradient[:-4] -= (logs[:-4] - logs[:-4].mean()) * size / n_rows
            mean += 0.3 * (gradient - mean)
            square += 0.1 * (gradient**2 - square)
            usual = square / (1 - 0.9 ** (step + 1)) + 1e-8
            usual[:-4] += 0.1 * usual[:-4].mean()
            rate = 0.25 * min(1, 2 * (1 - step / self.n_steps))
            logs += rate * mean / (1 - 0.7 ** (step + 1)) / np.sqrt(usual)
        return logs


def _unpack(logs: Floats) -> tuple[Floats, Floats, float]:
    return np.exp(logs[:-4]), np.exp(logs[-4:-1]), np.exp(logs[-1])


def _kernel(A: Any, B: Any, variances: Floats) -> tuple[Any, Any, Any]:
    """Return the kernel between two sets of points, their distances r, and exp(-r)."""
    rough, smooth, constant = variances.tolist()
    r = (-2 * A) @ B.T
    r += np.einsum("ij,ij->i", A, A)[:, None]
    r += np.einsum("ij,ij->i", B, B)
    np.sqrt(np.maximum(r, 0, out=r), out=r)
    decay = np.exp(-r)
    return ((smooth / 3 * r + smooth) * r + (rough + smooth)) * decay + constant, r, decay


def _gradient(points: Floats, y: Floats, variances: Floats, noises: Floats) -> Floats:
    """Return twice the gradient of the log likelihood, in the order of `_unpack`."""
    (rough, smooth, constant), diagonal = variances.tolist(), slice(None, None, len(y) + 1)
    centred = (points - points.mean(axis=0)).astype(np.float32)
    kernel, r, decay = _kernel(centred, centred, variances)
    kernel = kernel.astype(float)
    kernel.flat[diagonal] = variances.sum() * (1 + 1e-5) + noises
    factor, failed = lapack.dpotrf(kernel.T, lower=True, overwrite_a=True)
    if failed:  # Rounding has beaten the noise, so raise that.
        return np.r_[np.zeros(points.shape[1] + 3), len(y)]
    solved = lapack.dpotrs(factor, y, lower=True)[0].astype(np.float32)
    half_inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].astype(np.float32)
    # What the likelihood gains from each entry of the kernel.
    gains = np.outer(solved, solved) - half_inverse - half_inverse.T
    gains.flat[diagonal] += half_inverse.diagonal()
    decayed = gains * decay
    pulls = decayed * (rough / np.maximum(r, 0.01) + smooth / 3 * (1 + r))
    pulls.flat[diagonal] = 0
    return np.r_[
        2 * ((centred * (pulls @ centred)).sum(axis=0) - pulls.sum(axis=1) @ centred**2),
        rough * decayed.sum(),
        smooth * np.vdot(decayed, (r / 3 + 1) * r + 1),
        constant * gains.sum(),
        gains.diagonal() @ noises,
    ]
