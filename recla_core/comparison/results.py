"""`Comparison`: the errors of methods on tables, and what follows from them."""

from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
import polars as pl

from recla_core.arrays import Floats
from recla_core.comparison import statistics
from recla_core.comparison.markdown import as_markdown
from recla_core.comparison.statistics import ALPHA, Friedman, tables_needed
from recla_core.files import FilePath, atomic_write
from recla_core.tables import write_csv
from recla_core.text import counted, quoted

if TYPE_CHECKING:
    from recla_core.plots.ranks import CriticalDifferenceDisplay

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
    failed on one of the others.

    Attributes
    ----------
    folds : polars.DataFrame
        A row for each table, method and outer fold, with ``error``, ``n_intervals``,
        ``seconds`` and ``failure``.
    metric : str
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
    """

    folds: pl.DataFrame
    metric: str = "mae"
    seed: int = 0
    method_seeds: dict[str, int | None] = attrs.field(factory=dict)
    versions: dict[str, str] = attrs.field(factory=dict)
    n_reused: int = 0
    targets: dict[str, str] = attrs.field(factory=dict)

    @cached_property
    def errors(self) -> pl.DataFrame:
        """The ``mean`` and ``std`` over the folds, by table and method. Null if a fold failed."""
        error, is_whole = pl.col("error"), pl.col("failure").is_null().all()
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
        if not methods or errors.min() <= 0:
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
                notes.append(f"Failures leave the {kind} {quoted(lost)} out of ranks and tests.")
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
        text = as_markdown(self)
        if path is not None:
            with atomic_write(path) as file:
                file.write(text.encode())
        return text

    def plot(self, ax: Any = None) -> "CriticalDifferenceDisplay":
        """Draw the critical-difference diagram. It needs the extra ``plot``."""
        from recla_core.plots.ranks import CriticalDifferenceDisplay

        return CriticalDifferenceDisplay.from_comparison(self, ax=ax)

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
        return list(tables.filter(rows)), list(methods.filter(columns)), errors[rows][:, columns]
