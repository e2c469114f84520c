"""Losses in the target's units."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers, take, weighted_mean
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes
from recla_core.distributions.points import POINT_RULES
from recla_core.hooks.components import accepted
from recla_core.hooks.errors import blaming

CRPS_LEVELS = np.arange(1, 20) / 20


def crps(y: Floats, quantiles: Floats) -> Floats:
    """Return each row's CRPS: twice its mean pinball loss over `CRPS_LEVELS`."""
    misses = y[:, None] - quantiles
    return 2 * np.maximum(CRPS_LEVELS * misses, (CRPS_LEVELS - 1) * misses).mean(axis=1)


def _absolute(y: Floats, prediction: Floats) -> Floats:
    return np.abs(y - prediction)


def _relative(y: Floats, prediction: Floats) -> Floats:
    return np.abs((y - prediction) / y)


def _squared(y: Floats, prediction: Floats) -> Floats:
    return (y - prediction) ** 2


@attrs.frozen
class Metric:
    """A mean of row losses, raised to `power`. `best_points` are the rules that minimise it."""

    name: str
    loss: Callable[..., Any]
    best_points: tuple[str, ...]
    power: float = 1.0

    def measure(self, y: Floats, probabilities: Floats, classes: Classes, point: str) -> Floats:
        """Return what `score` needs of each row: here, its loss."""
        if self.loss is crps:
            return crps(y, Distribution.of_classes(probabilities, classes).quantile(CRPS_LEVELS))
        return self.loss(y, POINT_RULES[point](probabilities, classes))

    def score(self, y: Floats, measures: Floats, weights: Floats | None) -> Any:
        """Score the rows along the last axis of `measures`."""
        return weighted_mean(measures, weights) ** self.power

    def score_parts(
        self, y: Floats, measures: Floats, weights: Floats | None, parts: Integers, n_parts: int
    ) -> Floats:
        """Score the rows of each part. A part without rows gets NaN."""
        totals = np.bincount(parts, measures if weights is None else measures * weights, n_parts)
        sizes = np.bincount(parts, weights, n_parts)
        return (totals / np.where(sizes > 0, sizes, np.nan)) ** self.power

    def paired_losses(self, y: Floats, measures: Floats, weights: Floats | None) -> Floats:
        """Return a fold's losses for a race: by row, or by block if there are over 2,000 rows."""
        losses = measures if weights is None else measures * weights / weights.mean()
        size = -(-len(y) // 2000)
        return losses[: len(y) // size * size].reshape(-1, size).mean(axis=1)


@attrs.frozen
class CallableMetric(Metric):
    """A user's ``(y_true, y_pred)`` function, which may not be a mean of row losses."""

    def measure(self, y: Floats, probabilities: Floats, classes: Classes, point: str) -> Floats:
        """Return what `score` needs of each row: here, its prediction."""
        return POINT_RULES[point](probabilities, classes)

    def score(self, y: Floats, measures: Floats, weights: Floats | None) -> Any:
        """Score the rows along the last axis of `measures`."""
        if measures.ndim > 1:
            return np.array([self.score(y, each, weights) for each in measures])
        with blaming(f"Metric {self.name!r}"):
            if weights is not None and "sample_weight" in accepted(self.loss):
                return np.mean(self.loss(y, measures, sample_weight=weights))
            losses = np.asarray(self.loss(y, measures), dtype=float)
            if weights is not None and losses.ndim == 0:
                raise TypeError("With weights, it must take sample_weight or return row losses.")
            return weighted_mean(losses, weights) if losses.ndim else float(losses)

    def score_parts(
        self, y: Floats, measures: Floats, weights: Floats | None, parts: Integers, n_parts: int
    ) -> Floats:
        """Score the rows of each part. A part without rows gets NaN."""
        scores = np.full(n_parts, np.nan)
        for part in np.unique(parts):
            rows = parts == part
            scores[part] = self.score(y[rows], measures[rows], take(weights, rows))
        return scores

    def paired_losses(self, y: Floats, measures: Floats, weights: Floats | None) -> Floats:
        """Return a fold's losses for a race, from up to 20 blocks of its rows."""
        n_blocks = min(20, len(y))
        return self.score_parts(y, measures, weights, np.arange(len(y)) % n_blocks, n_blocks)


METRICS = {
    "mae": Metric("mae", _absolute, ("median",)),
    "mape": Metric("mape", _relative, ("relative_median",)),
    "rmse": Metric("rmse", _squared, ("mean",), power=0.5),
    "crps": Metric("crps", crps, ("median",)),
}


def resolve_metric(choice: Any, y: Floats) -> Metric:
    """Return the metric that a name or a callable stands for, if it suits the target."""
    if callable(choice):
        name = getattr(choice, "__name__", type(choice).__name__)
        metric = CallableMetric(name, choice, ("median", "mean", "class"))
        if metric.score(y, y, None) > metric.score(y, np.roll(y, 1), None):
            raise ValueError(
                f"Metric {name!r} gives perfect predictions a higher value than wrong ones. "
                "The search minimises, so pass a loss, such as the metric's negative."
            )
        return metric
    if not isinstance(choice, str) or choice not in METRICS:
        raise ValueError(f"No metric is named {choice!r}. Use {', '.join(METRICS)} or a callable.")
    if choice == "mape" and not y.all():
        raise ValueError(
            f"metric='mape' divides by the target, which is zero in row {(y == 0).argmax()}. "
            "Use metric='mae' instead."
        )
    return METRICS[choice]


def resolve_points(choice: Any, metric: Metric, has_probabilities: bool) -> tuple[str, ...]:
    """Return the point rules to score."""
    if not isinstance(choice, str) or (choice != "auto" and choice not in POINT_RULES):
        raise ValueError(f"No point rule is named {choice!r}. Use auto, {', '.join(POINT_RULES)}.")
    if choice != "auto":
        return (choice,)
    return metric.best_points if has_probabilities else ("class",)
