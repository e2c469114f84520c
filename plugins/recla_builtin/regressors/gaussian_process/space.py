"""The learnt space: a monotone warp of each column, and linear maps of the warped columns."""

from typing import TypeVar

import attrs
import numpy as np

from recla_core import Floats, Integers

Array = TypeVar("Array", Floats, Integers)

N_PIECES = 16
"""Straight pieces in each column's curves. More gained nothing on the benchmark's tables."""
LOG_LIMIT = 3.0
"""A row's noise and amplitude stay within ``exp`` of this, up or down, from the usual ones."""
CHUNK = 512
"""Rows to warp at once: few enough for their ramps to stay in the processor's cache."""


@attrs.frozen(eq=False)
class Pieces:
    """Each column's range, cut at `knots`. A curve is a weighted sum of the pieces' ramps.

    A ramp rises by 1 across its piece, from minus its mean over the training rows. A column of
    few values repeats its last knot, and the ramps of those empty pieces are flat.
    """

    knots: Floats
    means: Floats

    @classmethod
    def of(cls, X: Floats) -> tuple["Pieces", Floats]:
        """Cut at quantiles, and also return a first warp, as the height of each ramp."""
        knots, shares = map(np.array, zip(*map(_cut, np.sort(X.T)), strict=True))
        uncentred = cls(knots, np.zeros_like(shares))
        means = np.sum([uncentred.ramps(part).sum(2) / len(X) for part in chunks(X, CHUNK)], 0)
        # Midway between the standardised column and its ranks, which span 12**0.5 deviations.
        # The floor keeps ordinary values apart where a far code has squeezed them together.
        by_rank = shares * 12**0.5
        return cls(knots, means), np.sqrt(by_rank * np.maximum(np.diff(knots), by_rank / 10))

    def ramps(self, X: Floats) -> Floats:
        """Return an array of shape ``(n_columns, n_pieces, n_rows)``."""
        widths = np.diff(self.knots)[..., None]
        ramps = np.ascontiguousarray(X.T)[:, None] - self.knots[:, :-1, None]
        ramps *= 1 / np.where(widths > 0, widths, np.inf)
        ramps.clip(0, 1, out=ramps)
        ramps -= self.means[..., None]
        return ramps


def _cut(ordered: Floats) -> tuple[Floats, Floats]:
    """Return a sorted column's knots, and the share of its rows in each piece."""
    knots = np.unique(ordered)
    if len(knots) > N_PIECES + 1:
        # The distinct values count again, so that one common value doesn't take every knot.
        values = np.r_[ordered, knots.repeat(max(1, len(ordered) // len(knots) // 2))]
        knots = np.unique(np.quantile(values, np.linspace(0, 1, N_PIECES + 1), method="nearest"))
    knots = np.pad(knots, (0, N_PIECES + 1 - len(knots)), "edge")
    ranks = (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / 2
    return knots, np.diff(ranks) / len(ordered)


@attrs.frozen(eq=False)
class Space:
    """All that is learnt before the final solve.

    Attributes
    ----------
    pieces : Pieces
    heights : ndarray of shape (n_columns, 3, n_pieces)
        Three curves of each column: its warp, and its terms in the logarithms of a row's noise
        and amplitude.
    maps : ndarray of shape (2, n_columns, n_columns)
        From the warped columns to the kernel's two views.
    trend : ndarray of shape (n_columns,)
        The slopes of the process's mean in the warped columns.
    variances : ndarray of shape (4,)
        The kernel's.
    noise : float
        The variance of a usual row's noise.
    """

    pieces: Pieces
    heights: Floats
    maps: Floats
    trend: Floats
    variances: Floats
    noise: float

    def locate(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the warped columns, and each row's noise and amplitude."""
        parts = [self._locate(part) for part in chunks(X, CHUNK)]
        warped, noises, amplitudes = map(np.concatenate, zip(*parts, strict=True))
        return warped, noises, amplitudes

    def _locate(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        warped, noises, amplitudes = self.follow_curves(self.pieces.ramps(X))
        # Past its training range, a warp runs on at its mean slope.
        low, high = self.pieces.knots[:, [0, -1]].T
        slopes = self.heights[:, 0].sum(axis=1) / np.where(high > low, high - low, np.inf)
        return warped + slopes * (X - X.clip(low, high)), noises, amplitudes

    def follow_curves(self, ramps: Floats) -> tuple[Floats, Floats, Floats]:
        """Do as `locate` does, for the ramps of rows within the training range."""
        curves = self.heights @ ramps
        noises, amplitudes = np.exp(LOG_LIMIT * np.tanh(curves[:, 1:].sum(axis=0) / LOG_LIMIT))
        return curves[:, 0].T, self.noise * noises, amplitudes

    def places(self, warped: Floats) -> Floats:
        """Return the kernel's two views of warped rows, which may come in blocks."""
        return (warped.reshape(-1, warped.shape[-1]) @ self.maps).reshape(2, *warped.shape)


def chunks(rows: Array, size: int) -> list[Array]:
    """Split rows into runs of at most `size`."""
    return [rows[start : start + size] for start in range(0, len(rows), size)]
