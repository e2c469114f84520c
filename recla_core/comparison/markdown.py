"""A comparison as Markdown, padded so that it reads well in a terminal too."""

import re
from collections.abc import Iterator, Sequence
from math import floor, log10
from typing import TYPE_CHECKING

import polars as pl

from recla_core.comparison.statistics import ALPHA
from recla_core.text import counted, printable

if TYPE_CHECKING:
    from recla_core.comparison.results import Comparison

MAX_PAIRS_LISTED = 10
# An underscore inside a word is no markup, so names such as auto_mpg stay as they are.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(comparison: "Comparison") -> str:
    """Return the errors, ranks, tests, failures and provenance."""
    sections = (_errors, _ranks, _tests, _failures, _provenance)
    return "\n\n".join(block for section in sections for block in section(comparison)) + "\n"


def _errors(comparison: "Comparison") -> Iterator[str]:
    yield "## Errors"
    yield f"Mean {_text(comparison.metric)} ± standard deviation over the outer folds."
    rows, n_names = [], 2 if comparison.targets else 1
    for (table,), part in comparison.errors.group_by("table", maintain_order=True):
        lowest = part["mean"].min()
        cells = [_error(mean, std, lowest) for mean, std in part.select("mean", "std").rows()]
        names = [table, comparison.targets.get(table, "")][:n_names]
        rows.append([*map(_text, names), *cells])
    yield _table([*["Table", "Target"][:n_names], *map(_text, part["method"])], rows, n_names)


def _error(mean: float | None, std: float | None, lowest: object) -> str:
    if mean is None:
        return "failed"
    magnitude = floor(log10(abs(mean) or 1))
    style = f".{max(0, 3 - magnitude)}f" if -5 < magnitude < 9 else ".3e"
    text = f"**{mean:{style}}**" if mean == lowest else f"{mean:{style}}"
    return text if std is None else f"{text} ± {std:{style}}"


def _ranks(comparison: "Comparison") -> Iterator[str]:
    if not comparison.ranks:
        return
    relative, rows = comparison.relative_errors, []
    for name, rank in comparison.ranks.items():
        fits = comparison.folds.filter(pl.col("method") == name)
        intervals, seconds = fits["n_intervals"].median(), fits["seconds"].sum()
        rows.append(
            [
                _text(name),
                f"{rank:.2f}",
                f"{relative[name]:.3f}" if relative else "",
                "" if intervals is None else format(intervals, "g"),
                f"{seconds:.1f}",
            ]
        )
    yield "## Ranks"
    yield _table(["Method", "Average rank", "Error over best", "Intervals", "Seconds"], rows)


def _tests(comparison: "Comparison") -> Iterator[str]:
    yield "## Tests"
    yield from map(_text, comparison.notes)
    if friedman := comparison.friedman:
        yield f"Friedman test: chi-square = {friedman.statistic:.2f}, p = {friedman.p_value:.2g}."
    pairs = comparison.pairs
    if pairs.is_empty():
        return
    yield (
        f"Wilcoxon tests with Holm's correction: {pairs['differ'].sum()} of "
        f"{counted(len(pairs), 'pair')} found to differ at the {ALPHA} level."
    )
    listed = pairs if len(pairs) <= MAX_PAIRS_LISTED else pairs.filter("differ")
    rows = [
        [_text(a), _text(b), str(wins), str(losses), f"{p:.2g}", f"{holm:.2g}", ("no", "yes")[yes]]
        for a, b, wins, losses, p, holm, yes in listed.iter_rows()
    ]
    if rows:
        yield _table(["Method", "Against", "Wins", "Losses", "p", "Holm's p", "Differ"], rows, 2)


def _failures(comparison: "Comparison") -> Iterator[str]:
    failures = comparison.failures.group_by("method", "table", maintain_order=True)
    lines = [
        f"- Method {_text(method)} on {_text(table)}, in {counted(count, 'fold')}: {_text(first)}"
        for method, table, count, first in failures.agg(pl.len(), pl.first("failure")).rows()
    ]
    if lines:
        yield "## Failures"
        yield "\n".join(lines)


def _provenance(comparison: "Comparison") -> Iterator[str]:
    others = "".join(
        f"; {seed} for {name}"
        for name, seed in comparison.method_seeds.items()
        if seed not in (None, comparison.seed)
    )
    versions = ", ".join(f"{name} {version}" for name, version in comparison.versions.items())
    yield _text(f"Seed: {comparison.seed}{others}. Versions: {versions}.")


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], n_left: int = 1) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * (width - 1) + ("-" if n < n_left else ":") for n, width in enumerate(widths)]
    styles = [f"{'<' if n < n_left else '>'}{width}" for n, width in enumerate(widths)]
    return "\n".join(f"| {' | '.join(map(format, row, styles))} |" for row in (header, rule, *rows))


def _text(value: object) -> str:
    """Keep users' text from acting as Markdown or HTML."""
    escaped = _MARKUP.sub(r"\\\g<0>", printable(value))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")
