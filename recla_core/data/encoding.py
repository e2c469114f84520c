"""Turn columns into the gap-free numbers that learners need, from training rows only."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import attrs
import numpy as np
from scipy import sparse
from sklearn.impute import SimpleImputer

from recla_core.arrays import Floats, Integers, Rows, surely_finite
from recla_core.data.codes import far_codes, may_hold_codes
from recla_core.data.columns import FEW_CATEGORIES
from recla_core.data.scaling import SAMPLE_ROWS
from recla_core.data.schema import Schema
from recla_core.distributions.marginal import Marginal

MAX_DENSE_CELLS = 200_000_000
MAX_INDICATORS = 2000  # For all categories together. Linear learners take the cube of this in time.
ENOUGH_GAPS = 20  # From this many rows, a learner can judge for itself what a gap means.
CLEAR_EVIDENCE = 2.5  # Standard errors. Chance gives as many about once in a hundred columns.
DATE_PARTS = {
    "month": lambda days: np.floor(days).astype("M8[D]").astype("M8[M]").astype(int) % 12 + 1,
    "weekday": lambda days: (np.floor(days) + 3) % 7,  # Monday is 0; 1970 began on a Thursday.
    "hour": lambda days: np.round(days % 1 * 24, 4),
}


@attrs.frozen(eq=False)
class Feature:
    """One input of the learner, made from one column.

    The `kind` is "value", a part of a date, "missing", "is" (one category), "code" (one number
    far from the rest) or "mean" (each category's mean rank of the target). `constant` fills the
    gaps, or is that category or number. `stand_ins` pairs values with those that take their place.
    """

    column: int
    kind: str
    constant: float = 0.0
    means: Floats | None = None
    stand_ins: tuple[tuple[float, float], ...] = ()

    def compute(self, values: Floats) -> Any:
        """Make the feature from its column."""
        if self.kind == "missing":
            return np.isnan(values)
        for value, stand_in in self.stand_ins:
            values = np.where(
                np.isnan(values) if np.isnan(value) else values == value, stand_in, values
            )
        if self.kind in ("is", "code"):
            return values == self.constant
        if self.means is not None:
            # The last two means are for a gap and for an unknown category, whose code is -1.
            return self.means[np.nan_to_num(values, nan=-2).astype(int)]
        filled = np.where(np.isnan(values), self.constant, values)
        return filled if self.kind == "value" else DATE_PARTS[self.kind](filled)


@attrs.frozen(eq=False)
class Encoder:
    """The learner's inputs. With none, the rows pass unchanged; `dense` expands sparse ones."""

    features: tuple[Feature, ...]
    dense: bool

    @cached_property
    def _only_fills_gaps(self) -> bool:
        return all(
            each.kind == "value" and each.column == i for i, each in enumerate(self.features)
        )

    def transform(self, rows: Rows) -> Rows:
        """Encode rows as `Schema.read` gives them."""
        if not self.features:
            return rows
        is_sparse = sparse.issparse(rows)
        if self._only_fills_gaps and rows.shape[1] == len(self.features):
            if surely_finite(rows.data if is_sparse else rows):
                return _expand(rows) if is_sparse and self.dense else rows
            if is_sparse and not self.dense:
                fills = np.array([feature.constant for feature in self.features])
                filled = rows.copy()
                filled.data = np.where(np.isnan(rows.data), fills[rows.indices], rows.data)
                return filled
        columns = _expand(rows) if is_sparse else rows
        encoded = np.empty((rows.shape[0], len(self.features)), order="F")
        for index, feature in enumerate(self.features):
            encoded[:, index] = feature.compute(columns[:, feature.column])
        return encoded


def fit_encoder(
    schema: Schema,
    rows: Rows,
    y: Floats,
    weights: Floats | None,
    units: Integers,
    dense: bool,
    literal: bool = True,
) -> tuple[Encoder, Rows]:
    """Learn an encoder, and return it with the training rows encoded.

    A row's "mean" features come from other `units`, so that they don't give its target away.
    `literal` features keep their column's own values, as rules need. Otherwise they suit models
    that measure distances: a far code gets an indicator, and is filled in as a gap is.
    """
    if schema.raw:
        return Encoder((), dense), rows
    features: list[Feature] = []
    held_out: dict[int, Floats] = {}
    ranks = cache(lambda: _ranks(y, weights))
    sample = rows[:: -(-rows.shape[0] // SAMPLE_ROWS)]
    sample = np.sort(sample.toarray() if sparse.issparse(sample) else sample, axis=0)
    medians, has_gaps = _medians(rows, sample)
    if literal:
        medians = list(map(_short_decimal, medians, sample.T))
    suspects = () if literal or sparse.issparse(rows) else may_hold_codes(rows, sample)
    most_categories = _most_categories(schema)
    for index, column in enumerate(schema.columns):
        if len(column.categories) > most_categories:
            means, held_out[len(features)] = _category_means(
                rows[:, index], len(column.categories), ranks(), weights, units
            )
            features.append(Feature(index, "mean", means=means))
            continue
        marks_gaps = (
            has_gaps[index]
            and not sparse.issparse(rows)
            and _gaps_matter(np.isnan(rows[:, index]), ranks)
        )
        if column.kind == "category":
            fills_gaps = has_gaps[index] and not (marks_gaps or literal)
            features += _indicators(index, rows[:, index], fills_gaps)
        else:
            codes = far_codes(rows[:, index]) if index in suspects else []
            features += _number(index, rows, medians[index], codes)
        if column.kind == "date":
            parts = [Feature(index, part, medians[index]) for part in DATE_PARTS]
            features += [part for part in parts if np.ptp(part.compute(rows[:, index]))]
        if marks_gaps:
            features.append(Feature(index, "missing"))
    # A table of nothing but identifiers leaves no feature, and learners need one.
    encoder = Encoder(tuple(features or [Feature(0, "missing")]), dense)
    encoded = encoder.transform(rows)
    for position, values in held_out.items():
        encoded[:, position] = values
    return encoder, encoded


def _most_categories(schema: Schema) -> int:
    """Return how many categories a column may have, and still get an indicator for each."""
    sizes = np.array([len(column.categories) for column in schema.columns])
    most = FEW_CATEGORIES
    while sizes[sizes <= most].sum() > MAX_INDICATORS:
        most -= 1
    return most


def _indicators(index: int, values: Floats, fills_gaps: bool) -> list[Feature]:
    seen, counts = np.unique(values[values >= 0], return_counts=True)
    stand_ins = ((np.nan, float(seen[counts.argmax()])),) if fills_gaps and len(seen) else ()
    return [Feature(index, "is", code, stand_ins=stand_ins) for code in seen.tolist()]


def _number(index: int, rows: Rows, median: float, codes: list[float]) -> list[Feature]:
    if codes:
        median = float(np.nanmedian(rows[~np.isin(rows[:, index], codes), index]))
    value = Feature(index, "value", median, stand_ins=tuple((code, median) for code in codes))
    return [value, *(Feature(index, "code", code) for code in codes)]


def _gaps_matter(is_gap: Any, ranks: Callable[[], Floats]) -> bool:
    """Say whether gaps earn an indicator. A few chance rows must not speak for all later gaps."""
    n_gaps = is_gap.sum()
    if n_gaps >= ENOUGH_GAPS:
        return True
    standard_error = ranks().std() * np.sqrt(n_gaps * (1 - n_gaps / len(is_gap)))
    return bool(abs((ranks()[is_gap] - ranks().mean()).sum()) > CLEAR_EVIDENCE * standard_error)


def _ranks(y: Floats, weights: Floats | None) -> Floats:
    marginal, places = Marginal.of(y, weights)
    return (marginal.edges[places] + marginal.edges[places + 1]) / 2


def _medians(rows: Rows, sample: Floats) -> tuple[list[float], Any]:
    """Return what fills each column's gaps, and which columns have gaps here."""
    has_gaps = np.isnan(np.asarray(rows.sum(axis=0)).ravel())
    # The sorted sample is enough for a filler that only a new table might need.
    medians = sample[(len(sample) - 1) // 2] / 2 + sample[len(sample) // 2] / 2
    if has_gaps.any():
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        medians[has_gaps] = imputer.fit(rows[:, has_gaps]).statistics_
    return medians.tolist(), has_gaps


def _short_decimal(median: float, ordered: Floats) -> float:
    """Return a filler that rules can print: the shortest within the middle tenth of the values."""
    last = int(ordered.searchsorted(np.nan)) - 1  # Gaps are sorted to the end.
    if last < 0:
        return median
    low, middle, high = (float(ordered[int(share * last)]) for share in (0.45, 0.5, 0.55))
    roundings = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(each for each in roundings if low <= each <= high)


def _category_means(
    codes: Floats, n_categories: int, ranks: Floats, weights: Floats | None, units: Integers
) -> tuple[Floats, Floats]:
    """Return each category's smoothed mean rank of the target, and each row's from other units.

    scikit-learn's TargetEncoder would do, but it takes no weights.
    """
    positions = np.nan_to_num(codes, nan=-2).astype(int) % (n_categories + 2)
    counts = np.ones(len(ranks)) if weights is None else weights / weights.mean()

    def means(counts: Floats) -> Floats:
        excess = ranks - counts @ ranks / (counts.sum() or 1)
        sums, sizes = (
            np.bincount(positions, w, n_categories + 2) for w in (counts * excess, counts)
        )
        return sums / (sizes + 3)  # As if each category had three average rows more.

    numbers = np.unique(units, return_inverse=True)[1] if np.ptp(units) else np.arange(len(ranks))
    folds = np.random.default_rng(0).permutation(numbers.max() + 1)[numbers] % 5
    from_others = np.array([means(counts * (folds != fold)) for fold in range(5)])
    return means(counts), from_others[folds, positions]


def _expand(rows: Rows) -> Floats:
    if rows.shape[0] * rows.shape[1] > MAX_DENSE_CELLS:
        raise ValueError(
            f"This step needs dense input, and {rows.shape[0]:,} by {rows.shape[1]:,} is past the "
            f"limit of {MAX_DENSE_CELLS:,} cells. Use a learner that takes sparse input: 'tree'."
        )
    return rows.toarray()
