"""Train one method on one outer fold, and score it on the fold's test rows."""

from time import perf_counter
from typing import Any

import attrs
import numpy as np
from sklearn.base import clone

from recla_core.arrays import Floats, take
from recla_core.comparison.inputs import Problem
from recla_core.data.dataset import check_dataset, prepares_own_input
from recla_core.fitting.scorers import score_model
from recla_core.fitting.table_estimator import TableEstimator
from recla_core.hooks.components import accepted
from recla_core.hooks.errors import ComponentError


@attrs.frozen
class Score:
    """A method's value of each metric on one fold, or why it has none."""

    errors: list[float | None] = attrs.field(factory=list)
    n_intervals: int | None = None
    seconds: float | None = None
    failure: str | None = None

    @classmethod
    def failed(cls, error: BaseException) -> "Score":
        """Record an exception."""
        kind = "" if isinstance(error, ComponentError) else f"{type(error).__name__}: "
        return cls(failure=" ".join(f"{kind}{error}".split()))


def score_fold(problem: Problem, method: Any, fold: int) -> Score:
    """Score a copy of the method. Any search of its own sees the training rows alone."""
    train, test = problem.splits[fold]
    start = perf_counter()
    try:
        model = clone(method, safe=False)
        X, y, groups = (take(part, train) for part in (problem.X, problem.y, problem.groups))
        X_test = take(problem.X, test)
        if not _takes_raw_tables(model):
            data = check_dataset(X, y, groups=groups)
            encoder, X = data.encode(model)
            X_test = encoder.transform(data.schema.read(X_test))
        wants_groups = groups is not None and "groups" in accepted(model.fit)
        model.fit(X, y, **({"groups": groups} if wants_groups else {}))
        errors = _errors(problem, model, X_test, problem.y[test])
    except (Exception, SystemExit) as failure:
        return Score.failed(failure)
    n_intervals = len(model.intervals_) if hasattr(model, "intervals_") else None
    return Score(errors, n_intervals, perf_counter() - start)


def _takes_raw_tables(model: Any) -> bool:
    nested = model.get_params().values() if hasattr(model, "get_params") else ()
    is_ours = any(isinstance(each, TableEstimator) for each in (model, *nested))
    return is_ours or prepares_own_input(model)


def _errors(problem: Problem, model: Any, X: Any, y: Floats) -> list[float | None]:
    errors = score_model(model, X, y, problem.metrics, required=False)
    for metric, error in zip(problem.metrics, errors, strict=True):
        if error is not None and not np.isfinite(error):
            raise ValueError(f"Its predictions give an error of {error} by {metric.name}.")
    return errors
