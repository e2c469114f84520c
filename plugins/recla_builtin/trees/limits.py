"""Check the counts that limit trees, which compiled code would otherwise take on trust."""

from numbers import Integral, Real

ROWS_PER_LEAF_ROW = 2000
"""A default leaf holds a row for each so many training rows, which bounds a tree's size."""


def check_counts(**counts: object) -> None:
    """Raise ValueError unless each named option is None or a whole number from 1 up."""
    for name, count in counts.items():
        if count is not None and not (isinstance(count, Integral) and int(count) >= 1):
            raise ValueError(f"{name} must be a whole number from 1 up, not {count!r}.")


def check_rate(learning_rate: object) -> None:
    """Raise ValueError unless a booster's rate is a positive number."""
    if not (isinstance(learning_rate, Real) and 0 < float(learning_rate) < float("inf")):
        raise ValueError(f"learning_rate must be a positive number, not {learning_rate!r}.")


def rows_in_leaf(min_samples_leaf: float | None, n_rows: int) -> int:
    """Return the fewest rows in a leaf, given as a count, a share, or None for the default."""
    share = 1 / ROWS_PER_LEAF_ROW if min_samples_leaf is None else min_samples_leaf
    if isinstance(share, float) and 0 < share < 1:
        return int(-(-n_rows * share // 1))
    check_counts(min_samples_leaf=share)
    return int(share)


def columns_in_split(max_features: float | str | None, n_columns: int) -> int:
    """Return how many columns a split tries, given as for scikit-learn's forests."""
    named = {None: n_columns, "sqrt": int(n_columns**0.5), "log2": n_columns.bit_length() - 1}
    if isinstance(max_features, float) and 0 < max_features <= 1:
        return max(1, int(max_features * n_columns))
    if isinstance(max_features, Integral) and max_features >= 1:
        return int(max_features)
    if max_features is None or max_features in ("sqrt", "log2"):
        return max(1, named[max_features])
    raise ValueError(
        f"max_features must be a count, a share up to 1, 'sqrt' or 'log2', not {max_features!r}."
    )
