"""Try a model on rows that it has never seen."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier

from recla_core.arrays import Floats, Integers
from recla_core.data.dataset import check_alignment, check_dataset, draw_seed
from recla_core.explaining.cells import rows_at
from recla_core.fitting.folds import make_folds
from recla_core.plots.predictions import COVERAGES, central_intervals, check_actual
from recla_core.threshold import ThresholdCurve
from recla_core.threshold.labels import positive_rows
from recla_core.threshold.objectives import MEASURES
from recla_core.threshold.scoring import dated, split_rows

COVERAGE = 0.9
COUNTS = ("true_positives", "false_negatives", "false_positives", "true_negatives")
ENOUGH_ROWS = 1000
PRECISION = 0.04
"""The relative standard error to reach. With a long tail, a thousand rows can miss by a fifth."""
MOST_REFITS = 5


@attrs.frozen(eq=False)
class NumberAnswers:
    """Held-out targets, with what a regressor and a constant said of them.

    `low` and `high` have a column for each of `COVERAGES`. `medians` and `means` are those of
    the training targets.
    """

    y: Floats
    predictions: Floats
    low: Floats
    high: Floats
    medians: Floats
    means: Floats

    @property
    def interval(self) -> Floats:
        """Each row's interval at `COVERAGE`."""
        at = COVERAGES.index(COVERAGE)
        return np.column_stack([self.low[:, at], self.high[:, at]])

    def are_enough(self) -> bool:
        """Say whether more rows would change the mean error little."""
        errors = np.abs(self.y - self.predictions)
        is_steady = errors.std() <= PRECISION * errors.mean() * len(errors) ** 0.5
        return bool(len(errors) >= ENOUGH_ROWS and is_steady)

    def figures(self, rows: Any = slice(None)) -> dict[str, Any]:
        """Return some rows' errors beside a constant's, and how their intervals did."""
        y, predictions, (low, high) = self.y[rows], self.predictions[rows], self.interval[rows].T
        return {
            "n_rows": len(y),
            "mean_size": float(np.abs(y).mean()),
            "mae": float(np.abs(y - predictions).mean()),
            "baseline_mae": float(np.abs(y - self.medians[rows]).mean()),
            "rmse": float(np.square(y - predictions).mean() ** 0.5),
            "baseline_rmse": float(np.square(y - self.means[rows]).mean() ** 0.5),
            "stated_coverage": COVERAGE,
            "coverage": float(np.mean((low <= y) & (y <= high))),
            "mean_width": float(np.mean(high - low)),
        }


@attrs.frozen(eq=False)
class LabelAnswers:
    """Which held-out rows are positive, and a classifier's scores, probabilities and calls."""

    y: Any
    scores: Floats
    predictions: Floats
    called: Any

    def are_enough(self) -> bool:
        """Say whether each class has rows enough to be judged by."""
        return bool(min(self.y.sum(), (~self.y).sum()) >= ENOUGH_ROWS)

    def figures(self, rows: Any = slice(None)) -> dict[str, Any]:
        """Return some rows' counts of right and wrong calls, and their mean probability."""
        y, called = self.y[rows], self.called[rows]
        cells = (y & called, y & ~called, ~y & called, ~y & ~called)
        counts = {name: int(cell.sum()) for name, cell in zip(COUNTS, cells, strict=True)}
        return counts | {"n_rows": len(y), "mean_probability": float(self.predictions[rows].mean())}


@attrs.frozen(eq=False)
class Check:
    """A model's answers for the rows of `X` at `positions`, from `n_refits` copies or itself."""

    answers: NumberAnswers | LabelAnswers
    X: Any
    positions: Integers
    n_refits: int = 0

    def figures(self) -> dict[str, Any]:
        """Return the figures of all the rows."""
        return self.answers.figures() | {"n_refits": self.n_refits}


def check_on(model: Any, y_train: ArrayLike, X_test: Any, y_test: ArrayLike) -> Check:
    """Try a fitted model on test rows."""
    check_alignment(X_test, y_test=y_test)
    answers: NumberAnswers | LabelAnswers
    if is_classifier(model):
        scores = model.predict_score(X_test)
        truth = positive_rows(y_test, model.classes_, model.pos_label_)
        check_actual(truth, len(scores))
        chances = model.predict_proba(X_test)[:, model.positive_index_]
        answers = LabelAnswers(truth, scores, chances, scores > model.threshold_)
    else:
        predictions, trained = model.predict(X_test), np.asarray(y_train, dtype=float)
        y = check_actual(y_test, len(predictions))
        constants = (np.full(len(y), np.median(trained)), np.full(len(y), trained.mean()))
        ends = central_intervals(model, X_test, COVERAGES)
        answers = NumberAnswers(y, predictions, *ends, *constants)
    return Check(answers, X_test, np.arange(len(answers.y)))


def check_by_refitting(model: Any, X: Any, y: ArrayLike, **by_row: ArrayLike | None) -> Check:
    """Repeat the whole fit without a fold, and try it on that fold, until enough rows are tried.

    The model's own evaluator makes the folds, so they respect groups and the order of time.
    `by_row` holds ``sample_weight`` and ``groups``.
    """
    check_alignment(X, y=y, **by_row)
    labelled, target = is_classifier(model), np.asarray(y).ravel()
    numbers = positive_rows(y, model.classes_, model.pos_label_) if labelled else target
    time, seed, copy = getattr(model, "time", None), draw_seed(model.random_state), clone(model)
    data = check_dataset(
        X, numbers, groups=by_row.get("groups"), raw=model.schema_.raw, trusted=time
    )
    if labelled:
        folds = split_rows(model.evaluator, data, seed)
    else:
        data = dated(data, model.evaluator, time)
        folds = make_folds(model.evaluator, data, seed)
    if time == "auto" and data.times is None:
        copy.set_params(time=None)  # These folds hold out no later period, so backtests would idle.
    parts, tried = [], np.arange(0)
    for train, test in folds[::-1][:MOST_REFITS]:
        given = {name: np.asarray(each)[train] for name, each in by_row.items() if each is not None}
        refitted = copy.fit(rows_at(X, train), target[train], **given)
        parts.append(check_on(refitted, target[train], rows_at(X, test), target[test]).answers)
        tried = np.r_[tried, test]
        columns = zip(*(attrs.astuple(each) for each in parts), strict=True)
        pooled = type(parts[0])(*map(np.concatenate, columns))
        if pooled.are_enough():
            break
    return Check(pooled, X, tried, len(parts))


def measures(counts: dict[str, Any]) -> dict[str, float | None]:
    """Return accuracy, recall and the rest from the four `COUNTS`. Some need both classes."""
    found, missed, false_alarms, cleared = (counts[name] for name in COUNTS)
    curve = ThresholdCurve(
        np.zeros(1),
        np.array([found + missed, found]),
        np.array([false_alarms + cleared, false_alarms]),
    )
    with np.errstate(invalid="ignore"):
        values = {name: float(getattr(curve, name)[1]) for name in MEASURES}
    return {name: None if np.isnan(value) else value for name, value in values.items()}
