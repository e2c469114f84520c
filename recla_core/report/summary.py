"""A fitted model's results as plain data."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from recla_core.fitting.metrics import CRPS_LEVELS, crps
from recla_core.fitting.table_estimator import TableEstimator
from recla_core.hooks.components import label
from recla_core.plots.search import by_method
from recla_core.report.breakdown import breakdown
from recla_core.report.checking import Check, check_on
from recla_core.report.label_summary import describe_labels
from recla_core.rules.page import Rules
from recla_core.search.trial import Trial


def summarize(
    model: Any,
    y: ArrayLike,
    *,
    X_test: Any = None,
    y_test: ArrayLike | None = None,
    max_rules: int | None = 8,
) -> dict[str, Any]:
    """Describe a fitted model as data that `json` can write, as ``recla fit --json`` does.

    Parameters
    ----------
    model : fitted ReclaRegressor, ReclaEnsemble or ThresholdClassifier
    y : array-like of shape (n_rows,)
        The target that it was fitted on.
    X_test, y_test : array-like, optional
        Rows that it has never seen. They give the keys "held_out" and "breakdown".
    max_rules : int or None, default=8
        Of a tree. A scorecard is never shortened.

    Returns
    -------
    dict
        "optimistic_score" won a search, so expect a little more error on new rows.

    Examples
    --------
    >>> from recla_core import ReclaRegressor
    >>> X, y = [[n] for n in range(20)], [0] * 10 + [5] * 10
    >>> summarize(ReclaRegressor().fit(X, y), y)["cuts"]
    [2.5]
    """
    check_arguments(model, X_test, y_test)
    check = None if y_test is None else check_on(model, y, X_test, y_test)
    return describe(model, y, check, max_rules)


def check_arguments(model: Any, X_test: Any, y_test: ArrayLike | None) -> None:
    """Refuse what neither a summary nor a report can be made of."""
    if not isinstance(model, TableEstimator):
        raise TypeError(f"Expected a fitted RECLA estimator, not {type(model).__name__}.")
    check_is_fitted(model, "schema_")
    if (X_test is None) != (y_test is None):
        raise ValueError("Give both X_test and y_test, or neither.")


def describe(
    model: Any, y: ArrayLike, check: Check | None, max_rules: int | None
) -> dict[str, Any]:
    """Do as `summarize` does, with the held-out rows already tried."""
    summary = {
        "estimator": type(model).__name__,
        "target": model.target_name_,
        "n_rows": len(np.asarray(y)),
        "columns": [{"name": each.name, "kind": each.kind} for each in model.schema_.columns],
    }
    if is_classifier(model):
        summary |= describe_labels(model, y, check)
    else:
        summary |= _numbers(model, np.asarray(y, dtype=float).ravel(), check, max_rules)
    if model.reference_ is not None:
        effects, shares = model.mean_effects_.tolist(), model.feature_importances_.tolist()
        summary["importances"] = [
            {"column": model.schema_.columns[i].name, "share": shares[i], "mean_effect": effects[i]}
            for i in np.argsort(-model.mean_effects_, kind="stable")
        ]
    if check is not None:
        summary["breakdown"] = breakdown(model, check)
    return summary


def _numbers(model: Any, y: Any, check: Check | None, max_rules: int | None) -> dict[str, Any]:
    summary = {
        "mean_size": float(np.abs(y).mean()),
        "cross_validated": getattr(model, "held_out_", None),
        "backtest": None,
    }
    if backtest := getattr(model, "backtest_", None):
        summary["backtest"] = {"column": backtest.column, "end": backtest.end} | backtest.figures
    summary |= _search(model, y, max_rules) if hasattr(model, "trials_") else _ensemble(model, y)
    return summary if check is None else summary | {"held_out": check.figures()}


def _search(model: Any, y: Any, max_rules: int | None) -> dict[str, Any]:
    best, intervals = model.best_trial_, model.intervals_
    counts = np.bincount(intervals.assign(y), minlength=len(intervals))
    parts = (intervals.labels, counts.tolist(), model.class_values_.tolist(), best.interval_errors)
    return {
        "point": best.point,
        "learner": label("learner", model.learner),
        "metric": getattr(model.metric, "__name__", str(model.metric)),
        "methods": [_method(trials, best) for trials in by_method(model.trials_).values()],
        "optimistic_score": best.score,
        "baseline_score": float(model.baseline_score_),
        "cuts": intervals.cuts.tolist(),
        "intervals": [
            {"label": text, "n_rows": n, "median": median, "error": _or_none(error)}
            for text, n, median, error in zip(*parts, strict=True)
        ],
        **_rules(model, max_rules),
    }


def _method(trials: list[Trial], winner: Trial) -> dict[str, Any]:
    best = None
    for trial in trials:
        best = trial if trial.beats(best) else best
    method = (trials[0].splitter, trials[0].search)
    return {
        "splitter": method[0],
        "search": method[1],
        "n_trials": len(trials),
        "n_intervals": best.n_intervals if best else None,
        "optimistic_score": best.score if best else None,
        "chosen": method == (winner.splitter, winner.search),
    }


def _rules(model: Any, max_rules: int | None) -> dict[str, Any]:
    """Return a scorecard's lines, a tree's rules or a plugin learner's own description, if any."""
    try:
        rules = model.rules(max_rules)
    except TypeError:
        return {"rules": None}
    if not isinstance(rules, Rules):
        return {"rules": str(rules), "rules_kind": "text", "rules_text": str(rules)}
    return {
        "rules": [
            attrs.asdict(row) | {"conditions": list(map(str, row.conditions))} for row in rules.rows
        ],
        "rules_kind": rules.kind,
        "rules_text": str(rules),
        "rules_notes": list(rules.notes),
    }


def _ensemble(model: Any, y: Any) -> dict[str, Any]:
    return {
        "point": model.point,
        "metric": "crps",
        "members": model.members_,
        "centres": model.centres_,
        "optimistic_score": float(model.crps_),
        "baseline_score": float(crps(y, np.quantile(y, CRPS_LEVELS)).mean()),
    }


def _or_none(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
