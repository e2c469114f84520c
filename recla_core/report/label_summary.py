"""A `ThresholdClassifier`'s results as plain data."""

from typing import Any

from numpy.typing import ArrayLike

from recla_core.hooks.components import label
from recla_core.report.checking import COUNTS, Check, measures
from recla_core.threshold import Costs, LeastRecall, ThresholdCurve
from recla_core.threshold.labels import positive_rows
from recla_core.threshold.objectives import best_threshold, objective_of

FEW = 0.5
"""A threshold finds few of a class when it misses more of its rows than it finds."""


def describe_labels(model: Any, y: ArrayLike, check: Check | None) -> dict[str, Any]:
    """Return the threshold, and its results on the checked rows or else on the fit's own folds."""
    if model.calibration_ is None:
        raise ValueError("This model has no held-out scores to sum up. Fit it again, on more rows.")
    curve, objective = model.calibration_.curve, objective_of(model.threshold)
    at, labels = curve.position(model.threshold_), model.classes_.tolist()
    negative, positive = labels if model.positive_index_ else labels[::-1]
    counts = check.figures() if check else {name: getattr(curve, name)[at] for name in COUNTS}
    found, missed, false_alarms, cleared = (float(counts[name]) for name in COUNTS)
    held_out, total = measures(counts), found + missed + false_alarms + cleared
    if isinstance(objective, Costs):
        cost = objective.false_positive * false_alarms + objective.false_negative * missed
        held_out["cost_per_row"] = cost / total
    summary = {
        "learner": label("learner", model.regressor)
        if model.regressor is not None
        else "least squares",
        "positive": positive,
        "negative": negative,
        "n_positive": int(positive_rows(y, model.classes_, positive).sum()),
        "threshold": model.threshold_,
        "tuned_for": _in_words(objective),
        "held_out_is_optimistic": objective is not None and check is None,
        "held_out": held_out,
        "held_out_counts": {name: round(counts[name]) for name in COUNTS},
        "baseline_accuracy": max(found + missed, false_alarms + cleared) / total,
        "finds_few_of": None,
    }
    if objective in (None, "accuracy"):  # Any other objective has weighed the rare class already.
        summary |= _rare_class(curve, at, negative, positive)
    if check:
        summary["tested"] = {name: counts[name] for name in ("n_rows", "n_refits")}
    return summary | _linear_terms(model)


def _in_words(objective: Any) -> str | None:
    if isinstance(objective, Costs):
        return f"costs of {objective.false_positive:g} and {objective.false_negative:g}"
    if isinstance(objective, LeastRecall):
        return f"a recall of at least {objective.recall:g}"
    return objective


def _rare_class(curve: ThresholdCurve, at: int, negative: Any, positive: Any) -> dict[str, Any]:
    """If the threshold finds few of the smaller class, say what a balanced one would find."""
    if curve.true_positives[0] <= curve.false_positives[0]:
        rare, found = positive, curve.recall
    else:
        rare, found = negative, curve.true_negatives / curve.false_positives[0]
    balanced = best_threshold(curve, "balanced_accuracy")
    now, then = float(found[at]), float(found[curve.position(balanced)])
    if now >= min(FEW, then):
        return {}
    return {
        "finds_few_of": rare,
        "if_balanced": {"threshold": balanced, "found": then, "found_now": now},
    }


def _linear_terms(model: Any) -> dict[str, Any]:
    terms: dict[str, Any] = {}
    if hasattr(model, "coef_"):
        slopes = dict(zip(model.coef_names_, model.coef_.tolist(), strict=True))
        terms |= {"intercept": model.intercept_, "coefficients": slopes}
    if hasattr(model, "boundary_"):
        side = "above" if model.coef_[0] > 0 else "below"
        terms["boundary"] = {"column": model.schema_.columns[0].name, side: model.boundary_}
    return terms
