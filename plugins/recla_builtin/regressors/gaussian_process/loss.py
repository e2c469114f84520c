"""How badly a kernel predicts blocks of rows, and the gradient of that."""

import attrs
import numpy as np
from scipy.linalg import lapack

from recla_builtin.regressors.gaussian_process.kernel import Kernel, diagonal
from recla_core import Floats


@attrs.frozen(eq=False)
class Loss:
    """The value of `block_loss`, and its gradient by each argument."""

    value: float
    places: Floats
    variances: Floats
    residuals: Floats
    noises: Floats
    amplitudes: Floats


def block_loss(
    places: Floats,
    variances: Floats,
    residuals: Floats,
    noises: Floats,
    amplitudes: Floats,
    weights: Floats,
    trust: float,
    dtype: type = np.float32,
) -> Loss:
    """Score independent blocks, in which ``residuals / amplitudes`` follow the process.

    A share `trust` of the loss is the negative log likelihood, which makes the most of few rows
    if the model is right. The rest is the logarithm of the squared leave-one-out error, in the
    same units, which serves predictions better when it is not (Rasmussen and Williams, 2006,
    section 5.4). The rows' values have the shape ``(n_blocks, block_size)``.
    """
    kernel = Kernel.between(places, places, variances, dtype)
    roots: Floats = np.array([_inverse_root(each) for each in kernel.with_noise(noises)], dtype)
    precision = roots.mT @ roots
    z = residuals / amplitudes
    solved, certainty = _times(precision, z), diagonal(precision)
    errors = amplitudes * solved / certainty
    mean_square = np.mean(weights * errors**2) + np.finfo(np.float32).tiny
    misfit = np.vdot(z, solved) / 2 + np.log(amplitudes / diagonal(roots)).sum()
    value = trust * misfit + (1 - trust) * z.size / 2 * np.log(mean_square)

    by_errors = (1 - trust) * weights * errors / mean_square
    by_z = trust * solved + _times(precision, by_errors * amplitudes / certainty)
    halves = ((by_z - trust / 2 * solved) / 2).astype(dtype)[..., None] * solved[..., None, :]
    slopes = (precision * (by_errors * errors / certainty).astype(dtype)[..., None, :]) @ precision
    slopes += trust / 2 * precision - halves - halves.mT
    by_amplitudes = (trust + by_errors * errors - by_z * z) / amplitudes
    by_places, by_variances = kernel.pull_back(slopes, places)
    return Loss(value, by_places, by_variances, by_z / amplitudes, diagonal(slopes), by_amplitudes)


def _inverse_root(covariance: Floats) -> Floats:
    """Return the inverse of the lower Cholesky factor."""
    factor, failed = lapack.dpotrf(covariance.T, lower=True)
    if failed:  # Rounding has beaten the noise, so the block counts as unrelated rows.
        return np.diag(covariance.diagonal() ** -0.5)
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors.astype(matrices.dtype)[..., None])[..., 0]
