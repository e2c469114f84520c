"""Try a model on rows that it has never seen."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from recla_core.arrays import Floats, take
from recla_core.data.dataset import check_dataset, draw_seed
from recla_core.data.schema import as_table
from recla_core.distributions.distribution import Distribution
from recla_core.fitting.folds import make_folds
from recla_core.plots.predictions import COVERAGES, central_intervals, check_actual

COVERAGE = 0.9
ENOUGH_ROWS = 1000
MOST_REFITS = 5


@attrs.frozen(eq=False)
class Check:
    """Held-out targets, with what the model and a constant said of them.

    `low` and `high` have a column for each of `COVERAGES`. `medians` and `means` are those of
    the training targets, and `first` is the distribution of the first row.
    """

    y: Floats
    predictions: Floats
    low: Floats
    high: Floats
    medians: Floats
    means: Floats
    first: Distribution
    n_refits: int = 0

    @property
    def interval(self) -> Floats:
        """Each row's interval at `COVERAGE`."""
        at = COVERAGES.index(COVERAGE)
        return np.column_stack([self.low[:, at], self.high[:, at]])

    def figures(self) -> dict[str, Any]:
        """Return the errors beside a constant's, and how the intervals did."""
        low, high = self.interval.T
        return {
            "n_rows": len(self.y),
            "n_refits": self.n_refits,
            "mae": float(np.abs(self.y - self.predictions).mean()),
            "baseline_mae": float(np.abs(self.y - self.medians).mean()),
            "rmse": float(np.square(self.y - self.predictions).mean() ** 0.5),
            "baseline_rmse": float(np.square(self.y - self.means).mean() ** 0.5),
            "stated_coverage": COVERAGE,
            "coverage": float(np.mean((low <= self.y) & (self.y <= high))),
            "mean_width": float(np.mean(high - low)),
        }


def check_on(model: Any, y_train: ArrayLike, X_test: Any, y_test: ArrayLike) -> Check:
    """Try a fitted model on test rows."""
    predictions, trained = model.predict(X_test), np.asarray(y_train, dtype=float)
    y = check_actual(y_test, len(predictions))
    low, high = central_intervals(model, X_test, COVERAGES)
    medians, means = np.full(len(y), np.median(trained)), np.full(len(y), trained.mean())
    first = model.predict_distribution(_rows(X_test, np.array([0])))
    return Check(y, predictions, low, high, medians, means, first)


def check_by_refitting(model: Any, X: Any, y: ArrayLike, **by_row: ArrayLike | None) -> Check:
    """Repeat the whole fit without a fold, and try it on that fold, until enough rows are tried.

    The model's own evaluator makes the folds, so they respect groups and the order of time.
    `by_row` holds ``sample_weight`` and ``groups``.
    """
    data = check_dataset(X, y, groups=by_row.get("groups"), raw=model.schema_.raw)
    folds = make_folds(model.evaluator, data, draw_seed(model.random_state))
    checks: list[Check] = []
    for train, test in folds[::-1][:MOST_REFITS]:
        given = {name: np.asarray(each)[train] for name, each in by_row.items() if each is not None}
        refitted = clone(model).fit(_rows(X, train), data.y[train], **given)
        checks.append(check_on(refitted, data.y[train], _rows(X, test), data.y[test]))
        if sum(len(each.y) for each in checks) >= ENOUGH_ROWS:
            break
    names = ("y", "predictions", "low", "high", "medians", "means")
    pooled: Any = {name: np.concatenate([getattr(c, name) for c in checks]) for name in names}
    return Check(**pooled, first=checks[0].first, n_refits=len(checks))


def _rows(X: Any, positions: Any) -> Any:
    table = as_table(X)
    return take(table.to_native() if hasattr(table, "to_native") else table, positions)
