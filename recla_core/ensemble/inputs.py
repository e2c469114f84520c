"""The dense numbers that every model of the ensemble learns from."""

from typing import Any

import attrs
import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.feature_selection import r_regression

from recla_core.arrays import Floats, Integers, Rows
from recla_core.data.dataset import Dataset
from recla_core.data.encoding import Encoder, fit_encoder

MAX_COLUMNS = 1000


@attrs.frozen(eq=False)
class Inputs:
    """An encoder, and the positions of the encoded columns to keep if there are too many."""

    encoder: Encoder
    kept: Integers | None

    @classmethod
    def fit(cls, data: Dataset) -> tuple["Inputs", Floats]:
        """Learn from training rows, and return those rows' inputs too."""
        encoder, encoded = fit_encoder(
            data.schema, data.rows, data.y, data.weights, data.units, dense=False
        )
        kept = None
        if encoded.shape[1] > MAX_COLUMNS:
            strengths = np.abs(r_regression(encoded, rankdata(data.y)))
            kept = np.sort(np.argsort(-strengths, kind="stable")[:MAX_COLUMNS])
        inputs = cls(encoder, kept)
        return inputs, inputs._dense(encoded)

    def __call__(self, rows: Rows) -> Floats:
        """Encode rows as `Schema.read` gives them."""
        return self._dense(self.encoder.transform(rows))

    def _dense(self, encoded: Any) -> Floats:
        chosen = encoded if self.kept is None else encoded[:, self.kept]
        return np.ascontiguousarray(chosen.toarray() if sparse.issparse(chosen) else chosen, float)
