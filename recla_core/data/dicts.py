"""Tables given as a dict or a list of dicts, as a web service gets them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

Lists = dict[str, list[Any]]


def as_lists(X: Any) -> Lists | None:
    """Return the cells of each column, or None if X is another kind of table."""
    if isinstance(X, Mapping) and not sparse.issparse(X):
        return _columns_of_dict(X)
    if isinstance(X, list | tuple) and X and isinstance(X[0], Mapping):
        return _columns_of_rows(X)
    return None


def _columns_of_dict(X: Mapping[Any, Any]) -> Lists:
    """Take a dict as columns if each value has several cells, and else as one row."""
    if not all(hasattr(each, "__len__") and not isinstance(each, str) for each in X.values()):
        return _columns_of_rows([X])
    lengths = {len(cells): name for name, cells in X.items()}
    if len(lengths) > 1:
        found = " and ".join(f"{name!r} has {n:,}" for n, name in lengths.items())
        raise ValueError(f"Each column of X needs the same number of values, but {found}.")
    return {str(name): list(cells) for name, cells in X.items()}


def _columns_of_rows(rows: Sequence[Any]) -> Lists:
    """Take each dict as a row. A key that only some of them lack is a gap."""
    if others := [row for row in rows if not isinstance(row, Mapping)]:
        raise TypeError(f"X starts with a dict, so each row must be one, not {others[0]!r}.")
    names = dict.fromkeys(name for row in rows for name in row)
    return {str(name): [row.get(name) for row in rows] for name in names}


def as_frame(columns: Lists) -> Any:
    """Return a polars frame that holds the very cells."""
    import polars as pl

    def column(name: str, cells: list[Any]) -> pl.Series:
        # Left to itself, polars would convert mixed cells, and move times to another zone.
        types = set(map(type, cells)) - {type(None)}
        if all(each in (int, float) or issubclass(each, np.floating | np.int64) for each in types):
            return pl.Series(name, cells, strict=False)
        return pl.Series(name, cells, None if types in ({str}, {bool}) else pl.Object)

    return pl.DataFrame([column(name, cells) for name, cells in columns.items()])
