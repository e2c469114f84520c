"""Rows whose features are new: never seen where most recur, or outside the training range."""

from collections.abc import Sequence

import attrs
import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from recla_core.arrays import Floats, Integers, Rows, take
from recla_core.data.dataset import Dataset
from recla_core.data.hashing import Keys, hash_rows
from recla_core.fitting.held_out import BAND, OutOfFold, pooled
from recla_core.fitting.novelty.widening import Misses, Refit, joined, learn_error

LEAST_SEEN_SHARE = 0.1
"""If fewer held-out rows were seen in training, they move the others' coverage by under a point."""
ENOUGH_UNSEEN = 100
"""Five rows then miss on each side. With fewer, further fits supply them."""
N_REFITS = 3
SAMPLE_ROWS = 1000
"""Enough to show whether a column has a trend."""
CHANCE_ERRORS = 3
"""A correlation within this many standard errors of zero may be chance."""


@attrs.frozen(eq=False)
class Unseen:
    """The sorted `keys` of the training rows, and the further half-widths of any other row.

    Where features recur, most held-out rows were seen in training, and calibrate for such rows.
    """

    keys: Keys
    further: Floats

    @classmethod
    def fit(cls, data: Dataset, folds: Sequence[OutOfFold], refit: Refit) -> "Unseen | None":
        """Calibrate the unseen rows apart, if enough others were seen for that to matter."""
        keys = hash_rows(data.rows)
        if len(distinct := np.unique(keys)) == len(keys):
            return None
        seen = np.concatenate([np.isin(keys[fold.test], keys[fold.train]) for fold in folds])
        if seen.mean() < LEAST_SEEN_SHARE:
            return None
        if (~seen).sum() >= ENOUGH_UNSEEN:
            rows, predicted = pooled(folds)
            tests = [Misses(rows[~seen], predicted[~seen].quantile(BAND))]
        else:
            parts = distinct.searchsorted(keys) % N_REFITS
            splits = ((parts != part, parts == part) for part in np.unique(parts))
            tests = [test for split in splits if (test := refit(*map(np.flatnonzero, split)))]
        if not tests:  # Nothing is known of other rows, but how much the target varies.
            return cls(distinct, np.diff(np.quantile(data.y, BAND)))
        rows, bands = joined(tests)
        further = learn_error(bands, data.y[rows], take(data.weights, rows), np.ones(len(rows)))
        return cls(distinct, np.full(2, further.max()))

    def errors(self, rows: Rows, own: Floats) -> Floats:
        """Return the further half-widths of some rows."""
        keys = hash_rows(rows)
        return (self.keys[self.keys[:-1].searchsorted(keys)] != keys)[:, None] * self.further


@attrs.frozen(eq=False)
class Outside:
    """The range of each of the `columns` that has a trend, and how far the target moves across it.

    Past the range, nothing shows whether the trend runs on or stops, so its size is the error.
    """

    columns: Integers
    lows: Floats
    highs: Floats
    rises: Floats
    most: float

    @classmethod
    def fit(cls, data: Dataset, skipped: int | None) -> "Outside | None":
        """Find the trends of the numeric columns, other than the one `skipped`."""
        kinds = [column.kind for column in data.schema.columns]
        columns = np.flatnonzero(
            [kind == "number" and i != skipped for i, kind in enumerate(kinds)]
        )
        if sparse.issparse(data.rows) or not len(columns):
            return None
        step = -(-len(data) // SAMPLE_ROWS)
        sample = np.column_stack([data.rows[::step, columns], data.y[::step]])
        ranks = np.nan_to_num(rankdata(sample, axis=0, nan_policy="omit") - (len(sample) + 1) / 2)
        ranks -= ranks.mean(axis=0)
        ranks /= np.linalg.norm(ranks, axis=0).clip(min=1)
        strengths = np.abs(ranks[:, -1] @ ranks[:, :-1])
        has_trend = strengths > CHANCE_ERRORS / np.sqrt(len(sample))
        if not has_trend.any():
            return None
        columns = columns[has_trend]
        lows, highs = (ends.reduce(data.rows)[columns] for ends in (np.fmin, np.fmax))
        rises = strengths[has_trend] * np.ptp(np.quantile(data.y, BAND))
        return cls(columns, lows, highs, rises, float(np.ptp(data.y)))

    def errors(self, rows: Rows, own: Floats) -> Floats:
        """Return the further half-widths of some rows, up to the target's whole range."""
        values = rows[:, self.columns]
        values = values.toarray() if sparse.issparse(values) else values
        with np.errstate(over="ignore"):
            beyond = np.fmax(np.fmax(self.lows - values, values - self.highs), 0)
            moves = (beyond / (self.highs - self.lows) * self.rises).max(axis=1, keepdims=True)
        return moves.clip(max=self.most).repeat(2, axis=1)
