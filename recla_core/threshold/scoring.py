"""Fit any regressor or classifier to a 0/1 target, and score rows that it hasn't seen."""

from functools import partial
from typing import Any

import attrs
import numpy as np
from scipy.special import expit
from sklearn.base import clone

from recla_core.arrays import Floats, Integers, Rows, check_numbers, take
from recla_core.data.dataset import Dataset
from recla_core.data.encoding import Encoder
from recla_core.fitting.crossfit import cross_fit
from recla_core.fitting.folds import Split, make_folds, takes_time, with_max_rows
from recla_core.fitting.learning import class_probabilities, fit_estimator
from recla_core.fitting.novelty.future import find_time, times_in
from recla_core.hooks.components import resolve, seeded
from recla_core.hooks.contracts import ProbabilisticLearner, implements
from recla_core.hooks.errors import blaming
from recla_core.threshold.curve import ThresholdCurve
from recla_core.threshold.least_squares import LeastSquares
from recla_core.threshold.linear import LeastSquaresRegressor, shift_without

REGRESSOR_KINDS = ("regressor", "learner")
MANY_ROWS = 1000
"""Every fold of so many rows has about the same medians, which fill the gaps."""
DECIMALS = 12
"""Scores are rounded, so that noise can't break a tie: three votes of 0.2 add up to over 0.6."""


def resolve_regressor(choice: Any, seed: int) -> Any:
    """Return a seeded copy of what the ``regressor`` parameter stands for."""
    if choice is None:
        return LeastSquaresRegressor()
    return seeded(clone(resolve(REGRESSOR_KINDS, choice), safe=False), seed)


def split_rows(choice: Any, data: Dataset, seed: int) -> list[Split]:
    """Make folds by class. An evaluator given by name uses every row, as a class may be rare."""
    return make_folds(
        with_max_rows(choice, None), dated(data, choice), seed, data.y.astype(np.intp)
    )


def dated(data: Dataset, evaluator: Any, time: str | None = "auto") -> Dataset:
    """Give the rows their times, if the evaluator goes by them and the table has any."""
    if not takes_time(resolve("evaluator", evaluator)):
        return data
    position = find_time(typed := data.typed(), time)
    return data if position is None else attrs.evolve(data, times=times_in(typed.rows, position))


def score_rows(model: Any, encoder: Encoder, rows: Rows) -> Floats:
    """Return a regressor's prediction, or a classifier's probability of the positive class."""
    with blaming(_culprit(model), "rows to score"):
        X = encoder.transform(rows)
        if implements(model, ProbabilisticLearner):
            scores = class_probabilities(model, X, 2)[:, 1]
        elif hasattr(model, "decision_function"):
            # So that a threshold of 0.5 is the classifier's own decision.
            scores = expit(check_numbers(model.decision_function(X), "Its decision function"))
        else:
            scores = check_numbers(np.ravel(model.predict(X)), "Its prediction")
    return scores.round(DECIMALS)


def fit_rows(regressor: Any, data: Dataset) -> tuple[Any, Encoder]:
    """Return a fitted copy of the regressor, and the encoder of its inputs."""
    encoder, X = data.encode(regressor)
    offered: dict[str, Any] = {"class_values": np.array([0.0, 1.0]), "cuts": np.array([0.5])}
    offered |= {"target": data.y, "features": encoder.features}
    with blaming(_culprit(regressor), f"{len(data):,} rows"):
        return fit_estimator(regressor, X, data.y.astype(np.intp), data.weights, **offered), encoder


def fit_and_sweep(
    regressor: Any, data: Dataset, splits: list[Split], n_jobs: int | None
) -> tuple[Any, Encoder, ThresholdCurve]:
    """Fit on all rows, and find every threshold's result on the folds' held-out rows."""
    if isinstance(regressor, LeastSquaresRegressor):
        model, encoder, known = _least_squares_folds(data, splits)
    else:
        (model, encoder), known = fit_rows(regressor, data), {}
    if rest := {fold: split for fold, split in enumerate(splits) if fold not in known}:
        [found] = cross_fit([(partial(_score_fold, regressor, data), [*rest.values()])], n_jobs)
        known |= zip(rest, found, strict=True)
    held_out = np.concatenate([test for _, test in splits])
    scores = np.concatenate([known[fold] for fold in range(len(splits))])
    curve = ThresholdCurve.from_scores(data.y[held_out], scores, take(data.weights, held_out))
    return model, encoder, curve


def _score_fold(regressor: Any, data: Dataset, train: Integers, test: Integers) -> Floats:
    training = data.subset(train)
    if not np.ptp(training.y):
        return np.full(len(test), training.y[0])
    return score_rows(*fit_rows(regressor, training), take(data.rows, test))


def _least_squares_folds(
    data: Dataset, splits: list[Split]
) -> tuple[LeastSquaresRegressor, Encoder, dict[int, Floats]]:
    """Fit on all rows, and get the scores of as many folds as possible from that one fit."""
    model = LeastSquaresRegressor()
    encoder, X = data.encode(model)
    solver = LeastSquares(X, data.weights)
    fitted = model.solve(solver, data.y).predict(X)
    known: dict[int, Floats] = {}
    # Each fold must learn a category's mean from its own training rows, and in a small table also
    # what to do with gaps.
    has_few_and_gaps = len(data) < MANY_ROWS and np.isnan(data.rows.sum())
    if not has_few_and_gaps and all(feature.kind != "mean" for feature in encoder.features):
        weights = np.ones(len(data)) if data.weights is None else data.weights
        residuals, shares = data.y - fitted, weights / weights.sum()
        for fold, (train, test) in enumerate(splits):
            if _is_partition(train, test, len(data)):
                shift = shift_without(test, solver, residuals, shares)
                if shift is not None:
                    known[fold] = (fitted[test] + shift).round(DECIMALS)
    return model, encoder, known


def _is_partition(train: Integers, test: Integers, n_rows: int) -> bool:
    is_used = np.zeros(n_rows, dtype=bool)
    is_used[train] = is_used[test] = True
    return len(train) + len(test) == n_rows and bool(is_used.all())


def _culprit(regressor: Any) -> str:
    return f"Regressor {type(regressor).__name__!r}"
