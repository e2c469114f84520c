"""What a threshold can be tuned for, and the choice of the best one on a curve."""

from numbers import Real
from typing import Any, TypeAlias

import attrs
import numpy as np

from recla_core.arrays import Floats
from recla_core.threshold.curve import ThresholdCurve

METRICS = ("accuracy", "balanced_accuracy", "f1")
MEASURES = (*METRICS, "precision", "recall")
"""What a curve can report. Only `METRICS` can be tuned for alone."""
ROUNDING = 1e-12
"""The relative error to forgive in sums of weights."""
_WITHOUT_THRESHOLD = ("roc_auc", "auc", "average_precision", "log_loss", "brier_score")


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))


def _check_cost(_: Any, field: Any, cost: Any) -> None:
    if not (_is_number(cost) and cost > 0):
        raise ValueError(f"The {field.name} cost must be a number above 0, not {cost!r}.")


def _check_recall(_: Any, field: Any, recall: Any) -> None:
    if not (_is_number(recall) and 0 < recall <= 1):
        raise ValueError(
            f"The least recall must be above 0 and at most 1, such as 0.95, not {recall!r}."
        )


@attrs.frozen(kw_only=True)
class Costs:
    """Tune for the least total cost of the mistakes.

    Parameters
    ----------
    false_positive : float, default=1
        The cost of calling a negative row positive.
    false_negative : float, default=1
        The cost of missing a positive row.

    Examples
    --------
    >>> Costs(false_negative=10)
    Costs(false_positive=1, false_negative=10)
    """

    false_positive: float = attrs.field(default=1, validator=_check_cost)
    false_negative: float = attrs.field(default=1, validator=_check_cost)


@attrs.frozen
class LeastRecall:
    """Tune for the best precision among the thresholds that find enough of the positive rows.

    Parameters
    ----------
    recall : float
        The share to find, on held-out rows. On new rows it varies to either side of that.

    Examples
    --------
    >>> LeastRecall(0.95)
    LeastRecall(recall=0.95)
    """

    recall: float = attrs.field(validator=_check_recall)

    def is_met(self, curve: ThresholdCurve) -> Any:
        """Say which of the curve's thresholds find enough."""
        return curve.recall >= self.recall * (1 - ROUNDING)


Objective: TypeAlias = str | Costs | LeastRecall


def objective_of(threshold: Any) -> Objective | None:
    """Check the ``threshold`` parameter, and return what to tune for, or None for a number."""
    if _is_number(threshold):
        return None
    if isinstance(threshold, Costs | LeastRecall) or str(threshold) in METRICS:
        return threshold
    raise ValueError(
        f"{cannot_tune(threshold)} Give a finite number, {', '.join(map(repr, METRICS))}, "
        "a cost for each kind of mistake (Costs) or a least recall (LeastRecall)."
    )


def cannot_tune(threshold: Any) -> str:
    """Say why something is refused as a threshold."""
    name = str(threshold)
    if name.removeprefix("neg_") in _WITHOUT_THRESHOLD:
        return f"Can't tune for {name!r}: no threshold changes that metric."
    if name in ("recall", "precision"):
        return f"Can't tune for {name!r} alone: calling all rows positive, or almost none, wins."
    return f"The threshold can't be {threshold!r}."


def measure(curve: ThresholdCurve, objective: Objective) -> tuple[str, Floats]:
    """Return the name of the quantity that an objective judges by, and each threshold's value."""
    if isinstance(objective, Costs):
        total = objective.false_positive * curve.false_positives
        total += objective.false_negative * curve.false_negatives
        return "cost per row", total / curve.total
    name = "precision" if isinstance(objective, LeastRecall) else objective
    return name.replace("_", " "), getattr(curve, name)


def best_threshold(curve: ThresholdCurve, objective: Objective) -> float:
    """Return the best threshold. Of several that are equally good, the middle one is safest."""
    merit = measure(curve, objective)[1]
    if isinstance(objective, Costs):
        merit = -merit
    elif isinstance(objective, LeastRecall):
        merit = np.where(objective.is_met(curve), merit, -np.inf)
    best = np.flatnonzero(merit >= merit.max() - ROUNDING * abs(merit.max()))
    return float(curve.thresholds[best[len(best) // 2]])
