"""Call a splitter by its contract."""

import inspect
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats, Rows, check_numbers, check_weights, take
from recla_core.distributions.intervals import MAX_INTERVALS, Interval, Intervals, occupied
from recla_core.hooks.components import accepted, label, resolve
from recla_core.hooks.contracts import AnyOrderSplitter, implements
from recla_core.hooks.errors import blaming

OPTIONAL_KEYWORDS = {"sample_weight", "X"}


class SortedRows:
    """Training rows in the order of the target, read-only, as splitters get them."""

    def __init__(self, y: Floats, weights: Floats | None, X: Rows = None) -> None:
        order = None if weights is None and X is None else np.argsort(y, kind="stable")
        self.y: Floats = _locked(np.sort(y) if order is None else y[order])
        self.extras = {"sample_weight": _locked(take(weights, order)), "X": _locked(take(X, order))}


class NamedSplitter:
    """A splitter with its name, called with the arguments that it asks for."""

    def __init__(self, name: str, function: Callable[..., ArrayLike]) -> None:
        self.name = name
        self.function = function
        self.keywords = accepted(function) & OPTIONAL_KEYWORDS
        self.takes_count = _takes_count(function)

    def __call__(self, rows: SortedRows, n: int, within: Interval | None = None) -> Intervals:
        """Cut the rows, or those within an interval, into at most `n` intervals."""
        n = check_count(n)
        part = slice(None)
        if within is not None:
            part = slice(*rows.y.searchsorted(tuple(within), side="right"))
        y = rows.y[part]
        if n == 1 or len(y) == 0 or y[0] == y[-1]:
            return Intervals([])
        return self._cut(y, n, {name: take(rows.extras[name], part) for name in self.keywords})

    def cut_unsorted(self, y: Floats, weights: Floats | None, n: int) -> Intervals:
        """Cut a target in any order. It is sorted unless the splitter says `any_order`."""
        any_order = implements(self.function, AnyOrderSplitter) and self.function.any_order
        if not any_order or check_count(n) == 1 or (y[0] == y[-1] and not np.ptp(y)):
            return self(SortedRows(y, weights), n)
        keywords = {name: _locked(weights) for name in self.keywords}
        return self._cut(_locked(y), n, keywords, is_sorted=False)

    def raw_cuts(self, y: Floats, n: int, **keywords: Any) -> ArrayLike:
        """Return the splitter's own answer. `n` is unused if it chooses its own count."""
        cuts = self.function(y, *[n] * self.takes_count, **keywords)
        return cuts.cuts if isinstance(cuts, Intervals) else cuts

    def _cut(
        self, y: Floats, n: int, keywords: dict[str, Any], is_sorted: bool = True
    ) -> Intervals:
        with blaming(f"Splitter {self.name!r}", f"{n} intervals" if self.takes_count else None):
            intervals = occupied(self.raw_cuts(y, n, **keywords), y, is_sorted)
            if self.takes_count and len(intervals) > n:
                raise ValueError(f"Its cuts make {len(intervals)}. Return at most {n - 1} cuts.")
        return intervals


def _takes_count(function: Callable[..., ArrayLike]) -> bool:
    """Say whether a splitter's second argument is the count, under whatever name."""
    for parameter in list(inspect.signature(function).parameters.values())[1:2]:
        by_position = parameter.kind not in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        could_count = parameter.default is parameter.empty or type(parameter.default) is int
        if by_position and could_count and parameter.name not in OPTIONAL_KEYWORDS:
            return True
    return "n_intervals" in accepted(function) or not accepted(function)


def _locked(values: Any) -> Any:
    """Return a read-only view of an array, or anything else as it is."""
    if isinstance(values, np.ndarray):
        values = values.view()
        values.flags.writeable = False
    return values


def check_count(n: Any) -> int:
    """Return a valid number of intervals."""
    if not isinstance(n, Integral) or isinstance(n, bool):
        raise TypeError(f"n_intervals must be a whole number, not {n!r}.")
    if not 1 <= int(n) <= MAX_INTERVALS:
        raise ValueError(f"n_intervals must be from 1 to the limit of {MAX_INTERVALS}, not {n}.")
    return int(n)


def discretize(
    y: ArrayLike,
    splitter: str | Callable[..., ArrayLike] = "ep",
    n_intervals: int = 10,
    *,
    sample_weight: ArrayLike | None = None,
    X: Rows = None,
) -> Intervals:
    """Cut a target into intervals.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Finite numbers, in any order.
    splitter : str or callable, default="ep"
        A name from ``available("splitter")``, or a callable ``(y, n_intervals) -> cuts``.
    n_intervals : int, default=10
        The number to ask for, at most 256. Ties and empty intervals can leave fewer. A splitter
        that chooses its own count ignores it.
    sample_weight : array-like of shape (n_samples,), optional
        A whole-number weight gives the same cuts as repeating the row.
    X : array-like or data frame, optional
        Features, for a splitter that reads them.

    Returns
    -------
    Intervals

    Examples
    --------
    >>> discretize([1, 3, 6, 7, 8, 9.5, 10, 11], splitter="km", n_intervals=3).cuts.tolist()
    [4.5, 8.75]
    """
    split = NamedSplitter(label("splitter", splitter), resolve("splitter", splitter))
    values, weights, features = rows_to_cut(split, y, sample_weight, X)
    if features is not None:
        return split(SortedRows(values, weights, features), n_intervals)
    return split.cut_unsorted(values, weights, n_intervals)


def rows_to_cut(
    split: NamedSplitter, y: ArrayLike, sample_weight: ArrayLike | None, X: Rows
) -> tuple[Floats, Floats | None, Rows]:
    """Check and return the rows of positive weight, with features if the splitter reads them."""
    if "X" in split.keywords:
        from recla_core.data.dataset import check_dataset  # Slow: it imports scikit-learn.

        if X is None:
            raise ValueError(f"Splitter {split.name!r} reads the features. Pass them as X.")
        data = check_dataset(X, y, sample_weight)
        return data.y, data.weights, data.as_numbers()
    values = check_numbers(y, "The target")
    if not len(values):
        raise ValueError("The target is empty, so there is nothing to cut.")
    weights = check_weights(sample_weight, len(values))
    if weights is not None:
        values, weights = values[weights > 0], weights[weights > 0]
    return values, weights, None
