"""A comparison as Markdown, padded so that it reads well in a terminal too."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import polars as pl

from recla_core.comparison.cells import Markup, caption, error_cells, lists_methods_downward
from recla_core.comparison.statistics import ALPHA
from recla_core.text import counted, printable

if TYPE_CHECKING:
    from recla_core.comparison.results import Comparison

MAX_PAIRS_LISTED = 10
# An underscore inside a word is no markup, so names such as auto_mpg stay as they are.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(comparison: "Comparison") -> str:
    """Return the errors, ranks, tests, failures and provenance."""
    blocks = []
    for metric in comparison.metrics:
        if len(comparison.metrics) > 1:
            blocks.append(f"# {_text(metric)}")
        alone = comparison[metric]
        blocks += [*_errors(alone), *_ranks(alone), *_tests(alone)]
    return "\n\n".join([*blocks, *_failures(comparison), *_provenance(comparison)]) + "\n"


def _errors(comparison: "Comparison") -> Iterator[str]:
    markup = Markup(_text, bold="**{}**", spread="{} ± {}")
    yield "## Errors"
    yield caption(comparison, markup)
    n_names = 2 if comparison.targets else 1
    grid = [[*["Table", "Target"][:n_names], *map(_text, comparison.methods)]]
    for table, cells in error_cells(comparison, markup).items():
        grid.append([*map(_text, [table, comparison.targets.get(table, "")][:n_names]), *cells])
    if lists_methods_downward(comparison):
        grid, n_names = [*map(list, zip(*grid, strict=True))], 1
    yield _table(grid[0], grid[1:], n_names)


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
