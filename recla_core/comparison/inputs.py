"""The tables and the methods of a comparison, checked before any work."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

import attrs
import narwhals as nw
from sklearn.base import clone, is_classifier

from recla_core.arrays import Floats, Integers, Rows
from recla_core.data.dataset import check_dataset
from recla_core.data.schema import as_table
from recla_core.files import FilePath
from recla_core.fitting.folds import Split, make_folds, with_max_rows
from recla_core.fitting.metrics import Metric, resolve_metric
from recla_core.hooks.components import AUTO, resolve_all, seeded
from recla_core.regressor import ReclaRegressor
from recla_core.tables import read_table


@attrs.frozen(eq=False)
class Problem:
    """A table as it was given, with the outer folds and the metric that all methods share."""

    X: Rows
    y: Floats
    groups: Integers | None
    splits: list[Split]
    metric: Metric
    target: str


def read_tables(paths: Iterable[FilePath], target: str | int = -1, **options: Any) -> dict:
    """Read each file as ``(X, y)``, under its stem, or its path where stems clash."""
    files = [Path(path) for path in paths]
    stems, places = [path.stem for path in files], [path.resolve() for path in files]
    tables = {}
    for path in files:
        if places.count(path.resolve()) > 1:
            raise ValueError(f"{path} is given twice, and would count twice in the tests.")
        with _naming(path):
            frame = read_table(path, target, **options)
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


def check_tables(tables: Any, folds: Any, metric: Any, seed: int) -> dict[str, Problem]:
    """Check each table and make its outer folds."""
    if not isinstance(tables, Mapping):
        paths = [tables] if isinstance(tables, str | os.PathLike) else list(tables)
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise TypeError('tables must be a list of files, or such as {"name": (X, y)}.')
        tables = read_tables(paths, metric=metric)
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
            splits, loss = make_folds(folds, data, seed), resolve_metric(metric, data.y)
        except ValueError as error:
            raise ValueError(f"Table {name!r}: {error}") from error
        target = str(getattr(y, "name", None) or "")
        problems[str(name)] = Problem(X, data.y, data.groups, splits, loss, target)
    return problems


def check_methods(methods: Any, choices: dict[str, Any], metric: Any, seed: int) -> dict[str, Any]:
    """Return a regressor for each combination of `choices`, and then each of `methods`."""
    if not isinstance(methods, Mapping | None):
        raise TypeError('methods must map names to regressors, such as {"ridge": Ridge()}.')
    given = {kind: each for kind, each in choices.items() if each is not None}
    if not given and not methods:
        given = {"splitter": AUTO["splitter"]}
    checked = _combinations(given, metric, seed) if given else {}
    for name, method in (methods or {}).items():
        if isinstance(method, type) or not hasattr(method, "predict"):
            raise TypeError(f"Method {name!r} must be a regressor, not {method!r}.")
        if hasattr(method, "__sklearn_tags__") and is_classifier(method):
            raise TypeError(f"Method {name!r} is a classifier. Pass it in learners instead.")
        if str(name) in checked:
            raise ValueError(f"Two methods are named {name!r}. Rename the one in methods.")
        if isinstance(method, ReclaRegressor):  # A misspelt name is a mistake, not a result.
            for kind in method.component_kinds:
                resolve_all(kind, getattr(method, kind))
        checked[str(name)] = seeded(clone(method, safe=False), seed)
    return checked


def _combinations(given: dict[str, Any], metric: Any, seed: int) -> dict[str, Any]:
    """Name each method by the components that set it apart."""
    options = {kind: _labelled(kind, choices) for kind, choices in given.items()}
    varying = [kind for kind in options if len(options[kind]) > 1] or list(options)
    methods = {}
    for labels in product(*options.values()):
        chosen = dict(zip(options, labels, strict=True))
        components = {kind: options[kind][label] for kind, label in chosen.items()}
        name = " + ".join(chosen[kind] for kind in varying)
        methods[name] = ReclaRegressor(metric=metric, random_state=seed, **components)
    return methods


def _labelled(kind: str, choices: Any) -> dict[str, Any]:
    """Key each choice by a label. "auto" stays one choice, which a fit makes for itself."""
    listed = choices if isinstance(choices, list | tuple) else [choices]
    if kind not in AUTO or "auto" not in listed:
        return dict(zip(resolve_all(kind, listed), listed, strict=True))
    others = [each for each in listed if each != "auto"]
    return (_labelled(kind, others) if others else {}) | {"auto": "auto"}
