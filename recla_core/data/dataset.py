"""Training data, checked once at the door."""

import warnings
from contextlib import suppress
from numbers import Integral
from typing import Any

import attrs
import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state, column_or_1d, get_tags

from recla_core.arrays import Floats, Integers, Rows, check_numbers, check_weights, take
from recla_core.data.copies import find_copies
from recla_core.data.encoding import Encoder, fit_encoder
from recla_core.data.schema import Schema, as_table, learn_schema


@attrs.frozen(eq=False)
class Dataset:
    """Rows as the schema reads them, with target, positive weights and group numbers.

    Without groups, `copies` may number the sets of rows that are copies of each other.
    """

    schema: Schema
    rows: Rows
    y: Floats
    weights: Floats | None
    groups: Integers | None
    copies: Integers | None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def units(self) -> Integers:
        """A number for each row, shared by rows that are not independent."""
        tied = self.copies if self.groups is None else self.groups
        return np.arange(len(self)) if tied is None else tied

    def subset(self, indices: Integers) -> "Dataset":
        """Select rows by position."""
        parts = (self.rows, self.y, self.weights, self.groups, self.copies)
        return Dataset(self.schema, *(take(part, indices) for part in parts))

    def as_numbers(self) -> Floats:
        """Return X as a dense array without gaps, even if the schema leaves it raw."""
        typed = check_dataset(self.rows, self.y, self.weights) if self.schema.raw else self
        return typed.encode()[1]

    def encode(self, estimator: Any = None) -> tuple[Encoder, Rows]:
        """Fit an encoder for `estimator` on these rows, and return it with the rows encoded."""
        dense = sparse.issparse(self.rows) and not (
            hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse
        )
        return fit_encoder(self.schema, self.rows, self.y, self.weights, self.units, dense)


def check_dataset(
    X: Any, y: Any, sample_weight: Any = None, groups: Any = None, *, raw: bool = False
) -> Dataset:
    """Check the arguments of `fit`, and leave out the rows of weight 0."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    table = nw.to_native(as_table(X), pass_through=True)
    _warn_if_shuffled(table, y=y, sample_weight=sample_weight, groups=groups)
    y = np.asarray(y)
    y = check_numbers(column_or_1d(y, warn=True) if y.shape[1:] == (1,) else y, "The target")
    if table.shape[0] != len(y):
        raise ValueError(f"X has {table.shape[0]} rows, but the target has {len(y)}.")
    weights = check_weights(sample_weight, len(y)) if len(y) else None
    numbers = _number_groups(groups, len(y))
    if weights is not None and not weights.all():
        kept = np.flatnonzero(weights)
        table, y, weights, numbers = (take(part, kept) for part in (table, y, weights, numbers))
    if len(y) < 2:
        raise ValueError(f"Fitting needs at least 2 rows, but got {len(y)} sample(s).")
    schema = learn_schema(table, raw)
    rows, copies = schema.read(table), None
    if groups is None:
        with suppress(*(TypeError, ValueError) * raw):  # A Pipeline may take cells that we can't.
            copies = find_copies(learn_schema(table, raw=False).read(table) if raw else rows, y)
    return Dataset(schema, rows, y, weights, numbers, copies)


def _warn_if_shuffled(X: Any, **others: Any) -> None:
    """Notice pandas objects whose labels say that their rows are in different orders."""
    for name, other in others.items():
        if not (is_pandas_dataframe(X) and is_pandas_series(other)) or X.index.equals(other.index):
            continue
        if X.index.is_unique and len(X) == len(other) and X.index.isin(other.index).all():
            warnings.warn(
                f"X and {name} have the same index labels in different orders, but rows are "
                f"matched by position. To match them by label, pass {name}.loc[X.index].",
                stacklevel=4,
            )


def prepares_own_input(estimator: Any) -> bool:
    """Say whether an estimator is or holds a Pipeline, and so gets the user's table unchanged."""
    nested = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    return any(isinstance(each, Pipeline) for each in (estimator, *nested))


def draw_seed(random_state: Any) -> int:
    """Turn a ``random_state`` parameter into one whole number."""
    state = check_random_state(random_state)
    return int(random_state if isinstance(random_state, Integral) else state.randint(2**31 - 1))


def _number_groups(groups: Any, n_rows: int) -> Integers | None:
    if groups is None:
        return None
    labels = np.asarray(groups)
    if labels.shape != (n_rows,):
        raise ValueError(f"groups needs one label for each of {n_rows} rows, not {labels.shape}.")
    # Labels of mixed types can't be sorted, but their texts can.
    texts = np.array([str(each) for each in labels]) if labels.dtype == object else labels
    return np.unique(texts, return_inverse=True)[1]
