"""Class probabilities that many rows share."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from recla_core.arrays import Floats


@attrs.frozen(eq=False)
class Lookup:
    """A learner's answer as a table, so that RECLA works on each entry once and not on each row.

    Attributes
    ----------
    table : ndarray of shape (n_entries, n_classes)
        The probabilities of each entry, such as a leaf of a tree.
    positions : ndarray of shape (n_rows,)
        Each row's entry. A row at 2.25 is predicted a quarter of the way from the prediction of
        entry 2 to that of entry 3.
    between : callable, optional
        From positions to their probabilities. It is needed only if positions can be fractions.
    """

    table: Floats
    positions: NDArray[Any]
    between: Callable[[Floats], Floats] | None = None

    @classmethod
    def of_rows(cls, probabilities: Floats) -> "Lookup":
        """Give each row an entry of its own."""
        return cls(probabilities, np.arange(len(probabilities)))

    def select(self, rows: slice) -> "Lookup":
        """Keep some rows, and no more entries than rows if that frees memory."""
        kept = attrs.evolve(self, positions=self.positions[rows])
        is_wasteful = self.between is None and len(kept.positions) < len(self.table)
        return self.of_rows(kept.probabilities()) if is_wasteful else kept

    def spread(self, predictions: Floats) -> Floats:
        """Turn a prediction for each entry into one for each row."""
        if self.between is None:
            return predictions.take(self.positions)
        return np.interp(self.positions, np.arange(len(predictions)), predictions)

    def probabilities(self) -> Floats:
        """Return each row's probabilities."""
        if self.between is None:
            return self.table.take(self.positions, axis=0)
        return self.between(self.positions)
