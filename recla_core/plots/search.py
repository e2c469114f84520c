"""What the search tried, and the cuts that it chose."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import check_numbers
from recla_core.plots.drawing import bin_edges, fit_scale, new_axes, plain, separate_thousands
from recla_core.search.trial import Trial
from recla_core.text import number


def by_method(trials: Iterable[Trial]) -> dict[tuple[str, str], list[Trial]]:
    """Group trials by splitter and search, in the order in which they ran."""
    methods: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        methods.setdefault((trial.splitter, trial.search), []).append(trial)
    return methods


def _searched(model: Any) -> Any:
    if not hasattr(model, "trials_"):
        raise TypeError(f"Expected a fitted ReclaRegressor, not this {type(model).__name__}.")
    return model


@attrs.define(eq=False, slots=False, repr=False)
class TrialsDisplay:
    """Error against the number of intervals, for each method.

    Parameters
    ----------
    trials : list of Trial
        Those that were ended early are left out, as their scores are from fewer folds.
    baseline : float, optional
        A constant's score.
    metric : str, default="error"

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    """

    trials: Sequence[Trial]
    baseline: float | None = None
    metric: str = "error"

    @classmethod
    def of_model(cls, model: Any) -> Self:
        """Return the display of a fitted `ReclaRegressor`, not yet drawn."""
        metric = _searched(model).metric
        name = metric.upper() if isinstance(metric, str) else getattr(metric, "__name__", "error")
        return cls(model.trials_, model.baseline_score_, name)

    @classmethod
    def from_estimator(cls, model: Any, *, ax: Any = None) -> Self:
        """Draw the trials of a fitted `ReclaRegressor`, on `ax` or in a new figure."""
        return cls.of_model(model).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or in a new figure."""
        ax = new_axes(ax)
        complete = [trial for trial in self.trials if trial.complete]
        methods = by_method(complete)
        colours = dict.fromkeys(splitter for splitter, _ in methods)
        searches = dict.fromkeys(search for _, search in methods)
        styles = dict(zip(searches, cycle(["o-", "s--", "^-.", "d:"])))
        for (splitter, search), trials in methods.items():
            points = sorted((trial.n_intervals, trial.score) for trial in trials)
            ax.plot(
                *zip(*points, strict=True),
                styles[search],
                color=f"C{list(colours).index(splitter)}",
                markersize=4,
                label=plain(f"{splitter} + {search}", 30),
            )
        best = min(complete, key=lambda trial: (trial.score, trial.n_intervals))
        chosen = f"chosen: {number(best.score)} (optimistic)"
        ax.plot(best.n_intervals, best.score, "ko", markersize=13, fillstyle="none", label=chosen)
        if self.baseline is not None:
            # A line far above the trials would flatten them; the legend still gives its value.
            near = self.baseline <= 1.2 * max(trial.score for trial in complete)
            name = f"a constant: {number(self.baseline)}"
            if near:
                ax.axhline(self.baseline, color="grey", linestyle=":", label=name)
            else:
                ax.plot([], [], " ", label=name)
        ax.set_xscale("log", base=2)
        ax.xaxis.set_major_formatter("{x:g}")
        separate_thousands(ax.yaxis)
        ax.set(xlabel="Number of intervals", ylabel=f"Cross-validated {plain(self.metric)}")
        bottom, top = ax.get_ylim()
        ax.set_ylim(bottom, top + (top - bottom) / 3)  # Room for the legend.
        names = [line.get_label() for line in ax.lines]
        ax.legend(ax.lines, names, fontsize="small", ncols=2, loc="upper right")
        self.ax_, self.figure_ = ax, ax.figure
        return self


@attrs.define(eq=False, slots=False, repr=False)
class CutsDisplay:
    """The target's histogram, with the cuts.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
    cuts : array-like
    target : str, default="y"

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    """

    y: ArrayLike
    cuts: ArrayLike
    target: str = "y"

    @classmethod
    def from_estimator(cls, model: Any, y: ArrayLike, *, ax: Any = None) -> Self:
        """Draw `y` and the cuts of a fitted `ReclaRegressor`, on `ax` or in a new figure."""
        return cls(y, _searched(model).intervals_.cuts, model.target_name_).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or in a new figure. Far outliers are counted in the label, not drawn."""
        ax = new_axes(ax)
        y, cuts = check_numbers(self.y, "The target"), np.asarray(self.cuts, dtype=float)
        low, high = np.quantile(y, [0.02, 0.98])
        shown = y[(y >= 2 * low - high) & (y <= 2 * high - low)] if high > low else y
        if fit_scale(ax, shown):
            shown = y
        edges = bin_edges(ax, shown, shown.min(), shown.max())
        ax.hist(shown, edges, color="C0", alpha=0.6)
        inside = cuts[(cuts >= edges[0]) & (cuts <= edges[-1])]
        name = f"cuts ({len(cuts)})"
        ax.vlines(inside, 0, 1, "C3", transform=ax.get_xaxis_transform(), linewidth=1, label=name)
        left_out = f" ({len(y) - len(shown):,} of {len(y):,} rows lie further out)"
        ax.set(xlabel=plain(self.target, 40) + left_out * (len(shown) < len(y)), ylabel="Rows")
        ax.legend(loc="upper right", framealpha=1)
        self.ax_, self.figure_ = ax, ax.figure
        return self
