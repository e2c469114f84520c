"""Plots of a `ThresholdClassifier`: where it divides the rows, and what each threshold gives."""

from collections.abc import Sequence
from typing import Any, Self

import attrs
import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Floats
from recla_core.data.schema import as_table
from recla_core.plots.drawing import new_axes, plain
from recla_core.text import counted, quoted
from recla_core.threshold import Costs, LeastRecall, ThresholdClassifier, ThresholdCurve
from recla_core.threshold.labels import positive_rows
from recla_core.threshold.objectives import MEASURES, measure, objective_of

Metrics = str | Costs | Sequence[str | Costs]
COLOURS = ("tab:blue", "tab:orange")


@attrs.define(eq=False, slots=False, repr=False)
class ThresholdCurveDisplay:
    """Metrics against the threshold, with the chosen threshold marked.

    Parameters
    ----------
    curve : ThresholdCurve
    threshold : float, optional
        The one to mark.
    metrics : str, Costs or a list of them, default="accuracy"
        The names are accuracy, balanced_accuracy, f1, precision and recall.
    title : str, optional

    Attributes
    ----------
    lines_ : list of matplotlib Line2D
        One for each metric.
    ax_, figure_ : matplotlib Axes and Figure

    Examples
    --------
    >>> curve = ThresholdCurve.from_scores([0, 1, 0, 1], [0.1, 0.4, 0.5, 0.9])
    >>> display = ThresholdCurveDisplay(curve, metrics=["precision", "recall"]).plot()
    >>> [line.get_label() for line in display.lines_]
    ['Precision', 'Recall']
    """

    curve: ThresholdCurve
    threshold: float | None = None
    metrics: Metrics = "accuracy"
    title: str = ""

    @classmethod
    def from_estimator(
        cls,
        model: ThresholdClassifier,
        X: Any = None,
        y: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        metrics: Metrics | None = None,
        ax: Any = None,
    ) -> Self:
        """Draw the curve on which the threshold was tuned, or the curve of the given rows.

        Parameters
        ----------
        model : fitted ThresholdClassifier
        X, y, sample_weight : optional
            Rows to score. A model whose threshold is a number needs them.
        metrics : str, Costs or a list of them, optional
            By default what the threshold was tuned for, or else accuracy.
        ax : matplotlib Axes, optional

        Returns
        -------
        ThresholdCurveDisplay
        """
        _check_model(model)
        if (X is None) != (y is None):
            raise ValueError("Give both X and y, or neither.")
        curve, title = model.curve_, "On the held-out rows used for tuning (optimistic)"
        if X is not None:
            truth = positive_rows(y, model.classes_, model.pos_label_)
            curve = ThresholdCurve.from_scores(truth, model.predict_score(X), sample_weight)
            title = f"On {counted(len(truth), 'row')}"
        if curve is None:
            raise ValueError(
                "The threshold was given as a number, so the model has no curve. "
                "Pass X and y, or fit with a threshold such as 'accuracy'."
            )
        if metrics is None:
            objective = objective_of(model.threshold) or "accuracy"
            metrics = ["precision", "recall"] if isinstance(objective, LeastRecall) else objective
        return cls(curve, threshold=model.threshold_, metrics=metrics, title=title).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        metrics = [self.metrics] if isinstance(self.metrics, str | Costs) else self.metrics
        if not metrics or not all(isinstance(each, Costs) or each in MEASURES for each in metrics):
            raise ValueError(f"Can't plot {self.metrics!r}. Give {quoted(MEASURES)} or Costs.")
        ax, curve = new_axes(ax), self.curve
        low, high = _span(np.r_[curve.scores, [] if self.threshold is None else self.threshold])
        self.lines_ = []
        for metric in metrics:
            name, values = measure(curve, metric)
            if metric == "precision":
                values = np.r_[values[:-1], np.nan]  # The last threshold makes no positive call.
            # A result holds from one score up to the next.
            edges, label = np.r_[low, curve.scores, high], name.capitalize()
            [line] = ax.step(edges, np.r_[values, values[-1]], where="post", label=label)
            self.lines_.append(line)
            if self.threshold is not None:
                value = values[curve.position(self.threshold)]
                ax.plot(self.threshold, value, "o", color=line.get_color())
                line.set_label(label if np.isnan(value) else f"{label} {value:.3f}")
        if self.threshold is not None:
            ax.axvline(self.threshold, **_threshold_style(self.threshold))
        ylabel = label if len(metrics) == 1 else "Value"
        ax.set(xlabel="Threshold", ylabel=ylabel, xlim=(low, high), title=plain(self.title))
        _legend(ax)
        self.ax_, self.figure_ = ax, ax.figure
        return self


