"""The kernel: two rough Matérn terms in one view of the rows, a smooth one in another.

A set of `places` has the shape ``(2, ..., n_rows, n_columns)``, with the rough view first.
"""

import attrs
import numpy as np

from recla_core import Floats

JITTER = 1e-5
"""The least noise, as a share of the kernel's variance: well above single precision's rounding."""
NEAREST = 1e-3
"""The roughest term has a cusp at distance 0, so its slope is tapered within this distance."""


@attrs.frozen(eq=False)
class Kernel:
    """The covariances of two sets of places, with the parts that their gradient needs.

    The `variances` are those of Matérn 1/2, 3/2 and 5/2, and of a constant.
    """

    variances: list[float]
    distances: Floats
    decays: Floats

    @classmethod
    def between(cls, A: Floats, B: Floats, variances: Floats, dtype: type = float) -> "Kernel":
        """Compare each place of A with each of B. Single precision takes half the time."""
        # One product gives |a|^2 - 2 a.b + |b|^2.
        a, b = np.einsum("...i,...i", A, A)[..., None], np.einsum("...i,...i", B, B)[..., None, :]
        left = np.concatenate([-2 * A, a, np.ones_like(a)], axis=-1)
        right = np.concatenate([B.mT, np.ones_like(b), b], axis=-2)
        distances: Floats = (left @ right).astype(dtype, copy=False)
        np.sqrt(np.abs(distances, out=distances), out=distances)
        decays = -distances
        return cls(variances.tolist(), distances, np.exp(decays, out=decays))

    def matrix(self) -> Floats:
        """Return the covariances."""
        (rough, middling, smooth, constant), (r, s) = self.variances, self.distances
        matrix = (middling * r + (rough + middling)) * self.decays[0]
        matrix += ((smooth / 3 * s + smooth) * s + smooth) * self.decays[1]
        matrix += constant
        return matrix

    def with_noise(self, noises: Floats) -> Floats:
        """Return the covariances of a set with itself, with the rows' own noise added."""
        matrix = self.matrix().astype(float)
        diagonal(matrix)[:] = sum(self.variances) * (1 + JITTER) + noises
        return matrix

    def pull_back(self, slopes: Floats, places: Floats) -> tuple[Floats, Floats]:
        """Turn a symmetric gradient by the matrix into those by the places and the variances."""
        (rough, middling, smooth, _), (r, s) = self.variances, self.distances
        pulls = self.decays * slopes
        total = pulls[0].sum()
        by_smooth = np.vdot(pulls[1], (s / 3 + 1) * s + 1)
        by_variances = np.array([total, total + np.vdot(pulls[0], r), by_smooth, slopes.sum()])
        pulls[0] *= rough / np.maximum(r, NEAREST) + middling
        pulls[1] *= smooth / 3 * (1 + s)
        diagonal(pulls)[:] = 0
        diagonal(pulls)[:] = -np.einsum("...i->...", pulls)
        by_places = 2 * (pulls @ (places - places[..., :1, :]).astype(pulls.dtype))
        return by_places, by_variances + JITTER * diagonal(slopes).sum()


def diagonal(matrices: Floats) -> Floats:
    """Return a writable view of each matrix's diagonal."""
    return np.einsum("...ii->...i", matrices)
