"""Differences between columns that move together, which a tree can't form by itself."""

from typing import Any

import attrs
import numpy as np
from scipy import sparse

from recla_core import Floats, Integers, Scaler

MAX_ROWS = 5000
"""Enough to tell which columns are most alike."""
MAX_COLUMNS = 100
"""On a wider table the pairs cost much time, and most that look alike do so by chance."""


@attrs.frozen(eq=False)
class Contrasts:
    """Adds ``z[first] - sign * z[second]`` to X for some pairs of its scaled columns z."""

    scaler: Scaler
    first: Integers
    second: Integers
    signs: Floats

    @classmethod
    def of(cls, X: Any, per_column: float) -> "Contrasts | None":
        """Pair the most correlated of the columns that have over two values, if there are any."""
        if sparse.issparse(X) or X.shape[1] > MAX_COLUMNS:
            return None
        sample = X[:: -(-len(X) // MAX_ROWS)]
        scaler = Scaler.fit(sample, "winsorized", unskew=True)
        z = scaler.transform(sample)
        graded = np.flatnonzero(((z > z.min(axis=0)) & (z < z.max(axis=0))).any(axis=0))
        n_pairs = round(per_column * len(graded))
        if len(graded) < 2 or not n_pairs:
            return None
        first, second = np.triu_indices(len(graded), 1)
        correlations = np.corrcoef(z[:, graded].T)[first, second]
        best = np.argsort(-np.abs(correlations), kind="stable")[:n_pairs]
        return cls(scaler, graded[first[best]], graded[second[best]], np.sign(correlations[best]))

    def extend(self, X: Any) -> Floats:
        """Return X with the differences as its last columns."""
        X = X.toarray() if sparse.issparse(X) else X
        z = self.scaler.transform(X)
        return np.hstack([X, z[:, self.first] - self.signs * z[:, self.second]])
