"""The table of errors, in whichever markup a report uses."""

from collections.abc import Callable
from math import floor, log10
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

if TYPE_CHECKING:
    from recla_core.comparison.results import Comparison

MAX_COLUMNS = 5  # Of errors with their spreads, which is what a page holds.


class Markup(NamedTuple):
    """How a format escapes users' text, and its templates for bold and for a spread."""

    text: Callable[[object], str]
    bold: str
    spread: str
    number: Callable[[str], str] = str


def error_cells(comparison: "Comparison", markup: Markup) -> dict[str, list[str]]:
    """Return each table's cells, one for each method. The best is bold."""
    failed = set(comparison.failures.select("table", "method").rows())
    losses = comparison.errors.with_columns(loss=comparison.as_loss(pl.col("mean")))
    marked = losses.with_columns(is_best=pl.col("loss") == pl.col("loss").min().over("table"))
    cells: dict[str, list[str]] = {}
    for table, method, mean, std, _, is_best in marked.iter_rows():
        absent = "failed" if (table, method) in failed else "n/a"
        cell = absent if mean is None else _cell(mean, std, is_best, markup)
        cells.setdefault(table, []).append(cell)
    return cells


def lists_methods_downward(comparison: "Comparison") -> bool:
    """Say whether a table is narrower with a row for each method, where that is needed."""
    return len(comparison.methods) > max(MAX_COLUMNS, comparison.folds["table"].n_unique())


def caption(comparison: "Comparison", markup: Markup) -> str:
    """Say what the cells hold."""
    holds = markup.spread.format(f"Mean {markup.text(comparison.metric)}", "standard deviation")
    ideal = comparison.ideals.get(comparison.metric)
    best = "" if ideal is None else f" The nearest to {ideal:g} is best."
    return f"{holds} over the outer folds.{best}"


def _cell(mean: float, std: float | None, is_best: bool, markup: Markup) -> str:
    magnitude = floor(log10(abs(mean) or 1))
    style = f".{max(0, 3 - magnitude)}f" if -5 < magnitude < 9 else ".3e"
    text = markup.number(format(mean, style))
    text = markup.bold.format(text) if is_best else text
    return text if std is None else markup.spread.format(text, markup.number(format(std, style)))
