"""The error against the number of intervals."""

from collections.abc import Mapping
from typing import Any, Self

from recla_core.plots.drawing import new_axes, plain

_MARKERS = "osD^v"  # With ten colours each, they tell fifty lines apart.


class SweepDisplay:
    """A line for each method across numbers of intervals. `Comparison.plot` makes one.

    Parameters
    ----------
    lines : mapping of str to mapping of int to float
        Each method's error at each number of intervals.
    levels : mapping of str to float, optional
        The errors of methods outside the sweep, such as baselines.
    ylabel : str, default="Error"

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    """

    def __init__(
        self,
        lines: Mapping[str, Mapping[int, float]],
        levels: Mapping[str, float] | None = None,
        ylabel: str = "Error",
    ) -> None:
        if not lines:
            raise ValueError("No method of the sweep has a score, so there is nothing to draw.")
        self.lines, self.levels, self.ylabel = lines, levels or {}, ylabel

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure.

        Parameters
        ----------
        ax : matplotlib Axes, optional

        Returns
        -------
        self
        """
        self.ax_ = new_axes(ax)
        self.figure_ = self.ax_.figure
        drawn = []
        for number, errors in enumerate(self.lines.values()):
            style = {"color": f"C{number}", "marker": _MARKERS[number // 10 % len(_MARKERS)]}
            drawn += self.ax_.plot(list(errors), list(errors.values()), **style)
        for number, error in enumerate(self.levels.values(), len(self.lines)):
            drawn.append(self.ax_.axhline(error, color=f"C{number}", linestyle="--"))
        counts = sorted({count for errors in self.lines.values() for count in errors})
        self.ax_.set(xscale="log", xlabel="Intervals asked for", ylabel=plain(self.ylabel))
        self.ax_.minorticks_off()
        self.ax_.set_xticks(ticks := counts[:: 1 + len(counts) // 13], map(str, ticks))
        names = [plain(name, 40) for name in (*self.lines, *self.levels)]
        self.ax_.legend(drawn, names, fontsize="small")
        return self
