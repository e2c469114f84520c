"""A fitted model's results as plain data."""

from contextlib import suppress
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from recla_core.fitting.estimator import DistributionRegressor
from recla_core.fitting.metrics import CRPS_LEVELS, crps
from recla_core.hooks.components import label
from recla_core.plots.search import by_method
from recla_core.report.checking import check_on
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
    model : fitted ReclaRegressor or ReclaEnsemble
    y : array-like of shape (n_rows,)
        The target that it was fitted on.
    X_test, y_test : array-like, optional
        Rows that it has never seen. They add the key "held_out".
    max_rules : int or None, default=8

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
    if not isinstance(model, DistributionRegressor):
        raise TypeError(f"Expected a ReclaRegressor or ReclaEnsemble, not {type(model).__name__}.")
    check_is_fitted(model, "schema_")
    if (X_test is None) != (y_test is None):
        raise ValueError("Give both X_test and y_test, or neither.")
    values = np.asarray(y, dtype=float).ravel()
    summary = {
        "estimator": type(model).__name__,
        "target": model.target_name_,
        "n_rows": len(values),
        "columns": [{"name": each.name, "kind": each.kind} for each in model.schema_.columns],
    }
    searched = hasattr(model, "trials_")
    summary |= _search(model, values, max_rules) if searched else _ensemble(model, values)
    if y_test is not None:
        summary["held_out"] = check_on(model, values, X_test, y_test).figures()
    return summary


def _search(model: Any, y: Any, max_rules: int | None) -> dict[str, Any]:
    best, intervals = model.best_trial_, model.intervals_
    counts = np.bincount(intervals.assign(y), minlength=len(intervals))
    parts = (intervals.labels, counts.tolist(), model.class_values_.tolist(), best.interval_errors)
    return {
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
        "rules": _rules(model, max_rules),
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


def _rules(model: Any, max_rules: int | None) -> list[dict[str, Any]] | str | None:
    """Return a tree's rules, a plugin learner's own description, or None if there is neither."""
    with suppress(TypeError):
        rules = model.rules(max_rules)
        return list(map(attrs.asdict, rules.rows)) if hasattr(rules, "rows") else str(rules)
    return None


def _ensemble(model: Any, y: Any) -> dict[str, Any]:
    return {
        "metric": "crps",
        "members": model.members_,
        "centres": model.centres_,
        "optimistic_score": float(model.crps_),
        "baseline_score": float(crps(y, np.quantile(y, CRPS_LEVELS)).mean()),
    }


def _or_none(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
