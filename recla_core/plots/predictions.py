"""What a model predicts, and how that compares with the truth."""

from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats, check_numbers
from recla_core.distributions.distribution import Distribution
from recla_core.plots.drawing import bin_edges, fit_scale, new_axes, plain

COVERAGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
MOST_ROWS_DRAWN = 200


def central_intervals(model: Any, X: Any, coverages: Sequence[float]) -> tuple[Floats, Floats]:
    """Return the lower and the upper ends, each with a column for each coverage."""
    halves = np.asarray(coverages) / 2
    low, high = np.hsplit(model.predict(X, np.round(np.r_[0.5 - halves, 0.5 + halves], 12)), 2)
    return low, high


def check_actual(y: ArrayLike, n_rows: int) -> Floats:
    """Return the true values of `n_rows` rows."""
    actual = check_numbers(y, "The target")
    if len(actual) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but the target has {len(actual)}.")
    return actual


@attrs.define(eq=False, slots=False, repr=False)
class DistributionDisplay:
    """One row's predicted distribution.

    Parameters
    ----------
    distribution : Distribution
        Of one row.
    prediction, actual : float, optional
    coverage : float, default=0.9
        Of the central interval to shade.
    target : str, default="y"

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    """

    distribution: Distribution
    prediction: float | None = None
    actual: float | None = None
    coverage: float = 0.9
    target: str = "y"

    @classmethod
    def from_estimator(
        cls, model: Any, X: Any, y: ArrayLike | None = None, *, row: int = 0, ax: Any = None
    ) -> Self:
        """Draw the row of `X` at position `row`, with its true value if `y` is given."""
        predictions = model.predict(X)
        actual = None if y is None else check_actual(y, len(predictions))[row]
        distribution = model.predict_distribution(X)[row]
        return cls(distribution, predictions[row], actual, target=model.target_name_).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the middle 99% of the probability on `ax`, or in a new figure."""
        ax = new_axes(ax)
        tail = (1 - self.coverage) / 2
        levels = [min(tail, 0.005), tail, 1 - tail, max(1 - tail, 0.995)]
        [(least, low, high, most)] = self.distribution.quantile(levels)
        [values] = self.distribution.quantile(np.linspace(0.005, 0.995, 199))
        fit_scale(ax, values)
        edges = bin_edges(ax, values, least, most, 30)
        [cumulative] = self.distribution.cdf([np.r_[np.nextafter(edges[0], -np.inf), edges[1:]]])
        ax.axvspan(low, high, color="C0", alpha=0.12, label=f"{100 * self.coverage:g}% interval")
        ax.stairs(np.diff(cumulative), edges, fill=True, color="C0", alpha=0.7)
        if self.prediction is not None:
            ax.axvline(self.prediction, color="black", label="prediction")
        if self.actual is not None:
            ax.axvline(self.actual, color="C3", linestyle="--", label="actual")
        ax.set(xlabel=plain(self.target), ylabel="Probability")
        ax.legend()
        self.ax_, self.figure_ = ax, ax.figure
        return self


@attrs.define(eq=False, slots=False, repr=False)
class PredictionDisplay:
    """Predicted against actual values, with each row's interval.

    Parameters
    ----------
    actual, predicted : ndarray of shape (n_rows,)
    intervals : ndarray of shape (n_rows, 2)
    coverage : float
        What the intervals are said to cover.
    target : str, default="y"

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    """

    actual: Floats
    predicted: Floats
    intervals: Floats
    coverage: float
    target: str = "y"

    @classmethod
    def from_estimator(
        cls, model: Any, X: Any, y: ArrayLike, *, coverage: float = 0.9, ax: Any = None
    ) -> Self:
        """Draw rows that the model has never seen: its own training rows would flatter it."""
        intervals = model.predict_interval(X, coverage)
        actual = check_actual(y, len(intervals))
        return cls(actual, model.predict(X), intervals, coverage, model.target_name_).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw up to 200 rows on `ax`, or in a new figure. The legend's shares are of all rows."""
        ax = new_axes(ax)
        low, high = self.intervals.T
        covered, n_rows = (low <= self.actual) & (self.actual <= high), len(self.actual)
        drawn = np.random.default_rng(0).permutation(n_rows) < MOST_ROWS_DRAWN
        fit_scale(ax, self.actual, "xy")
        names = (f"inside its {100 * self.coverage:g}% interval", "outside")
        for rows, name, style in zip((covered, ~covered), names, ("C0o", "C3X"), strict=True):
            name, rows = f"{name}: {rows.mean():.1%}", rows & drawn
            ax.vlines(self.actual[rows], low[rows], high[rows], style[:2], alpha=0.2, linewidth=1)
            ax.plot(self.actual[rows], self.predicted[rows], style, markersize=4, label=name)
        ends = self.actual[drawn].min(), self.actual[drawn].max()
        ax.plot(ends, ends, color="grey", linestyle=":")
        sample = f" ({MOST_ROWS_DRAWN} of {n_rows:,} rows)" * (n_rows > MOST_ROWS_DRAWN)
        ax.set(xlabel=f"Actual {plain(self.target, 40)}{sample}", ylabel="Predicted")
        ax.legend(loc="upper left")
        self.ax_, self.figure_ = ax, ax.figure
        return self


@attrs.define(eq=False, slots=False, repr=False)
class CalibrationDisplay:
    """The share of rows that central intervals cover, against the share that they state.

    Parameters
    ----------
    stated, observed : ndarray of shape (n_coverages,)
    n_rows : int
        The rows behind `observed`, which decide how far chance alone can move it.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    """

    stated: Floats
    observed: Floats
    n_rows: int

    @classmethod
    def of_intervals(
        cls, y: ArrayLike, low: Floats, high: Floats, coverages: Sequence[float]
    ) -> Self:
        """Return the display, not yet drawn, of ends that have a column for each coverage."""
        actual = check_actual(y, len(low))[:, None]
        return cls(np.asarray(coverages), ((low <= actual) & (actual <= high)).mean(0), len(low))

    @classmethod
    def from_estimator(cls, model: Any, X: Any, y: ArrayLike, *, ax: Any = None) -> Self:
        """Draw rows that the model has never seen: its own training rows would flatter it."""
        return cls.of_intervals(y, *central_intervals(model, X, COVERAGES), COVERAGES).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = new_axes(ax)
        shares = np.linspace(0, 1, 101)
        spread = 1.96 * np.sqrt(shares * (1 - shares) / self.n_rows)
        chance = f"chance, with {self.n_rows:,} rows (95%)"
        ax.fill_between(shares, shares - spread, shares + spread, color="0.9", label=chance)
        ax.plot([0, 1], [0, 1], color="grey", linestyle=":")
        ax.plot(self.stated, self.observed, "C0o-", clip_on=False, label="this model")
        ax.set(xlabel="Stated coverage", ylabel="Rows covered", xlim=(0, 1), ylim=(0, 1))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter("{x:.0%}")
        ax.legend(loc="lower right")
        self.ax_, self.figure_ = ax, ax.figure
        return self
