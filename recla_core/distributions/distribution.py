"""Predicted distributions, one for each row."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats
from recla_core.distributions.combining import Form, Mixture, join
from recla_core.distributions.marginal import Classes, Marginal
from recla_core.distributions.piecewise import Piecewise

CELLS_PER_CHUNK = 1 << 17
_TAIL_STEPS = np.array([6.0, 4, 2, 1])
"""Where an exponential tail has its knots, in its own scale. It ends at the first."""


@attrs.frozen(eq=False)
class Calibration:
    """An increasing map from the `levels` that users ask for to the `raw_levels` that hold them."""

    levels: Floats = attrs.field(factory=lambda: np.array([0.0, 1.0]))
    raw_levels: Floats = attrs.field(factory=lambda: np.array([0.0, 1.0]))

    def to_raw(self, levels: Any) -> Floats:
        """Return the raw levels that hold some levels."""
        return np.interp(levels, self.levels, self.raw_levels)

    def from_raw(self, raw_levels: Floats) -> Floats:
        """Return the levels that some raw levels hold."""
        return np.interp(raw_levels, self.raw_levels, self.levels)

    def after(self, first: "Calibration") -> "Calibration":
        """Return the one map that does `first` and then this."""
        between = np.union1d(first.levels, self.raw_levels)
        return Calibration(self.from_raw(between), first.to_raw(between))


class Distribution:
    """The predicted distribution of the target for each of some rows.

    Get one from ``predict_distribution``, or make one with `of_classes`, `from_histogram`,
    `from_quantiles` or `mix`. ``len`` counts the rows, and indexing selects some.

    Examples
    --------
    >>> even = Distribution.from_histogram([[0.5, 0.5]], edges=[0, 1, 2])
    >>> even.mean().tolist(), even.cdf(0.5).tolist()
    ([1.0], [0.25])
    """

    def __init__(
        self,
        support: Marginal | None,
        positions: Floats,
        cumulative: Floats,
        calibration: Calibration | None = None,
    ) -> None:
        self.form: Form = Piecewise(support, positions, cumulative, calibration)

    @classmethod
    def _of(cls, form: Form) -> "Distribution":
        distribution = cls.__new__(cls)
        distribution.form = form
        return distribution

    @classmethod
    def of_classes(cls, probabilities: ArrayLike, classes: Classes) -> "Distribution":
        """Spread each class's probability over that class's own training values.

        Parameters
        ----------
        probabilities : array-like of shape (n_rows, n_classes)
        classes : Classes
        """
        return cls(classes.marginal, classes.edges, _accumulate(probabilities, len(classes)))

    @classmethod
    def from_histogram(cls, probabilities: ArrayLike, edges: ArrayLike) -> "Distribution":
        """Spread each bin's probability evenly between its edges.

        Parameters
        ----------
        probabilities : array-like of shape (n_rows, n_bins)
            Each row is scaled to sum to 1.
        edges : array-like of shape (n_bins + 1,) or (n_rows, n_bins + 1)
            Finite and in order. A bin of no width puts its probability on one value.
        """
        positions = _check_rising(edges, "A histogram's edges")
        cumulative = _accumulate(probabilities, positions.shape[-1] - 1)
        if positions.ndim == 2 and len(positions) != len(cumulative):
            raise ValueError(f"Got {len(positions)} rows of edges for {len(cumulative)} rows.")
        return cls(None, positions, cumulative)

    @classmethod
    def from_quantiles(
        cls,
        quantiles: ArrayLike,
        levels: ArrayLike,
        bounds: tuple[float, float] = (-np.inf, np.inf),
    ) -> "Distribution":
        """Join quantiles by straight lines, and add an exponential tail at each end.

        Parameters
        ----------
        quantiles : array-like of shape (n_rows, n_levels)
            Finite, and in order along each row.
        levels : array-like of shape (n_levels,)
            At least two, increasing, from 0 to 1.
        bounds : (float, float), optional
            The least and the greatest possible value. Probability past one moves onto it.
        """
        knots, at = _check_rising(quantiles, "Each row's quantiles"), check_levels(levels)
        if knots.ndim != 2 or knots.shape[1:] != at.shape or (np.diff(at) <= 0).any():
            raise ValueError(
                f"Quantiles of shape {knots.shape} need an increasing level for each column, "
                f"not {levels!r}."
            )
        below, low = _lower_tail(knots, at)
        above, high = _lower_tail(-knots[:, ::-1], 1 - at[::-1])
        positions = np.hstack([low, knots, -high[:, ::-1]]).clip(*bounds)
        return cls(None, positions, np.r_[below, at, 1 - above[::-1]])

    @classmethod
    def mix(
        cls, parts: Sequence["Distribution"], weights: ArrayLike | None = None
    ) -> "Distribution":
        """Mix what any models predict for the same rows, so that `cdf` is the parts' mean.

        Parameters
        ----------
        parts : sequence of Distribution
        weights : array-like of shape (n_parts,), optional
            Equal by default. They are scaled to sum to 1.
        """
        forms = _forms(parts)
        if len(lengths := {len(form) for form in forms}) > 1:
            raise ValueError(f"To mix, parts must have the same rows, not {sorted(lengths)} rows.")
        shares = np.ones(len(forms)) if weights is None else np.asarray(weights, dtype=float)
        if shares.shape != (len(forms),) or not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
            raise ValueError(
                f"weights needs a number from 0 up for each of {len(forms)} parts, not all zero."
            )
        kept = tuple(forms[index] for index in np.flatnonzero(shares))
        return cls._of(Mixture(kept, shares[shares > 0] / shares.sum()))

    @classmethod
    def concatenate(cls, parts: Sequence["Distribution"]) -> "Distribution":
        """Put the rows of distributions from any models one after another."""
        return cls._of(join(_forms(parts)))

    def __len__(self) -> int:
        return len(self.form)

    def __getitem__(self, rows: Any) -> "Distribution":
        chosen = rows if isinstance(rows, slice) else np.arange(len(self))[rows].reshape(-1)
        return self._of(self.form.take(chosen))

    def __repr__(self) -> str:
        return f"<Distribution of {len(self)} rows>"

    @property
    def is_discrete(self) -> bool:
        """Whether the target has few values, so that `logpdf` is a mass and not a density."""
        return self.form.is_discrete

    def calibrated(self, calibration: Calibration) -> "Distribution":
        """Return the distribution with its levels remapped."""
        return self._of(self.form.calibrated(calibration))

    def rounded(self, values: ArrayLike) -> "Distribution":
        """Return a discrete distribution, with all probability moved to the nearest of `values`."""
        kept = np.unique(np.asarray(values, dtype=float))
        below = self.cdf([kept[:-1] + np.diff(kept) / 2])
        support = Marginal(kept, np.linspace(0, 1, len(kept) + 1), is_discrete=True)
        cumulative = np.pad(below, [(0, 0), (1, 1)], constant_values=(0, 1))
        return Distribution(support, support.edges, cumulative)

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
        quantiles = self._by_chunk(lambda form, own: form.quantile(own), wanted.reshape(1, -1))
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
        return self._at(value, "cdf", lambda form, own: form.cdf(own))

    def logpdf(self, y: ArrayLike) -> Floats:
        """Return the log of the density at `y`, or of the mass if the distribution `is_discrete`.

        It is finite for every finite `y`, which may have any shape that `cdf` takes.
        """
        as_mass = self.is_discrete
        return self._at(y, "logpdf", lambda form, own: form.logpdf(own, as_mass))

    def crps(self, y: ArrayLike) -> Floats:
        """Return each row's continuous ranked probability score for its true value in `y`.

        That is the integral of the squared difference between `cdf` and a step at the true value.
        It is in the target's units, lower is better, and for a sure prediction it is the error.
        """
        if np.ndim(y) > 1 and np.shape(y)[1:] != (1,):
            raise ValueError(f"crps takes one value for each row, not the shape {np.shape(y)}.")
        return self._at(np.ravel(y), "crps", lambda form, own: form.crps(own))

    def mean(self) -> Floats:
        """Return each row's expected value."""
        return self._moments()[:, 0]

    def std(self) -> Floats:
        """Return each row's standard deviation."""
        return self._moments()[:, 1]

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
        return self._by_chunk(lambda form, own: form.quantile(own), levels)

    def _moments(self) -> Floats:
        return self._by_chunk(lambda form, _: form.moments(), np.empty((1, 2)))

    def _at(self, value: ArrayLike, name: str, ask: Callable[[Form, Floats], Floats]) -> Floats:
        values = np.asarray(value, dtype=float)
        columns = values if values.ndim > 1 else values.reshape(-1, 1)
        if columns.ndim > 2 or len(columns) not in (1, len(self)):
            raise ValueError(
                f"{name} takes one value, or one for each of the {len(self)} rows, not the shape "
                f"{values.shape}. For the same several values in every row, pass [values]."
            )
        if np.isnan(values).any():
            raise ValueError(f"{name} got NaN as a value.")
        results = self._by_chunk(ask, columns)
        return results if values.ndim > 1 else results[:, 0]

    def _by_chunk(self, ask: Callable[[Form, Floats], Floats], arguments: Floats) -> Floats:
        results = np.empty((len(self), arguments.shape[1]))
        size = max(1, CELLS_PER_CHUNK // (arguments.shape[1] + self.form.size))
        for start in range(0, len(self), size):
            rows = slice(start, start + size)
            own = arguments[rows] if len(arguments) > 1 else arguments
            results[rows] = ask(self.form.take(rows), own)
        return results


def check_levels(levels: ArrayLike) -> Floats:
    """Return quantile levels as floats."""
    wanted = np.asarray(levels, dtype=float)
    if wanted.ndim > 1 or not ((wanted >= 0) & (wanted <= 1)).all():
        raise ValueError(f"Quantile levels must be numbers from 0 to 1, not {levels!r}.")
    return wanted


def _forms(parts: Sequence[Distribution]) -> list[Form]:
    listed = list(parts)
    if not listed or not all(isinstance(part, Distribution) for part in listed):
        raise ValueError("Expected a list of one or more Distributions, from predict_distribution.")
    return [part.form for part in listed]


def _check_rising(values: ArrayLike, what: str) -> Floats:
    array = np.asarray(values, dtype=float)
    has_shape = array.ndim in (1, 2) and array.shape[-1] > 1
    if not (has_shape and np.isfinite(array).all() and (np.diff(array) >= 0).all()):
        raise ValueError(f"{what} must be two or more finite numbers, in increasing order.")
    return array


def _accumulate(probabilities: ArrayLike, n_columns: int) -> Floats:
    """Return each row's running sums, from 0 to 1."""
    masses = np.asarray(probabilities, dtype=float)
    if masses.ndim != 2 or masses.shape[1] != n_columns:
        raise ValueError(
            f"Probabilities must have the shape (n_rows, {n_columns}), not {masses.shape}."
        )
    cumulative = np.zeros((len(masses), n_columns + 1))
    np.cumsum(np.maximum(masses, 0), axis=1, out=cumulative[:, 1:])
    totals = cumulative[:, -1:].copy()
    # A learner's rounding can leave a probability just under zero.
    if not (((totals > 0) & (totals < np.inf)).all() and masses.min(initial=0) > -1e-6):
        raise ValueError(
            "Probabilities must be finite, not negative, and not all zero in a row. "
            "If these are a network's logits, apply softmax first."
        )
    cumulative /= totals
    return cumulative


def _lower_tail(quantiles: Floats, levels: Floats) -> tuple[Floats, Floats]:
    """Return levels and quantiles below the first, falling off as they do just above it."""
    if levels[0] == 0:
        return levels[:0], quantiles[:, :0]
    inner = min(2, len(levels) - 1)
    scale = (quantiles[:, [inner]] - quantiles[:, :1]) / np.log(levels[inner] / levels[0])
    return np.r_[0, levels[0] * np.exp(-_TAIL_STEPS[1:])], quantiles[:, :1] - scale * _TAIL_STEPS
