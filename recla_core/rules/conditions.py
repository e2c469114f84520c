"""Put bounds on a learner's features into the words of the user's table."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats
from recla_core.data.columns import SECONDS_PER_DAY, Column
from recla_core.data.encoding import Feature
from recla_core.rules.card import Bound
from recla_core.text import printable

_NAMES = {
    "month": dict(enumerate(calendar.month_abbr[1:], start=1)),
    "weekday": dict(enumerate(calendar.day_abbr)),
}
_PLAIN_CATEGORY = re.compile(r"(?!.*\b(and|or|not|none of|missing)\b)\w([\w ./+-]*[\w+])?")
GAP = np.array([np.nan])
_DATE_WORDS = {">": "is after", "<=": "is up to"}


@attrs.frozen
class Condition:
    """One thing that a rule or a line asks of a row. ``str`` gives it in words.

    Attributes
    ----------
    column : str
    operator : {"<=", ">", "between", "in", "not in"}
    value : float, str or tuple
        A number, or a date as ISO text. For "between", the pair in ``low < x <= high``. For "in"
        and "not in", categories or the names of months or weekdays, with None for an empty cell.
    part : {"value", "month", "weekday", "hour"}
        What of the column is tested.
    or_missing : bool
        True if an empty cell meets the condition too.
    """

    column: str
    operator: str
    value: Any
    part: str = "value"
    or_missing: bool = False

    def __str__(self) -> str:
        name = subject(self.column, self.part)
        if self.operator in ("in", "not in"):
            *firsts, last = map(_category, self.value)
            if self.part in _NAMES and len(firsts) > 1:
                words = f"{name} is {firsts[0]} to {last}"
            elif self.operator == "in":
                words = f"{name} is {', '.join(firsts)}{' or ' * bool(firsts)}{last}"
            else:
                words = f"{name} is {'none of' if firsts else 'not'} {', '.join([*firsts, last])}"
        elif self.operator == "between":
            low, high = self.value
            words = f"{spell(low)} < {name} <= {spell(high)}"
            words = f"{name} is after {low}, up to {high}" if isinstance(low, str) else words
        else:
            operator = _DATE_WORDS[self.operator] if isinstance(self.value, str) else self.operator
            words = f"{name} {operator} {spell(self.value)}"
        return f"({words} or {printable(self.column)} is missing)" if self.or_missing else words


@attrs.frozen
class Wording:
    """The user's columns, and the features that a learner got from them."""

    columns: Sequence[Column]
    features: Sequence[Feature]

    def conditions(
        self, bounds: Iterable[Bound], brief: bool = False, gaps: Mapping[int, bool] | None = None
    ) -> tuple[Condition, ...]:
        """Return what the bounds ask of each column. If `brief`, only of known categories.

        `gaps` says whether an empty cell passes, for each column whose gaps the learner saw.
        """
        by_column = defaultdict(list)
        for bound in bounds:
            by_column[self.features[bound.features[0]].column].append(bound)
        found: list[Condition] = []
        for index, own in by_column.items():
            if self.columns[index].kind == "category":
                found.append(self._categories(index, own, brief))
            else:
                found += self._ranges(index, own, None if gaps is None else gaps[index])
        return tuple(found)

    def value(self, feature: Feature, number: float) -> float | str:
        """Return a number of a feature as the user knows it: a date as ISO text."""
        if self.columns[feature.column].kind != "date" or feature.kind != "value":
            return number + 0.0
        moment = np.datetime64(round(number * SECONDS_PER_DAY * 1000), "ms")
        if not self._has(feature.column, "hour"):
            return str(moment.astype("M8[D]"))
        return str(moment).replace("T", " ").removesuffix(".000").removesuffix(":00")

    def gap_note(self, used: Iterable[int]) -> list[str]:
        """Return a sentence on what fills the gaps of some features, if any has a filler."""
        columns = {self.features[index].column for index in used}
        fillers = [
            f"{printable(self.columns[each.column].name)} {spell(self.value(each, each.constant))}"
            for each in self.features
            if each.column in columns and each.kind == "value" and not np.isnan(each.constant)
        ]
        return [f"An empty cell counts as: {', '.join(fillers)}."] if fillers else []

    def _has(self, column: int, kind: str) -> bool:
        return any(each.column == column and each.kind == kind for each in self.features)

    def _passes(self, bounds: list[Bound], cells: Floats) -> Any:
        passing = np.ones(len(cells), dtype=bool)
        for bound in bounds:
            total = sum(self.features[index].compute(cells) for index in bound.features)
            passing &= (bound.low < total) & (total <= bound.high)
        return passing

    def _categories(self, index: int, bounds: list[Bound], brief: bool) -> Condition:
        column = self.columns[index]
        passing = self._passes(bounds, np.r_[np.arange(len(column.categories)), np.nan, -1])
        # Name the side that an unknown category is not on, so that the rule holds for it too.
        negated = passing[-1]
        if brief and not self._has(index, "missing") and passing[:-2].sum() == 1:
            negated = passing[-2] = False  # On a page for people, "is yes" beats "is not no".
        names = [*column.categories, None]
        listed = tuple(name for name, on in zip(names, passing, strict=False) if on != negated)
        if not listed:
            return Condition(column.name, "in" if negated else "not in", tuple(names))
        return Condition(column.name, "not in" if negated else "in", listed)

    def _ranges(self, index: int, bounds: list[Bound], gap_passes: bool | None) -> list[Condition]:
        name = self.columns[index].name
        limits: dict[Feature, tuple[float, float]] = {}
        for bound in bounds:
            feature = self.features[bound.features[0]]
            low, high = limits.get(feature, (-np.inf, np.inf))
            limits[feature] = max(low, bound.low), min(high, bound.high)
        if any(
            (each.kind == "missing" and low >= 0) or low == np.inf
            for each, (low, _) in limits.items()
        ):
            return [Condition(name, "in", (None,))]
        if gap_passes is None:
            gap_passes = self._has(index, "missing") and self._passes(bounds, GAP)[0]
        found = [
            Condition(name, *self._range(each, *ends), each.kind, bool(gap_passes))
            for each, ends in limits.items()
            if each.kind != "missing" and np.isfinite(ends).any()
        ]
        # Unless told otherwise, a reader goes by what an empty cell counts as.
        on_value = [each for each in bounds if self.features[each.features[0]].kind != "missing"]
        if not found or (on_value != bounds and self._passes(on_value, GAP)[0] and not gap_passes):
            found.append(Condition(name, "not in", (None,)))
        return found

    def _range(self, feature: Feature, low: float, high: float) -> tuple[str, Any]:
        if names := _NAMES.get(feature.kind):
            return "in", tuple(name for value, name in names.items() if low < value <= high)
        if low == -np.inf:
            return "<=", self.value(feature, high)
        if high == np.inf:
            return ">", self.value(feature, low)
        return "between", (self.value(feature, low), self.value(feature, high))


def subject(column: str, part: str) -> str:
    """Name a column, or a part of its dates."""
    return printable(column if part == "value" else f"{part} of {column}")


def spell(value: float | str) -> str:
    """Write a number in full, without the noise in a float's last digits."""
    return value if isinstance(value, str) else f"{value:.15g}"


def _category(name: str | None) -> str:
    if name is None:
        return "missing"
    return name if _PLAIN_CATEGORY.fullmatch(name) else printable(repr(name))
