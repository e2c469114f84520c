"""Metrics of point predictions and of distributions."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers, take, weighted_mean
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.points import POINT_RULES
from recla_core.hooks.components import accepted
from recla_core.hooks.contracts import (
    InterpolatingLearner,
    Learner,
    ProbabilisticLearner,
    implements,
)
from recla_core.hooks.errors import blaming

CRPS_LEVELS = np.arange(1, 20) / 20
"""The levels of the metric "crps", which a model that has only quantiles can answer too."""
COVERAGE = 0.9
INTERVAL_LEVELS = CRPS_LEVELS[[0, -1]]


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


def _negative_log_likelihood(y: Floats, distribution: Distribution) -> Floats:
    return -distribution.logpdf(y)


def _width(y: Floats, ends: Floats) -> Floats:
    return ends[:, 1] - ends[:, 0]


def _covered(y: Floats, ends: Floats) -> Floats:
    return (y == y.clip(*ends.T)).astype(float)


def _interval_score(y: Floats, ends: Floats) -> Floats:
    return _width(y, ends) + 2 / (1 - COVERAGE) * np.abs(y - y.clip(*ends.T))


@attrs.frozen(eq=False)
class Metric:
    """A mean of row losses, raised to `power`. `best_points` are the rules that minimise it.

    The loss of one that `takes_distribution` gets that, or its quantiles if there are `levels`.
    Lower is better, unless there is an `ideal` value. A search can't use one that isn't
    `for_search`, since a useless model can do well on it.
    """

    name: str
    loss: Callable[..., Any]
    best_points: tuple[str, ...] = ("median",)
    power: float = 1.0
    takes_distribution: bool = False
    levels: Floats | None = None
    for_search: bool = True
    ideal: float | None = None

    def measure(self, y: Floats, prediction: Any) -> Any:
        """Return what `score` needs of each row's point or distribution: here, its loss."""
        return self.loss(y, prediction if self.levels is None else prediction.quantile(self.levels))

    def score(self, y: Floats, measures: Any, weights: Floats | None) -> Any:
        """Score some rows by their measures."""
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


@attrs.frozen(eq=False)
class CallableMetric(Metric):
    """A user's function of the truth and a prediction, which may not be a mean of row losses."""

    def measure(self, y: Floats, prediction: Any) -> Any:
        """Return what `score` needs of each row: here, its prediction."""
        return prediction

    def score(self, y: Floats, measures: Any, weights: Floats | None) -> Any:
        """Score some rows by their measures."""
        loss = self._loss_of(y, measures)
        with blaming(f"Metric {self.name!r}"):
            if weights is not None and "sample_weight" in accepted(self.loss):
                return np.mean(loss(sample_weight=weights))
            losses = np.asarray(loss(), dtype=float)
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

    def _loss_of(self, y: Floats, prediction: Any) -> Callable[..., Any]:
        if not self.takes_distribution:
            return partial(self.loss, y, prediction)
        if next(iter(inspect.signature(self.loss).parameters)) == "distribution":
            return partial(self.loss, prediction, y)
        return partial(self.loss, y, distribution=prediction)


_of_distribution = partial(Metric, takes_distribution=True)
_of_interval = partial(_of_distribution, levels=INTERVAL_LEVELS)
METRICS = {
    "mae": Metric("mae", _absolute),
    "mape": Metric("mape", _relative, ("relative_median",)),
    "rmse": Metric("rmse", _squared, ("mean",), power=0.5),
    "crps": _of_distribution("crps", crps, levels=CRPS_LEVELS),
    "nll": _of_distribution("nll", _negative_log_likelihood),
    "interval_score": _of_interval("interval_score", _interval_score),
    "coverage": _of_interval("coverage", _covered, for_search=False, ideal=COVERAGE),
    "width": _of_interval("width", _width, for_search=False),
}


def resolve_metric(choice: Any, y: Floats) -> Metric:
    """Return the metric that a name or a callable stands for, if it suits the target."""
    if callable(choice):
        name = getattr(choice, "__name__", type(choice).__name__)
        if "distribution" in accepted(choice):
            return CallableMetric(name, choice, takes_distribution=True)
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


def resolve_points(choice: Any, metric: Metric, learner: Learner) -> tuple[str, ...]:
    """Return the point rules to score, if the metric suits a search."""
    if not metric.for_search:
        raise ValueError(
            f"metric={metric.name!r} can't guide a search, since a useless model can do well on "
            "it. Use metric='interval_score', which weighs coverage against width."
        )
    if not isinstance(choice, str) or (choice != "auto" and choice not in POINT_RULES):
        raise ValueError(f"No point rule is named {choice!r}. Use auto, {', '.join(POINT_RULES)}.")
    if choice != "auto":
        return (choice,)
    if not implements(learner, ProbabilisticLearner):
        return ("class",)
    if implements(learner, InterpolatingLearner) and learner.prefers_interpolation:
        return tuple("interpolated_median" if p == "median" else p for p in metric.best_points)
    return metric.best_points
