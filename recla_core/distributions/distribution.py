"""Predicted distributions, one for each row."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats
from recla_core.distributions.marginal import Classes, Marginal

CELLS_PER_CHUNK = 1 << 18


@attrs.frozen(eq=False)
class Calibration:
    """An increasing map from the `levels` that users ask for to the `raw_levels` that hold them."""

    levels: Floats = attrs.field(factory=lambda: np.array([0.0, 1.0]))
    raw_levels: Floats = attrs.field(factory=lambda: np.array([0.0, 1.0]))


@attrs.frozen(eq=False, repr=False)
class Distribution:
    """The predicted distribution of the target for each of some rows.

    Get one from ``predict_distribution``. All its methods describe the same calibrated
    distribution, which lies on values that can occur. ``len`` counts the rows, and indexing
    selects some.
    """

    # Each row's raw CDF is linear between knots: `cumulative` probability against `positions`.
    # Either has one row that all share, or a row for each. The `support` maps a position between
    # its edges i and i + 1 to its value i.
    support: Marginal
    positions: Floats
    cumulative: Floats
    calibration: Calibration = attrs.field(factory=Calibration)

    @classmethod
    def of_classes(
        cls, probabilities: Floats, classes: Classes, calibration: Calibration | None = None
    ) -> "Distribution":
        """Spread each class's probability over that class's own training values."""
        cumulative = np.zeros((len(probabilities), len(classes) + 1))
        np.cumsum(np.maximum(probabilities, 0), axis=1, out=cumulative[:, 1:])
        cumulative /= cumulative[:, -1:].copy()
        return cls(classes.marginal, classes.edges, cumulative, calibration or Calibration())

    @classmethod
    def concatenate(cls, parts: Sequence["Distribution"]) -> "Distribution":
        """Join the rows of distributions that come from one model."""
        joined = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in parts[0]._arrays_by_row()
        }
        return attrs.evolve(parts[0], **joined)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(next(iter(self._arrays_by_row().values())))

    def __getitem__(self, rows: Any) -> "Distribution":
        chosen = {name: np.atleast_2d(array[rows]) for name, array in self._arrays_by_row().items()}
        return attrs.evolve(self, **chosen)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"<Distribution of {len(self)} rows>"

    def quantile(self, levels: ArrayLike) -> Floats:
        """Return the least value at which `cdf` reaches each level.

        Parameters
        ----------
        levels : float or array-like of shape (n_levels,)
            From 0 to 1.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_levels)
        """
        wanted = check_levels(levels)
        quantiles = self._by_chunk(Distribution._quantile, wanted.reshape(1, -1))
        return quantiles if wanted.ndim else quantiles[:, 0]

    def cdf(self, value: ArrayLike) -> Floats:
        """Return the probability that the target is at most `value`.

        Parameters
        ----------
        value : float or array-like
            One value for all rows, or one for each row. For several values, pass the shape
            (1, n_values) or (n_rows, n_values).

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_values)
        """
        values = np.asarray(value, dtype=float)
        columns = values if values.ndim > 1 else values.reshape(-1, 1)
        if columns.ndim > 2 or len(columns) not in (1, len(self)):
            raise ValueError(
                f"cdf takes one value, or one for each of the {len(self)} rows, not the shape "
                f"{values.shape}. For the same several values in every row, pass [values]."
            )
        if np.isnan(values).any():
            raise ValueError("cdf got NaN as a value.")
        probabilities = self._by_chunk(Distribution._cdf, columns)
        return probabilities if values.ndim > 1 else probabilities[:, 0]

    def mean(self) -> Floats:
        """Return each row's expected value.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        values, edges = self.support.values, self.support.edges
        middle = len(values) // 2
        # Integrate outward from the middle, so that an outlier doesn't cost the rest its digits.
        areas = (values - values[middle]) * np.diff(edges)
        integral = np.r_[-areas[:middle][::-1].cumsum()[::-1], 0, areas[middle:].cumsum()]
        means = np.empty(len(self))
        for rows in self._chunks(len(self.calibration.levels)):
            part = self[rows]
            # Between the knots of the row and of the calibration, the density is constant.
            both = (part.cumulative, self.calibration.raw_levels)
            raw = np.sort(np.hstack([np.broadcast_to(a, (len(part), a.shape[-1])) for a in both]))
            low = interpolate(raw[:, :-1], part.cumulative, part.positions, "right")
            high = interpolate(raw[:, 1:], part.cumulative, part.positions, "left")
            low, high = low.clip(edges[0], edges[-1]), high.clip(edges[0], edges[-1])
            area = np.interp(high, edges, integral) - np.interp(low, edges, integral)
            first, last = (part._value(end) - values[middle] for end in (low, high))
            average = np.divide(area, high - low, out=last.copy(), where=high > low)
            mass = np.diff(np.interp(raw, self.calibration.raw_levels, self.calibration.levels))
            means[rows] = (mass * average.clip(first, last)).sum(axis=1)
        return values[middle] + means

    def sample(self, n: int = 1, random_state: Any = None) -> Floats:
        """Draw values at random.

        Parameters
        ----------
        n : int, default=1
            The number of draws for each row.
        random_state : int or numpy.random.Generator, optional

        Returns
        -------
        ndarray of shape (n_rows, n)
        """
        levels = np.random.default_rng(random_state).random((len(self), n))
        return self._by_chunk(Distribution._quantile, levels)

    def _quantile(self, levels: Floats) -> Floats:
        raw = np.interp(levels, self.calibration.levels, self.calibration.raw_levels)
        # Level 0 means the least value with any probability, so step just off it.
        raw = np.maximum(raw, 1e-12)
        return self._value(interpolate(raw, self.cumulative, self.positions, "left"))

    def _value(self, positions: Floats) -> Floats:
        return self.support.values[self.support.locate(positions)]

    def _cdf(self, values: Floats) -> Floats:
        passed = self.support.values.searchsorted(values, side="right")
        raw = interpolate(self.support.edges[passed], self.positions, self.cumulative, "right")
        levels = np.interp(raw, self.calibration.raw_levels, self.calibration.levels)
        return np.where(passed == len(self.support.values), 1.0, levels * (passed > 0))

    def _arrays_by_row(self) -> dict[str, Floats]:
        arrays = {"positions": self.positions, "cumulative": self.cumulative}
        return {name: array for name, array in arrays.items() if array.ndim == 2}

    def _chunks(self, width: int) -> Iterator[slice]:
        size = max(1, CELLS_PER_CHUNK // (width + self.cumulative.shape[-1]))
        return (slice(start, start + size) for start in range(0, len(self), size))

    def _by_chunk(self, method: Any, arguments: Floats) -> Floats:
        results = np.empty((len(self), arguments.shape[1]))
        for rows in self._chunks(arguments.shape[1]):
            results[rows] = method(self[rows], arguments[rows] if len(arguments) > 1 else arguments)
        return results


def check_levels(levels: ArrayLike) -> Floats:
    """Return quantile levels as floats."""
    wanted = np.asarray(levels, dtype=float)
    if wanted.ndim > 1 or not ((wanted >= 0) & (wanted <= 1)).all():
        raise ValueError(f"Quantile levels must be numbers from 0 to 1, not {levels!r}.")
    return wanted


def interpolate(x: Floats, xs: Floats, ys: Floats, side: Any) -> Floats:
    """Do what `numpy.interp` does, with knots that may differ by row.

    `x` has a row for each row, or one for all. Where `xs` repeats a value, `side` picks the
    first ("left") or the last ("right") of its `ys`.
    """
    width = xs.shape[-1]
    starts = width * np.arange(max(len(np.atleast_2d(xs)), len(np.atleast_2d(ys))))[:, None]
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
