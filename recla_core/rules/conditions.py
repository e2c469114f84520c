"""Put bounds on a learner's features into the words of the user's table."""

import calendar
from collections import defaultdict
from math import floor

import numpy as np

from recla_core.data.columns import SECONDS_PER_DAY, Column
from recla_core.data.encoding import Feature
from recla_core.data.schema import Schema
from recla_core.rules.tree_nodes import Bounds

_NAMES = {
    "month": dict(enumerate(calendar.month_abbr[1:], start=1)),
    "weekday": dict(enumerate(calendar.day_abbr)),
}


def conditions(
    bounds: Bounds, schema: Schema, features: tuple[Feature, ...], brief: bool
) -> list[str]:
    """Return one text for each thing that a path asks of a row. `brief` shortens long lists."""
    by_column = defaultdict(list)
    for index, (low, high) in bounds.items():
        by_column[features[index].column].append((features[index], low, high))
    with_gaps = {feature.column for feature in features if feature.kind == "missing"}
    texts = []
    for index, tests in by_column.items():
        column = schema.columns[index]

        def passes(value: float, tests: list[tuple[Feature, float, float]] = tests) -> bool:
            return all(low < f.compute(np.array([value]))[0] <= high for f, low, high in tests)

        if any(feature.kind == "missing" and low > 0 for feature, low, _ in tests):
            texts.append(f"{column.name} is missing")
        elif column.kind == "category":
            texts.append(_categories(column, tests, index in with_gaps, brief))
        else:
            parts = [_range(column, *test) for test in tests if test[0].kind != "missing"]
            if index in with_gaps and passes(np.nan):
                parts = [f"({' and '.join(parts)} or {column.name} is missing)"]
            texts += parts or [f"{column.name} is not missing"]
    return texts


def _categories(
    column: Column, tests: list[tuple[Feature, float, float]], has_gaps: bool, brief: bool
) -> str:
    codes = np.r_[np.arange(len(column.categories)), np.nan, -1]
    passing = np.ones(len(codes), dtype=bool)
    for feature, low, high in tests:
        passing &= (low < feature.compute(codes)) & (feature.compute(codes) <= high)
    # Name the side that an unknown category is not on, so that the rule holds for it too.
    negated = passing[-1]
    if brief and not has_gaps and passing[:-2].sum() == 1:
        negated = False  # On a page for people, "is yes" beats "is not no".
        passing[-2] = False
    listed = passing[:-1] != negated
    listed[-1] &= has_gaps or not listed[:-1].any()
    names = [name for name, on in zip([*column.categories, "missing"], listed, strict=True) if on]
    if brief and len(names) > 6:
        names[5:] = [f"{len(names) - 5} more"]
    what = names[0] if len(names) == 1 else f"in {{{', '.join(names)}}}"
    return f"{column.name} is {'not ' * int(negated)}{what}"


def _range(column: Column, feature: Feature, low: float, high: float) -> str:
    name = column.name if feature.kind == "value" else f"{feature.kind} of {column.name}"
    if feature.kind in _NAMES:
        inside = [text for value, text in _NAMES[feature.kind].items() if low < value <= high]
        return f"{name} is {inside[0]}" + f" to {inside[-1]}" * (len(inside) > 1)
    show = _moment if column.kind == "date" and feature.kind == "value" else "{:.15g}".format
    if low == -np.inf:
        return f"{name} <= {show(high)}"
    return f"{name} > {show(low)}" if high == np.inf else f"{show(low)} < {name} <= {show(high)}"


def _moment(days: float) -> str:
    text = str(np.datetime64(floor(days * SECONDS_PER_DAY + 0.5), "s"))
    return text.removesuffix("T00:00:00").replace("T", " ").removesuffix(":00")
