"""The methods of a comparison, each under a label that says what sets it apart."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import product
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from recla_core.hooks.components import label, resolve, resolve_all, seeded
from recla_core.hooks.contracts import Configurable, Regressor, implements
from recla_core.hooks.registry import find
from recla_core.regressor import ReclaRegressor
from recla_core.search.splitting import check_count
from recla_core.text import counted

BASELINES = {
    "median": DummyRegressor(strategy="median"),
    "least_squares": LinearRegression(),
    "regression_tree": DecisionTreeRegressor(min_samples_leaf=5),
    "random_forest": RandomForestRegressor(),
}


class SweepPoint(NamedTuple):
    """A method's place in a sweep: the label of its other choices, and its number of intervals."""

    line: str
    n_intervals: int


def baseline(name: str) -> Regressor:
    """Return one of scikit-learn's plain regressors, or an installed one."""
    try:
        return clone(BASELINES[name]) if name in BASELINES else resolve("regressor", name)
    except LookupError as error:
        raise LookupError(f"{error}\nOther baselines: {', '.join(BASELINES)}.") from None


def combine(
    choices: Mapping[str, Any], intervals: Any, **settings: Any
) -> tuple[dict[str, ReclaRegressor], dict[str, SweepPoint]]:
    """Return a regressor for each combination of choices and counts, and the sweep, if any."""
    if not choices:
        return {}, {}
    options = {kind: _labelled(kind, each) for kind, each in choices.items()}
    varying = [kind for kind in options if len(options[kind]) > 1] or list(options)
    counts: list[Any] = [None]
    if intervals is not None:
        counts = sorted({*map(check_count, np.ravel(intervals).tolist())}) or counts
    methods, sweep = {}, {}
    for labels in product(*options.values()):
        chosen = dict(zip(options, labels, strict=True))
        components = {kind: options[kind][name] for kind, name in chosen.items()}
        line = " + ".join(chosen[kind] for kind in varying)
        for count in counts:
            name = line if len(counts) < 2 else f"{line} + {counted(count, 'interval')}"
            methods[name] = ReclaRegressor(n_intervals=count, **components, **settings)
            if len(counts) > 1:
                sweep[name] = SweepPoint(line, count)
    return methods, sweep


def check_methods(methods: Any, seed: int) -> dict[str, Any]:
    """Return a seeded copy of each regressor that was given as it is, or by name."""
    if isinstance(methods, list | tuple) and all(isinstance(each, str) for each in methods):
        methods = {name: name for name in methods}
    if not isinstance(methods, Mapping | None):
        raise TypeError(
            'methods must map names to regressors, as in {"ridge": Ridge()}, or be a list of names.'
        )
    checked = {}
    for name, choice in (methods or {}).items():
        method = baseline(choice) if isinstance(choice, str) else choice
        if isinstance(method, type) or not implements(method, Regressor):
            raise TypeError(f"Method {name!r} must be a regressor, not {method!r}.")
        if hasattr(method, "__sklearn_tags__") and is_classifier(method):
            raise TypeError(f"Method {name!r} is a classifier. Pass it in learners instead.")
        if isinstance(method, ReclaRegressor):  # A misspelt name is a mistake, not a result.
            for parameter, kind in method.component_kinds.items():
                resolve_all(kind, getattr(method, parameter))
        checked[str(name)] = seeded(clone(method, safe=False), seed)
    return checked


def _labelled(kind: str, choices: Any) -> dict[str, Any]:
    """Key each choice by a label. "auto" stays one choice, which a fit makes for itself."""
    if isinstance(choices, Mapping):
        resolve_all(kind, list(choices.values()))
        return {str(name): choice for name, choice in choices.items()}
    resolve_all(kind, choices)
    labelled: dict[str, Any] = {}
    for choice in choices if isinstance(choices, list | tuple) else [choices]:
        name = _describe(kind, choice)
        labelled[f"{name} #{len(labelled) + 1}" if name in labelled else name] = choice
    return labelled


def _describe(kind: str, choice: Any) -> str:
    """Spell a component as the command line does, such as ``knn,n_neighbors=9``."""
    if isinstance(choice, str | int):
        return str(choice)
    if isinstance(choice, partial):
        name, options = label(kind, choice.func), choice.keywords
    else:
        name, usual = label(kind, choice), None
        with suppress(LookupError):
            usual = find(kind, name).prototype
        options = dict(_changed_options(choice, usual))
    return ",".join(
        [name, *(f"{key}={value}".replace(", ", ",") for key, value in options.items())]
    )


def _changed_options(component: Any, usual: Any) -> Iterator[tuple[str, Any]]:
    """Yield the options that differ from those of the `usual` one, or else from the defaults."""
    if inspect.isroutine(component):
        return
    for name, parameter in inspect.signature(type(component)).parameters.items():
        value = getattr(component, name, parameter.default)
        default = (
            getattr(usual, name, None) if type(usual) is type(component) else parameter.default
        )
        if implements(value, Configurable):
            if type(value) is not type(default):
                yield name, type(value).__name__
            yield from ((f"{name}__{key}", each) for key, each in _changed_options(value, default))
        elif _is_plain(value) and repr(value) != repr(default):
            yield name, value


def _is_plain(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | Number)
