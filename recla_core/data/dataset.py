"""Training data, checked once at the door."""

from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import attrs
import narwhals as nw
import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state, column_or_1d, get_tags

from recla_core.arrays import Floats, Integers, Rows, check_numbers, check_weights, take
from recla_core.data.columns import UNKNOWN, Column
from recla_core.data.copies import find_copies
from recla_core.data.counters import distinct_whole_columns, find_counters, follows_the_rows
from recla_core.data.encoding import Encoder, fit_encoder
from recla_core.data.hashing import hash_rows
from recla_core.data.notes import note
from recla_core.data.schema import Schema, as_table, learn_schema
from recla_core.hooks.contracts import ReadableLearner, implements


@attrs.frozen(eq=False)
class Dataset:
    """Rows as the schema reads them, with target, positive weights, group numbers and times.

    If some rows are copies of each other, `copies` has the position of each row's first, and
    `agreement` is the chance that a row with a training row's features has its target too.
    """

    schema: Schema
    rows: Rows
    y: Floats
    weights: Floats | None = None
    groups: Integers | None = None
    copies: Integers | None = None
    times: Floats | None = None
    agreement: float = 0.0

    def __len__(self) -> int:
        return len(self.y)

    @property
    def units(self) -> Integers:
        """A number for each row, shared by rows that are not independent."""
        tied = self.copies if self.groups is None else self.groups
        return np.arange(len(self)) if tied is None else tied

    def subset(self, indices: Integers) -> "Dataset":
        """Select rows by position."""
        names = ("rows", "y", "weights", "groups", "copies", "times")
        return attrs.evolve(self, **{name: take(getattr(self, name), indices) for name in names})

    def merged(self) -> "Dataset":
        """Make each set of copies one row with their weight. Apart, they would hide the noise."""
        if self.copies is None:
            return self
        _, first, numbers = np.unique(self.copies, return_index=True, return_inverse=True)
        weights = np.bincount(numbers, self.weights).astype(np.float64)
        uneven = weights if np.ptp(weights) else None
        return attrs.evolve(self.subset(first), weights=uneven, copies=None)

    def typed(self) -> "Dataset":
        """Return the rows as our own policy reads them, even if the schema leaves them raw."""
        if not self.schema.raw:
            return self
        schema = learn_schema(self.rows, raw=False)
        return attrs.evolve(self, schema=schema, rows=schema.read(self.rows))

    def as_numbers(self) -> Floats:
        """Return X as a dense array without gaps."""
        return self.typed().encode()[1]

    def encode(self, estimator: Any = None) -> tuple[Encoder, Rows]:
        """Fit an encoder for `estimator` on these rows, and return it with the rows encoded."""
        dense = sparse.issparse(self.rows) and not (
            hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse
        )
        has_rules = implements(estimator, ReadableLearner) or hasattr(estimator, "get_n_leaves")
        parts = (self.schema, self.rows, self.y, self.weights, self.units)
        return fit_encoder(*parts, dense, literal=estimator is None or has_rules)


def check_dataset(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    groups: Any = None,
    *,
    raw: bool = False,
    trusted: str | None = None,
    few_copies_matter: bool = True,
) -> Dataset:
    """Check the arguments of `fit`, and leave out the rows of weight 0.

    The column named `trusted` is never taken for a row counter. Without `few_copies_matter`,
    copies are sought only if a sample shows many, which saves a quick model half its time.
    """
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    table = nw.to_native(as_table(X), pass_through=True)
    check_alignment(table, y=y, sample_weight=sample_weight, groups=groups)
    y = np.asanyarray(y)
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
    data = Dataset(schema, schema.read(table), y, weights, numbers)
    with suppress(*(TypeError, ValueError) * raw):  # A Pipeline may take cells that we can't.
        if few_copies_matter or _sample_repeats(data):
            data = attrs.evolve(data, **_copies(data.typed()))
    return data if raw else _without_counters(data, trusted)


def check_alignment(X: Any, **others: Any) -> None:
    """Refuse pandas objects whose labels say that their rows are in different orders."""
    for name, other in others.items():
        labelled = is_pandas_series(other) or is_pandas_dataframe(other)
        if not (is_pandas_dataframe(X) and labelled) or X.index.equals(other.index):
            continue
        if X.index.is_unique and len(X) == len(other) and X.index.isin(other.index).all():
            raise ValueError(
                f"X and {name} have the same index labels in different orders. To match their rows "
                f"by label, pass {name}.loc[X.index]; by position, pass {name}.to_numpy()."
            )


def _sample_repeats(data: Dataset) -> bool:
    """Say whether a tenth of a sample repeats, as it does if the distinct rows are few."""
    size = min(len(data), int(10 * len(data) ** 0.5))
    sample = np.random.default_rng(0).choice(len(data), size, replace=False)
    return len(np.unique(hash_rows(data.rows[sample]))) < 0.9 * size


def _copies(data: Dataset) -> dict[str, Any]:
    """Return the fields of a Dataset that describe its copies."""
    rows = data.rows
    whole = distinct_whole_columns(data.schema, rows)
    numbering = [index for index in whole if follows_the_rows(rows[:, index])]
    if 0 < len(numbering) < rows.shape[1]:  # Copies that were numbered later are still copies.
        rows = _blanked(rows, numbering)
    if (found := find_copies(data.schema, rows, data.y)) is None:
        return {}
    first = found.first
    if data.groups is not None:
        first = np.where(data.groups[first] == data.groups, first, np.arange(len(data)))
    return {"copies": first, "agreement": found.agreement}


def _without_counters(data: Dataset, trusted: str | None) -> Dataset:
    columns, distinct = list(data.schema.columns), data.merged()
    found = find_counters(data.schema, distinct.rows, distinct.y)
    counters = [index for index in found if columns[index].name != trusted]
    for index in counters:
        note(
            f"Column {columns[index].name!r} is ignored: it numbers the rows in the order of the "
            "target, which it would give away. If it measures time, name it as the time column."
        )
        columns[index] = Column(columns[index].name, "category")
    if not counters:
        return data
    schema = attrs.evolve(data.schema, columns=tuple(columns))
    return attrs.evolve(data, schema=schema, rows=_blanked(data.rows, counters))


def _blanked(rows: Floats, columns: list[int]) -> Floats:
    blanked = rows.copy()
    blanked[:, columns] = UNKNOWN
    return blanked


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
    # As objects, or numpy would give every text the room of the longest.
    labels = np.array(groups.to_list() if hasattr(groups, "to_list") else groups, dtype=object)
    if labels.shape != (n_rows,):
        raise ValueError(f"groups needs one label for each of {n_rows} rows, not {labels.shape}.")
    # Labels of mixed types can't be sorted together, but their texts can.
    keys = [(0, x) if isinstance(x, Real) and x == x else (1, str(x)) for x in labels.tolist()]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.fromiter(map(numbers.__getitem__, keys), np.intp, n_rows)
