"""The critical-difference diagram."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any, Protocol, Self

from recla_core.plots.drawing import new_axes, plain

# In lines of text.
_BAR_SPACING = 0.45


class Ranked(Protocol):
    """What the diagram reads of a `Comparison`."""

    @property
    def ranks(self) -> Mapping[str, float]:
        """Each method's average rank."""

    @property
    def different(self) -> Iterable[tuple[str, str]]:
        """The pairs that were found to differ."""

    @property
    def has_enough_tables(self) -> bool:
        """Whether any pair could have been."""


class CriticalDifferenceDisplay:
    """Methods on an axis of average rank, with bars that join those not found to differ.

    Parameters
    ----------
    ranks : mapping of str to float
        Each method's average rank.
    different : iterable of (str, str)
        The pairs that were found to differ.
    title : str, optional

    Attributes
    ----------
    groups : list of list of str
        The methods under each bar: neighbours in rank, of which no two differ.
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    """

    def __init__(
        self,
        ranks: Mapping[str, float],
        different: Iterable[tuple[str, str]] = (),
        title: str = "",
    ) -> None:
        if not ranks:
            raise ValueError("No method has a rank, so there is nothing to draw.")
        self.ranks = dict(sorted(ranks.items(), key=lambda item: item[1]))
        self.groups = _groups(list(self.ranks), set(map(frozenset, different)))
        self.title = title

    @classmethod
    def from_comparison(cls, comparison: Ranked, *, ax: Any = None) -> Self:
        """Draw a comparison's ranks and its Holm-corrected Wilcoxon tests.

        Parameters
        ----------
        comparison : Comparison
        ax : matplotlib Axes, optional

        Returns
        -------
        CriticalDifferenceDisplay
        """
        title = "A bar joins methods not found to differ (Wilcoxon-Holm, 0.05)"
        if not comparison.has_enough_tables:
            title = "Too few tables for a test of the pairs"
        ranks = comparison.ranks
        return cls(ranks, comparison.different, title if len(ranks) > 1 else "").plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw on `ax`, or on a new figure that is tall enough for the names.

        Parameters
        ----------
        ax : matplotlib Axes, optional

        Returns
        -------
        self
        """
        self.ax_ = new_axes(ax)
        self.figure_ = self.ax_.figure
        worst, n_left = max(len(self.ranks), 2), (len(self.ranks) + 1) // 2
        top = _BAR_SPACING * len(self.groups) + 1
        if ax is None:
            self.figure_.set_size_inches(8, 1 + 0.26 * (top + n_left))
        for number, group in enumerate(self.groups, 1):
            ends, depth = [self.ranks[group[0]], self.ranks[group[-1]]], _BAR_SPACING * number
            self.ax_.plot(ends, [depth] * 2, "s-", color="C0", lw=4, ms=3, clip_on=False, zorder=3)
        for place, name in enumerate(self.ranks):
            is_left = place < n_left
            depth = top + (place if is_left else len(self.ranks) - 1 - place)
            self._label(name, depth, 0.97 - 0.03 * worst if is_left else 1.03 * worst, is_left)
        self.ax_.set(xlim=(1, worst), ylim=(top + n_left - 0.5, 0), yticks=[])
        self.ax_.set_xticks(range(1, worst + 1, 1 + worst // 21))
        self.ax_.xaxis.tick_top()
        self.ax_.xaxis.set_label_position("top")
        self.ax_.set_xlabel("Average rank (1 is best)")
        self.ax_.spines[["left", "right", "bottom"]].set_visible(False)
        self.ax_.set_title(plain(self.title, 100), fontsize="small", y=0, pad=-14)
        return self

    def _label(self, name: str, depth: float, edge: float, is_left: bool) -> None:
        rank = self.ranks[name]
        self.ax_.plot([rank, rank, edge], [0, depth, depth], color="0.3", lw=0.9, clip_on=False)
        text = f"{plain(name, 32)} ({rank:.2f})"
        self.ax_.text(edge, depth, f" {text} ", ha="right" if is_left else "left", va="center")


def _groups(names: list[str], different: set[frozenset[str]]) -> list[list[str]]:
    """Return the longest runs of two or more neighbours that hold no pair that differs."""
    groups, reached = [], 0
    for start in range(len(names)):
        stop = start + 1
        while stop < len(names) and different.isdisjoint(
            map(frozenset, combinations(names[start : stop + 1], 2))
        ):
            stop += 1
        if stop > max(reached, start + 1):
            groups.append(names[start:stop])
        reached = stop
    return groups
