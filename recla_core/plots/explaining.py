"""Which columns matter, over all rows and for one."""

from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np
from sklearn.base import is_classifier

from recla_core.arrays import Floats
from recla_core.explaining.cells import rows_at
from recla_core.explaining.explanation import Explanation
from recla_core.plots.drawing import new_axes, plain, separate_thousands
from recla_core.text import counted, estimates, number

MOST_BARS = 10


def explained_name(model: Any) -> str:
    """Name the number that a model's explanations add up to."""
    return f"score for {model.pos_label_}" if is_classifier(model) else model.target_name_


@attrs.define(eq=False, slots=False, repr=False)
class ImportanceDisplay:
    """How far each of the strongest columns moves a prediction, on average.

    Parameters
    ----------
    columns : list of str
    mean_effects : ndarray of shape (n_columns,)
        In the target's units.
    target : str, default="y"

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    """

    columns: Sequence[str]
    mean_effects: Floats
    target: str = "y"

    @classmethod
    def of_model(cls, model: Any) -> Self:
        """Return the display of any fitted RECLA estimator, not yet drawn."""
        effects = model.mean_effects_
        return cls([each.name for each in model.schema_.columns], effects, explained_name(model))

    @classmethod
    def from_estimator(cls, model: Any, *, ax: Any = None) -> Self:
        """Draw the importances of any fitted RECLA estimator, on `ax` or in a new figure."""
        return cls.of_model(model).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw up to ten columns, each with its share of all columns' effects."""
        ax = new_axes(ax)
        shown = np.argsort(-self.mean_effects, kind="stable")[:MOST_BARS]
        effects, names = self.mean_effects[shown], [plain(self.columns[i], 28) for i in shown]
        bars = ax.barh(range(len(shown)), effects, 0.7, tick_label=names)
        shares = effects / (self.mean_effects.sum() or 1)
        ax.bar_label(bars, [f"{share:.0%}" for share in shares], padding=3)
        ax.set(
            xlabel=f"Average effect on {plain(self.target, 36)}",
            xlim=(0, 1.14 * effects[0] or 1),
            ylim=(len(shown) - 0.4, -0.6),
        )
        separate_thousands(ax.xaxis)
        self.ax_, self.figure_ = ax, ax.figure
        return self


@attrs.define(eq=False, slots=False, repr=False)
class ExplanationDisplay:
    """The steps from the typical row's prediction to one row's, the largest first.

    Parameters
    ----------
    explanation : Explanation
    row : int, default=0
    target : str, default="y"

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
    """

    explanation: Explanation
    row: int = 0
    target: str = "y"

    @classmethod
    def from_estimator(cls, model: Any, X: Any, *, row: int = 0, ax: Any = None) -> Self:
        """Explain the row of `X` at position `row`, for any fitted RECLA estimator."""
        return cls(model.explain(rows_at(X, [row])), 0, explained_name(model)).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or in a new figure. Past ten bars, the weakest columns share one."""
        ax = new_axes(ax)
        reasons, base = self.explanation.reasons(self.row, None), self.explanation.base
        names = [f"{plain(each.column, 22)} is {plain(each.value, 20)}" for each in reasons]
        steps = [each.contribution for each in reasons]
        if len(steps) > MOST_BARS:
            names[MOST_BARS - 1 :] = [counted(len(steps) - MOST_BARS + 1, "other column")]
            steps[MOST_BARS - 1 :] = [sum(steps[MOST_BARS - 1 :])]
        totals, places = base + np.cumsum([0, *steps]), np.arange(len(steps) + 2)
        colours = ["C0" if step > 0 else "C1" for step in steps]
        ax.barh(places[1:-1], steps, 0.7, totals[:-1], color=colours)
        ax.vlines(totals, places[:-1], places[1:], "0.5", linewidth=0.8, zorder=0)
        ax.plot(totals[[0, -1]], places[[0, -1]], "ko")
        first, last = (number(total, np.ptp(totals)) for total in totals[[0, -1]])
        texts = [first, *estimates(steps, signed=True), last]
        rights = np.maximum(np.r_[totals, totals[-1]], np.r_[base, totals])
        for text, spot in zip(texts, zip(rights, places, strict=True), strict=True):
            ax.annotate(text, spot, (6, 0), textcoords="offset points", va="center")
        room = np.ptp(totals) or abs(base) or 1
        ax.set_yticks(places, ["A typical row", *names, "This row"])
        ax.set(
            xlabel=f"Predicted {plain(self.target, 36)}",
            xlim=(totals.min() - 0.06 * room, totals.max() + 0.28 * room),
            ylim=(places[-1] + 0.6, -0.6),
        )
        separate_thousands(ax.xaxis)
        self.ax_, self.figure_ = ax, ax.figure
        return self
