"""All that a fitted regressor knows of the ways in which a row can be new."""

import warnings
from collections.abc import Sequence

import attrs
import numpy as np

from recla_core.arrays import Floats, Rows
from recla_core.data.dataset import Dataset
from recla_core.data.schema import Schema
from recla_core.distributions.distribution import Distribution
from recla_core.fitting.held_out import OutOfFold
from recla_core.fitting.novelty.features import Outside, Unseen
from recla_core.fitting.novelty.future import Backtest
from recla_core.fitting.novelty.widening import Possible, Refit


@attrs.frozen(eq=False)
class Novelty:
    """Each way for a row to be new, or None where it can't matter.

    `typed` reads the raw table of a model whose own schema doesn't.
    """

    possible: Possible
    backtest: Backtest | None
    unseen: Unseen | None
    outside: Outside | None
    typed: Schema | None = None

    @classmethod
    def fit(
        cls, data: Dataset, time: int | None, folds: Sequence[OutOfFold], refit: Refit
    ) -> "Novelty":
        """Learn from typed rows, the position of their time column, and the model's folds."""
        backtest = None if time is None else Backtest.run(data, time, refit)
        unseen, outside = (
            Unseen.fit(data, folds, refit),
            Outside.fit(data, time if backtest else None),
        )
        return cls(Possible.of(data.y), backtest, unseen, outside)

    def widen(self, rows: Rows, predicted: Distribution) -> Distribution:
        """Widen the new rows among some. One that is new in several ways gets the largest error."""
        ways = [way for way in (self.backtest, self.unseen, self.outside) if way is not None]
        if not ways:
            return predicted
        if self.typed is not None:
            try:
                with warnings.catch_warnings(action="ignore"):
                    rows = self.typed.read(rows)
            except (TypeError, ValueError):  # A Pipeline may take cells that we can't.
                return predicted

        def errors(own: Floats) -> Floats:
            return np.max([way.errors(rows, own) for way in ways], axis=0)

        is_new = errors(np.ones((len(predicted), 2))).any()
        return self.possible.widen(predicted, errors) if is_new else predicted