@attrs.define(eq=False, slots=False, repr=False, kw_only=True)
class BoundaryDisplay:
    """The rows, the region that a model of one or two variables calls positive, and its mistakes.

    Make one with `from_estimator`.

    Parameters
    ----------
    grid : list of ndarray
        For each variable, the values at which the model was asked.
    grid_scores : ndarray
        Its scores there. With two variables, a row for each value of the second.
    threshold : float
    points : ndarray of shape (n_rows, n_variables)
    is_positive, is_mistake : ndarray of shape (n_rows,)
    names : list of str
        Of the variables.
    labels : list
        The negative label, then the positive.

    Attributes
    ----------
    mistakes_ : matplotlib PathCollection
        The rings around the mistakes.
    ax_, figure_ : matplotlib Axes and Figure

    Examples
    --------
    >>> X, y = [[1], [2], [3], [4], [8], [9]], [0, 1, 0, 0, 1, 1]
    >>> display = BoundaryDisplay.from_estimator(ThresholdClassifier().fit(X, y), X, y)
    >>> display.points[display.is_mistake].tolist()
    [[2.0]]
    """

    grid: list[Floats]
    grid_scores: Floats
    threshold: float
    points: Floats
    is_positive: Any
    is_mistake: Any
    names: list[str]
    labels: list[Any]

    @classmethod
    def from_estimator(
        cls, model: ThresholdClassifier, X: Any, y: ArrayLike, *, ax: Any = None
    ) -> Self:
        """Draw a model's boundary among some rows. A row with a gap can't be drawn.

        Parameters
        ----------
        model : ThresholdClassifier
            Fitted on one or two numeric columns.
        X : array-like or data frame
            A frame's columns are matched by name, and extra ones are ignored.
        y : array-like of shape (n_rows,)
        ax : matplotlib Axes, optional

        Returns
        -------
        BoundaryDisplay
        """
        _check_model(model)
        names = [column.name for column in model.schema_.columns]
        if len(names) > 2 or any(column.kind != "number" for column in model.schema_.columns):
            raise ValueError(
                "A boundary needs a model of one or two numeric columns, and this one has "
                f"{quoted(names, 4)}. Fit another on the strongest from rank_features."
            )
        points = attrs.evolve(model.schema_, raw=False).read(X)
        points = points.toarray() if sparse.issparse(points) else points
        truth = positive_rows(y, model.classes_, model.pos_label_)
        if len(truth) != len(points):
            raise ValueError(f"X has {len(points)} rows, but the target has {len(truth)}.")
        is_mistake = (model.predict_score(X) > model.threshold_) != truth
        whole = ~np.isnan(points).any(axis=1)
        if not whole.any():
            raise ValueError(f"Every row has a gap in {quoted(names)}, so none can be drawn.")
        size = 2000 if len(names) == 1 else 200
        grid = [np.linspace(*_span(values), size) for values in points[whole].T]
        return cls(
            grid=grid,
            grid_scores=_grid_scores(model, grid, X),
            threshold=model.threshold_,
            points=points[whole],
            is_positive=truth[whole],
            is_mistake=is_mistake[whole],
            names=names,
            labels=[model.classes_[1 - model.positive_index_], model.pos_label_],
        ).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure."""
        ax, is_line = new_axes(ax), len(self.grid) == 1
        spots = np.c_[self.points, self.is_positive] if is_line else self.points
        size = float(np.clip(8000 / len(spots), 1, 16))
        for side, (kind, marker) in enumerate([("Negative", "o"), ("Positive", "^")]):
            label = f"{kind}: {plain(self.labels[side], 24)}"
            own = spots[self.is_positive == side].T
            ax.scatter(*own, size, COLOURS[side], marker=marker, alpha=0.7, lw=0, label=label)
        label = f"{counted(int(self.is_mistake.sum()), 'mistake')} in {len(spots):,}"
        rings = {"fc": "none", "ec": "crimson", "lw": np.sqrt(size) / 4, "label": label}
        self.mistakes_ = ax.scatter(*spots[self.is_mistake].T, 4 * size, **rings)
        (self._draw_line if is_line else self._draw_plane)(ax)
        ax.set(xlabel=plain(self.names[0]), xlim=self.grid[0][[0, -1]])
        _legend(ax, markerscale=4 / np.sqrt(size))
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _draw_line(self, ax: Any) -> None:
        values, above = self.grid[0], self.grid_scores > self.threshold
        ax.plot(values, self.grid_scores, color="black", label="Score")
        ax.axhline(self.threshold, **_threshold_style(self.threshold))
        shade = {"transform": ax.get_xaxis_transform(), "alpha": 0.12, "lw": 0, "zorder": 0}
        for side, colour in enumerate(COLOURS):
            ax.fill_between(values, 0, 1, where=above == side, color=colour, **shade)
        ax.set_ylabel("Score, and class as 0 or 1")

    def _draw_plane(self, ax: Any) -> None:
        margins = self.grid_scores - self.threshold
        # A score that equals the threshold is negative, and so is a filled band's upper end.
        reach = np.abs(margins).max() + 1
        ax.contourf(*self.grid, margins, [-reach, 0, reach], colors=COLOURS, alpha=0.12, zorder=0)
        if margins.min() <= 0 < margins.max():
            ax.contour(*self.grid, margins, [0], colors="black", linewidths=1)
        ax.set(ylabel=plain(self.names[1]), ylim=self.grid[1][[0, -1]])


def _check_model(model: Any) -> None:
    if not isinstance(model, ThresholdClassifier):
        raise TypeError(f"This plot needs a ThresholdClassifier, not {type(model).__name__}.")
    check_is_fitted(model, "schema_")


def _grid_scores(model: ThresholdClassifier, grid: list[Floats], X: Any) -> Floats:
    """Ask in the user's kind of table, since a Pipeline may pick its columns by name."""
    mesh, table = np.meshgrid(*grid), as_table(X)
    rows: Any = np.column_stack([each.ravel() for each in mesh])
    if model.schema_.named and isinstance(table, nw.DataFrame):
        names = model.feature_names_in_.tolist()
        rows = nw.from_numpy(rows, names, backend=table.implementation).to_native()
    return model.predict_score(rows).reshape(mesh[0].shape)


def _span(values: Floats) -> tuple[float, float]:
    margin = 0.04 * (np.ptp(values) or abs(values[0]) or 1)
    return values.min() - margin, values.max() + margin


def _threshold_style(threshold: float) -> dict[str, Any]:
    return {"color": "0.3", "ls": "--", "lw": 1, "label": f"Threshold {threshold:.3g}"}


def _legend(ax: Any, **style: Any) -> None:
    # Looking for the emptiest corner takes seconds among many points.
    n_points = sum(len(line.get_xdata()) for line in ax.lines)
    n_points += sum(len(each.get_offsets()) for each in ax.collections)
    ax.legend(loc="best" if n_points < 50_000 else "upper left", fontsize="small", **style)
