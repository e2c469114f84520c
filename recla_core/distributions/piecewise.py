"""The form that nearly every distribution has: a CDF that is linear between knots."""

from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers
from recla_core.distributions.density import LEVELS, smooth_density, step_widths, with_tails
from recla_core.distributions.marginal import Marginal

if TYPE_CHECKING:
    from recla_core.distributions.distribution import Calibration

LEAST_BINS = 64
"""A calibrated histogram's density has this many steps or more, to follow its CDF closely."""


class Segments(NamedTuple):
    """Stretches of each row's quantile function, between its `levels`.

    Over each, the value has a `mean` and a `variance`, and its `tilt` is its covariance with the
    share of the way along. Values are in `unit`s from `origin`, so that no square overflows.
    """

    levels: Floats
    mean: Floats
    variance: Floats
    tilt: Floats
    origin: Any
    unit: Any


@attrs.frozen(eq=False)
class Piecewise:
    """Raw `cumulative` probability against `positions`, then a `calibration` of the levels.

    Either array has one row that all share, or a row for each. A `support` maps a position between
    its edges i and i + 1 to its value i. With no support, positions are values.
    """

    support: Marginal | None
    positions: Floats
    cumulative: Floats
    calibration: "Calibration | None" = None

    def __len__(self) -> int:
        return len(next(iter(self._arrays_by_row().values())))

    @property
    def size(self) -> int:
        """The number of cells that work on one row takes."""
        return self.cumulative.shape[-1] + len(LEVELS)

    @property
    def is_discrete(self) -> bool:
        """Whether the likelihood is a mass."""
        return self.support is not None and self.support.is_discrete

    def take(self, rows: Integers | slice) -> "Piecewise":
        """Select rows."""
        chosen: dict[str, Any] = {name: each[rows] for name, each in self._arrays_by_row().items()}
        return attrs.evolve(self, **chosen)

    def is_like(self, other: object) -> bool:
        """Say whether another form differs from this one in its rows alone."""
        return (
            isinstance(other, Piecewise)
            and self.support is other.support
            and self.calibration is other.calibration
            and all(
                a.shape[1:] == b.shape[1:] if a.ndim == 2 else np.array_equal(a, b)
                for a, b in [(self.positions, other.positions), (self.cumulative, other.cumulative)]
            )
        )

    def stack(self, others: list[Any]) -> "Piecewise":
        """Add the rows of forms that are like this one."""
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in (self, *others)])
            for name in self._arrays_by_row()
        }
        return attrs.evolve(self, **joined)

    def calibrated(self, calibration: "Calibration") -> "Piecewise":
        """Remap the levels, on top of any calibration so far."""
        if self.calibration is not None:
            calibration = calibration.after(self.calibration)
        return attrs.evolve(self, calibration=calibration)

    def quantile(self, levels: Floats) -> Floats:
        """Return the quantiles at a row of levels for each row, or one for all."""
        if self.calibration is not None:
            levels = self.calibration.to_raw(levels)
        # Level 0 means the least value with any probability, so step just off it.
        positions = interpolate(np.maximum(levels, 1e-12), self.cumulative, self.positions, "left")
        if self.support is None:
            return positions
        return self.support.values[self.support.locate(positions)]

    def cdf(self, values: Floats) -> Floats:
        """Return the probability up to each of a row of values for each row, or one for all."""
        raw = self._raw_cdf(values)
        return raw if self.calibration is None else self.calibration.from_raw(raw)

    def moments(self) -> Floats:
        """Return each row's mean and standard deviation."""
        levels, means, variances, _, origin, unit = self._segments()
        masses = np.diff(levels)
        mean = (masses * means).sum(axis=1, keepdims=True)
        variance = (masses * (variances + (means - mean) ** 2)).sum(axis=1, keepdims=True)
        return np.hstack([origin + unit * mean, unit * np.sqrt(variance)])

    def crps(self, y: Floats) -> Floats:
        """Integrate twice the pinball loss over all levels, for a column of targets."""
        levels, means, _, tilts, origin, unit = self._segments(self._raw_cdf(y))
        masses = np.diff(levels)
        middles, misses = levels[:, :-1] + masses / 2, means - (y - origin) / unit
        losses = ((misses > 0) - middles) * misses - masses * tilts
        return 2 * unit * (masses * losses).sum(axis=1, keepdims=True).clip(min=0)

    def logpdf(self, values: Floats, as_mass: bool) -> Floats:
        """Return the log of the mass or the density, for values as `cdf` takes them."""
        support = self.support
        with np.errstate(divide="ignore"):
            if as_mass and support is not None:
                masses = self.cdf(values) - self.cdf(np.nextafter(values, -np.inf))
                step = min(np.diff(support.values), default=1.0)
                ends = support.values[None, [0, -1]] + [-step, step]
                return with_tails(np.log(masses.clip(min=0)), values, ends, step)
            if support is None and self.positions.ndim == 1 and np.diff(self.positions).all():
                densities = self._histogram_density(values)
                return with_tails(np.log(densities), values, self.positions[None, [0, -1]])
        quantiles = self.quantile(LEVELS[None])
        # A row that is sure of one value has no scale but the support's, or that value's own.
        step = np.abs(quantiles[:, :1]) if support is None else support.usual_step
        widths = step_widths(quantiles, np.where(step > 0, step, 1.0))
        ends = quantiles[:, [0, -1]] + widths[:, [0, -1]] * [-1, 1]
        return with_tails(smooth_density(quantiles, widths, values), values, ends)

    def _histogram_density(self, values: Floats) -> Floats:
        """Average the density over a bin or a part of one, as calibration can make it spike."""
        n_bins = len(self.positions) - 1
        n_parts = 1 if self.calibration is None else -(-LEAST_BINS // n_bins)
        steps = np.arange(n_bins * n_parts + 1) / n_parts
        edges = np.unique(np.interp(steps, np.arange(n_bins + 1), self.positions))
        bins = edges[1:-1].searchsorted(values)
        masses = self.cdf(edges[bins + 1]) - self.cdf(edges[bins])
        return masses / np.diff(edges)[bins] * (edges[0] <= values) * (values <= edges[-1])

    def _raw_cdf(self, values: Floats) -> Floats:
        if self.support is None:
            return interpolate(values, self.positions, self.cumulative, "right")
        passed = self.support.values.searchsorted(values, side="right")
        raw = interpolate(self.support.edges[passed], self.positions, self.cumulative, "right")
        return np.where(passed == len(self.support.values), 1.0, raw * (passed > 0))

    def _segments(self, *raw_levels: Floats) -> Segments:
        """Cut at the knots of the row and of the calibration, and at any further raw levels."""
        own = np.zeros(1) if self.calibration is None else self.calibration.raw_levels
        extra = self._side_by_side(own, *raw_levels)
        placed = interpolate(extra, self.cumulative, self.positions, "left")
        # Both coordinates rise along the curve, so each can be sorted by itself.
        raw = np.sort(self._side_by_side(self.cumulative, extra))
        positions = np.sort(self._side_by_side(self.positions, placed))
        levels = raw if self.calibration is None else self.calibration.from_raw(raw)
        if self.support is not None:
            return _over_values(self.support, levels, positions)
        origin, unit = positions[:, [positions.shape[1] // 2]], np.ptp(positions, axis=1)[:, None]
        positions = (positions - origin) / (unit := np.where(unit > 0, unit, 1))
        widths = np.diff(positions)
        middles = positions[:, :-1] + widths / 2
        return Segments(levels, middles, widths**2 / 12, widths / 12, origin, unit)

    def _side_by_side(self, *arrays: Floats) -> Floats:
        return np.hstack([np.broadcast_to(each, (len(self), each.shape[-1])) for each in arrays])

    def _arrays_by_row(self) -> dict[str, Floats]:
        arrays = {"positions": self.positions, "cumulative": self.cumulative}
        return {name: array for name, array in arrays.items() if array.ndim == 2}


def _over_values(support: Marginal, levels: Floats, positions: Floats) -> Segments:
    """Describe the staircase of the support's values between each two positions."""
    origin, unit, values, sums, sums_of_sums, sums_of_squares = support.integrals
    positions = positions.clip(*support.edges[[0, -1]])
    at = support.locate(positions)
    past, widths = positions - support.edges[at], np.diff(positions)

    def average(integral: Floats) -> Floats:
        return np.diff(integral) / np.where(widths > 0, widths, np.inf)

    reached = values[at]
    once = sums[at] + past * reached
    twice = sums_of_sums[at] + past * (sums[at] + once) / 2
    squares = sums_of_squares[at] + past * reached**2
    # Narrow segments lose digits, so hold each result to what a rising staircase allows.
    mean, rise = average(once).clip(reached[:, :-1], reached[:, 1:]), np.diff(reached)
    variance = (average(squares) - mean**2).clip(0, rise**2 / 4)
    bulge = (once[:, :-1] + once[:, 1:]) / 2 - average(twice)
    tilt = (bulge / np.where(widths > 0, widths, np.inf)).clip(0, rise / 8)
    return Segments(levels, mean, variance, tilt, origin, unit)


def interpolate(x: Floats, xs: Floats, ys: Floats, side: Any) -> Floats:
    """Do what `numpy.interp` does, with knots that may differ by row.

    `x` has a row for each row, or one for all. Where `xs` repeats a value, `side` picks the
    first ("left") or the last ("right") of its `ys`.
    """
    width = xs.shape[-1]
    starts = width * np.arange(len(xs if xs.ndim == 2 else np.atleast_2d(ys)))[:, None]
    if xs.ndim == 1:
        knot = xs[1:-1].searchsorted(x, side=side)
    else:
        before = np.less if side == "left" else np.less_equal
        knot = np.zeros((len(xs), x.shape[1]), dtype=np.intp)
        for step in 2 ** np.arange((width - 2).bit_length())[::-1]:
            probe = np.minimum(knot + step, width - 2)
            knot = np.where(before(xs.take(starts + probe), x), probe, knot)
    x_at, y_at = (knot + starts if knots.ndim == 2 else knot for knots in (xs, ys))
    x0, x1, y0, y1 = xs.take(x_at), xs.take(x_at + 1), ys.take(y_at), ys.take(y_at + 1)
    past = (x > x0) if side == "left" else (x >= x0)
    share = np.divide(x - x0, x1 - x0, out=past.astype(float), where=x1 > x0).clip(0, 1)
    return np.where(share == 1, y1, np.minimum(y0 + share * (y1 - y0), y1))
