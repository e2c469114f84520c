"""`Comparison`: the errors of methods on tables, and what follows from them."""

from functools import cached_property
from itertools import combinations
from typing import Any

import attrs
import numpy as np
import polars as pl

from recla_core.arrays import Floats
from recla_core.comparison import statistics
from recla_core.comparison.latex import as_latex
from recla_core.comparison.markdown import as_markdown
from recla_core.comparison.methods import SweepPoint
from recla_core.comparison.statistics import ALPHA, Friedman, tables_needed
from recla_core.files import FilePath, atomic_write
from recla_core.plots.ranks import CriticalDifferenceDisplay
from recla_core.plots.sweep import SweepDisplay
from recla_core.tables import write_csv
from recla_core.text import counted, quoted

FOLD_COLUMNS = pl.Schema(
    {"table": str, "method": str, "fold": int}
    | {"error": float, "n_intervals": int, "seconds": float, "failure": str}
)
_PAIR_COLUMNS = pl.Schema(
    {"first": str, "second": str, "wins": int, "losses": int}
    | {"p_value": float, "p_holm": float, "differ": bool}
)


@attrs.frozen(eq=False, repr=False, slots=False)
class Comparison:
    """What `compare` returns. Printing it gives the whole report, as Markdown.

    Ranks and tests leave out a table on which every method failed, and then any method that
    has no score on one of the others. With several metrics, they are those of the first, and
    ``comparison["crps"]`` is the comparison by another.

    Attributes
    ----------
    folds : polars.DataFrame
        A row for each table, method and outer fold, with ``error``, ``n_intervals``,
        ``seconds`` and ``failure``. With several metrics, each has a column too.
    metric : str
        The one under ``error``.
    seed : int
        Of the outer folds.
    method_seeds : dict
        Each method's own ``random_state``, where that is a number.
    versions : dict
        Of Python, RECLA, and the plugins and libraries that the methods use.
    n_reused : int
        The rows of `folds` that came from the cache.
    targets : dict
        The name of each table's target, where it has one.
    ideals : dict
        The best value of each metric for which lower isn't better, such as coverage.
    sweep : dict
        The ``line`` and ``n_intervals`` of each method in a sweep over `intervals`.
    """

    folds: pl.DataFrame
    metric: str = "mae"
    seed: int = 0
    method_seeds: dict[str, int | None] = attrs.field(factory=dict)
    versions: dict[str, str] = attrs.field(factory=dict)
    n_reused: int = 0
    targets: dict[str, str] = attrs.field(factory=dict)
    ideals: dict[str, float] = attrs.field(factory=dict)
    sweep: dict[str, SweepPoint] = attrs.field(factory=dict)

    @property
    def metrics(self) -> list[str]:
        """The names of all the metrics."""
        return [name for name in self.folds.columns if name not in FOLD_COLUMNS] or [self.metric]

    @property
    def methods(self) -> list[str]:
        """The labels of all the methods."""
        return self.folds["method"].unique(maintain_order=True).to_list()

    def __getitem__(self, metric: str) -> "Comparison":
        """Return the comparison by one of the metrics alone."""
        if metric not in self.metrics:
            raise KeyError(f"No metric here is named {metric!r}. Use {', '.join(self.metrics)}.")
        folds = self.folds if metric == self.metric else self.folds.with_columns(error=metric)
        return attrs.evolve(self, folds=folds.select(*FOLD_COLUMNS), metric=metric)

    def as_loss(self, values: Any) -> Any:
        """Turn values of the metric into ones whose ratios count, and of which lower is better."""
        if self.metric in self.ideals:
            return abs(values - self.ideals[self.metric])
        # The target's unit adds a constant to a log-likelihood, where it multiplies an error.
        return np.e**values if self.metric == "nll" else values

    @cached_property
    def errors(self) -> pl.DataFrame:
        """The ``mean`` and ``std`` over the folds, by table and method. Null if a fold has none."""
        error, is_whole = pl.col("error"), pl.col("error").is_not_null().all()
        # Twelve digits, so that the order of a sum can't break a tie.
        return self.folds.group_by("table", "method", maintain_order=True).agg(
            mean=pl.when(is_whole).then(error.mean().round_sig_figs(12)),
            std=pl.when(is_whole).then(error.std()),
        )

    @property
    def failures(self) -> pl.DataFrame:
        """The ``table``, ``method``, ``fold`` and ``failure`` of each fit that failed."""
        return self.folds.select("table", "method", "fold", "failure").drop_nulls()

    @cached_property
    def ranks(self) -> dict[str, float]:
        """Each method's average rank over the tables, best first. The lowest error ranks 1."""
        _, methods, errors = self._ranked
        ranks = statistics.average_ranks(errors).tolist() if methods else []
        return dict(sorted(zip(methods, ranks, strict=True), key=lambda item: item[1]))

    @property
    def relative_errors(self) -> dict[str, float]:
        """Each error over its table's lowest, as a geometric mean. Empty unless all are over 0."""
        _, methods, errors = self._ranked
        if not methods or errors.min() <= 0 or self.metric in self.ideals:
            return {}
        ratios = np.exp(np.log(errors / errors.min(axis=1, keepdims=True)).mean(axis=0))
        return dict(zip(methods, ratios.tolist(), strict=True))

    @cached_property
    def friedman(self) -> Friedman | None:
        """The ``statistic`` and ``p_value``, or None with under three methods or six tables."""
        tables, methods, errors = self._ranked
        enough = len(methods) > 2 and len(tables) >= tables_needed(2)
        return statistics.friedman(errors) if enough else None

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Wilcoxon tests of all pairs, with no rows if there are under six tables.

        ``first`` ranks better than ``second``, and has ``wins`` and ``losses`` against it.
        ``differ`` says that ``p_holm``, and the Friedman test if there is one, are within 0.05.
        """
        tables, methods, errors = self._ranked
        if len(methods) < 2 or len(tables) < tables_needed(2):
            return pl.DataFrame(schema=_PAIR_COLUMNS)
        errors = errors[:, [methods.index(name) for name in self.ranks]]
        scores = [((a < b).sum(), (a > b).sum()) for a, b in combinations(errors.T, 2)]
        p_values = statistics.wilcoxon_pairs(errors)
        p_holm = statistics.holm(p_values)
        differ = (p_holm <= ALPHA) & (self.friedman is None or self.friedman.p_value <= ALPHA)
        names = zip(*combinations(self.ranks, 2), strict=True)
        columns = [*names, *np.transpose(scores), p_values, p_holm, differ]
        return pl.DataFrame(dict(zip(_PAIR_COLUMNS, columns, strict=True)), schema=_PAIR_COLUMNS)

    @property
    def different(self) -> list[tuple[str, str]]:
        """The pairs that were found to differ, each with the better method first."""
        return self.pairs.filter("differ").select("first", "second").rows()

    @property
    def has_enough_tables(self) -> bool:
        """Whether a method that won on every table could be found to differ from another."""
        tables, methods, _ = self._ranked
        return len(methods) > 1 and len(tables) >= tables_needed(len(methods))

    @property
    def notes(self) -> list[str]:
        """What the ranks and tests leave out, and whether there are too few tables for them."""
        tables, methods, _ = self._ranked
        notes = []
        for kind, kept in (("table", tables), ("method", methods)):
            if lost := [n for n in self.folds[kind].unique(maintain_order=True) if n not in kept]:
                cause = "Missing scores" if self.failures.is_empty() else "Failures"
                notes.append(f"{cause} leave the {kind} {quoted(lost)} out of ranks and tests.")
        if len(methods) < 2:
            notes.append("A test takes at least two methods.")
        elif not self.has_enough_tables:
            needed = tables_needed(len(methods))
            notes.append(
                f"Too few tables for a test of the pairs: on {counted(len(tables), 'table')}, no "
                f"two of {len(methods)} methods can differ at the {ALPHA} level. It takes {needed}."
            )
        return notes

    def to_csv(self, path: FilePath) -> None:
        """Write `folds`, with the metric, the seeds and the versions on each row."""
        seeds = [self.method_seeds.get(name) for name in self.folds["method"]]
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        table = self.folds.with_columns(
            metric=pl.lit(self.metric),
            seed=pl.lit(self.seed),
            method_seed=pl.Series(seeds, dtype=pl.Int64),
            versions=pl.lit(versions),
        )
        write_csv(table, path)

    def to_markdown(self, path: FilePath | None = None) -> str:
        """Return the report, and write it to `path` if one is given."""
        return _written(as_markdown(self), path)

    def to_latex(self, path: FilePath | None = None) -> str:
        """Return a LaTeX table for each metric, and write them to `path` if one is given."""
        return _written(as_latex(self), path)

    def plot(self, ax: Any = None) -> CriticalDifferenceDisplay | SweepDisplay:
        """Draw the sweep if there is one, or else the critical-difference diagram.

        It needs the extra ``plot``.
        """
        if not self.sweep:
            return CriticalDifferenceDisplay.from_comparison(self, ax=ax)
        heights, ylabel = self._heights()
        lines: dict[str, dict[int, float]] = {}
        for method, (line, count) in self.sweep.items():
            if method in heights:
                lines.setdefault(line, {})[count] = heights.pop(method)
        return SweepDisplay(lines, heights, ylabel).plot(ax)

    def _heights(self) -> tuple[dict[str, float], str]:
        """Sum each method up in one number that is fair to tables of any unit, and name it."""
        tables, methods, _ = self._ranked
        if len(tables) > 1 and self.relative_errors:
            name = "exp(nll)" if self.metric == "nll" else self.metric
            return self.relative_errors, f"{name} over each table's best (geometric mean)"
        ranked = self.errors.filter(pl.col("table").is_in(tables), pl.col("method").is_in(methods))
        means = ranked.group_by("method", maintain_order=True).agg(pl.mean("mean"))
        return dict(means.rows()), f"Mean {self.metric}"

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    @cached_property
    def _ranked(self) -> tuple[list[str], list[str], Floats]:
        """Return the tables and the methods that are ranked, and their errors."""
        tables, methods = (
            self.errors[kind].unique(maintain_order=True) for kind in ("table", "method")
        )
        means = {(table, method): mean for table, method, mean, _ in self.errors.iter_rows()}
        errors = np.array([[means.get((t, m)) for m in methods] for t in tables], dtype=float)
        rows = np.isfinite(errors).any(axis=1)
        columns = np.isfinite(errors[rows]).all(axis=0) & rows.any()
        losses = self.as_loss(errors[rows][:, columns])
        return list(tables.filter(rows)), list(methods.filter(columns)), losses


def _written(text: str, path: FilePath | None) -> str:
    if path is not None:
        with atomic_write(path) as file:
            file.write(text.encode())
    return text
