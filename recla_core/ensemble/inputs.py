"""The dense numbers that every model of the ensemble learns from."""

from typing import Any

import attrs
import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.feature_selection import r_regression

from recla_core.arrays import Floats, Integers, Rows, take
from recla_core.data.dataset import Dataset
from recla_core.data.encoding import Encoder, fit_encoder

MAX_COLUMNS = 1000
"""The most encoded columns that the models get, which bounds their time."""
MAX_EXPANDED_CELLS = 100_000_000
"""The most cells that sparse input may expand to. The models hold a few copies, at 8 bytes each."""


@attrs.frozen(eq=False)
class Inputs:
    """An encoder, and the positions of the encoded columns to keep if there are too many.

    If some are dates, `latest` caps them, so that a later row gets the latest level. Far from the
    training rows, a kernel would drift back to the mean.
    """

    encoder: Encoder
    kept: Integers | None
    latest: Floats | None = None

    @classmethod
    def fit(cls, data: Dataset) -> tuple["Inputs", Floats]:
        """Learn from training rows, and return those rows' inputs too."""
        n_columns = min(data.rows.shape[1], MAX_COLUMNS)
        if sparse.issparse(data.rows) and len(data) * n_columns > MAX_EXPANDED_CELLS:
            raise ValueError(
                f"The ensemble needs dense input, and {len(data):,} rows by {n_columns:,} columns "
                f"is past the limit of {MAX_EXPANDED_CELLS:,} cells. Use fewer rows or columns, "
                "or ReclaRegressor(learner='tree'), which takes sparse input."
            )
        encoder, encoded = fit_encoder(
            data.schema, data.rows, data.y, data.weights, data.units, dense=False
        )
        kept = None
        if encoded.shape[1] > MAX_COLUMNS:
            strengths = np.abs(r_regression(encoded, rankdata(data.y)))
            kept = np.sort(np.argsort(-strengths, kind="stable")[:MAX_COLUMNS])
        X, columns = cls(encoder, kept)._dense(encoded), data.schema.columns
        is_date = [f.kind == "value" and columns[f.column].kind == "date" for f in encoder.features]
        if not any(is_date):
            return cls(encoder, kept), X
        is_date = is_date if kept is None else [is_date[position] for position in kept]
        return cls(encoder, kept, np.where(is_date, X.max(axis=0), np.inf)), X

    def __call__(self, rows: Rows) -> Floats:
        """Encode rows as `Schema.read` gives them."""
        X = self._dense(self.encoder.transform(rows))
        return X if self.latest is None else np.minimum(X, self.latest)

    def _dense(self, encoded: Any) -> Floats:
        chosen = encoded if self.kept is None else encoded[:, self.kept]
        return np.ascontiguousarray(chosen.toarray() if sparse.issparse(chosen) else chosen, float)


def fold_inputs(data: Dataset, train: Integers, test: Integers) -> tuple[Floats, Floats]:
    """Return the inputs of a fold's two sides, encoded by its training rows alone."""
    inputs, X = Inputs.fit(data.subset(train))
    return X, inputs(take(data.rows, test)) if len(test) else X[:0]
