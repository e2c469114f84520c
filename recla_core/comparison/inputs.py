"""The tables and the metrics of a comparison, checked before any work."""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

import attrs
import narwhals as nw

from recla_core.arrays import Floats, Integers, Rows
from recla_core.comparison.results import FOLD_COLUMNS
from recla_core.data.dataset import check_dataset
from recla_core.data.schema import as_table
from recla_core.files import FilePath
from recla_core.fitting.folds import Split, make_folds, with_max_rows
from recla_core.fitting.metrics import Metric, resolve_metric
from recla_core.tables import read_table


@attrs.frozen(eq=False)
class Problem:
    """A table as it was given, with the outer folds and the metrics that all methods share."""

    X: Rows
    y: Floats
    groups: Integers | None
    splits: list[Split]
    metrics: list[Metric]
    target: str


def read_tables(
    paths: Iterable[FilePath], target: str | int = -1, metrics: Collection[Any] = (), **options: Any
) -> dict:
    """Read each file as ``(X, y)``, under its stem, or its path where stems clash."""
    files = [Path(path) for path in paths]
    stems, places = [path.stem for path in files], [path.resolve() for path in files]
    tables = {}
    for path in files:
        if places.count(path.resolve()) > 1:
            raise ValueError(f"{path} is given twice, and would count twice in the tests.")
        with _naming(path):
            frame = read_table(
                path, target, metric="mape" if "mape" in metrics else None, **options
            )
        column = target if isinstance(target, str) else frame.columns[target]
        name = path.stem if stems.count(path.stem) == 1 else str(path)
        tables[name] = frame.drop(column), frame[column]
    return tables


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Make the reader's errors and notes say which of the files they are about."""
    try:
        with warnings.catch_warnings(record=True, action="always") as notes:
            yield
    except ValueError as error:
        if str(path) in str(error):
            raise
        raise ValueError(f"{path}: {error}") from error
    for note in notes:
        warnings.warn(f"{path}: {note.message}", note.category, stacklevel=2)


def check_tables(tables: Any, folds: Any, metrics: list[Any], seed: int) -> dict[str, Problem]:
    """Check each table and make its outer folds."""
    if not isinstance(tables, Mapping):
        paths = [tables] if isinstance(tables, str | os.PathLike) else list(tables)
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise TypeError('tables must be a list of files, or such as {"name": (X, y)}.')
        tables = read_tables(paths, metrics=metrics)
    if not tables:
        raise ValueError("There are no tables to compare on.")
    if isinstance(folds, Integral) and int(folds) < 2:
        raise ValueError(f"folds must be at least 2, not {folds}.")
    folds = with_max_rows(folds, None)
    problems = {}
    for name, table in tables.items():
        if not isinstance(table, tuple | list) or len(table) not in (2, 3):
            raise TypeError(f"Table {name!r} must be (X, y) or (X, y, groups).")
        X, y, groups = (*table, None)[:3]
        try:
            X = nw.to_native(as_table(X), pass_through=True)
            data = check_dataset(X, y, groups=groups, raw=True)
            splits = make_folds(folds, data, seed)
            losses = [resolve_metric(metric, data.y) for metric in metrics]
        except ValueError as error:
            raise ValueError(f"Table {name!r}: {error}") from error
        target = str(getattr(y, "name", None) or "")
        problems[str(name)] = Problem(X, data.y, data.groups, splits, losses, target)
    names = [loss.name for loss in losses]
    clashes = [name for name in names if names.count(name) > 1 or name in FOLD_COLUMNS]
    if clashes and len(names) > 1:
        raise ValueError(
            f"Each metric gets a column, but the name {clashes[0]!r} is taken. Rename the function."
        )
    return problems


def list_metrics(metric: Any) -> list[Any]:
    """Return one metric or several as a list, each of them once."""
    metrics = list(dict.fromkeys(metric)) if isinstance(metric, list | tuple) else [metric]
    if not metrics:
        raise ValueError("The list given as metric is empty. Name at least one.")
    return metrics
