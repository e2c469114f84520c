"""Score a fitted model of any kind, for `compare` and for scikit-learn."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Protocol

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from recla_core.arrays import Floats, check_numbers, check_weights
from recla_core.distributions.distribution import Distribution
from recla_core.fitting.metrics import CRPS_LEVELS, Metric, crps, resolve_metric
from recla_core.hooks.components import accepted
from recla_core.hooks.contracts import implements


class _Distributional(Protocol):
    def predict_distribution(self, X: Any, /) -> Distribution: ...


class _Tuned(Protocol):
    best_estimator_: Any


def score_model(
    model: Any,
    X: Any,
    y: Floats,
    metrics: Sequence[Metric],
    weights: Floats | None = None,
    required: bool = True,
) -> list[Any]:
    """Return each metric's value, from one prediction of points and one of distributions.

    A metric that needs a distribution which the model lacks gives None, unless it is `required`.
    """
    points = cache(lambda: np.asarray(model.predict(X), dtype=float).reshape(len(y)))
    distribution = cache(lambda: _distribution(model, X))

    def measure(metric: Metric) -> Any:
        if not metric.takes_distribution:
            return metric.measure(y, points())
        if distribution() is not None:
            return metric.measure(y, distribution())
        if metric.loss is crps:  # To CRPS, a point is a sure prediction.
            return crps(y, points()[:, None])
        if not required:
            return None
        raise ValueError(
            f"Metric {metric.name!r} needs a distribution, but {type(model).__name__} has neither "
            "predict_distribution nor predict(X, quantiles=...). Use 'crps' to score it."
        )

    return [
        None if (measures := measure(metric)) is None else float(metric.score(y, measures, weights))
        for metric in metrics
    ]


def _distribution(model: Any, X: Any) -> Distribution | None:
    if implements(model, _Distributional):
        return model.predict_distribution(X)
    if isinstance(model, Pipeline):
        return _distribution(model[-1], model[:-1].transform(X) if len(model) > 1 else X)
    if implements(model, _Tuned):
        return _distribution(model.best_estimator_, X)
    if "quantiles" not in accepted(model.predict):
        return None
    quantiles = np.sort(model.predict(X, quantiles=CRPS_LEVELS.tolist()))
    return Distribution.from_quantiles(quantiles, CRPS_LEVELS)


@attrs.frozen
class Scorer:
    """A metric as scikit-learn calls it."""

    metric: Any

    def __call__(
        self, estimator: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the metric, negated if it is a loss."""
        truth = check_numbers(np.ravel(y), "The target")
        metric = resolve_metric(self.metric, truth)
        [value] = score_model(
            estimator, X, truth, [metric], check_weights(sample_weight, len(truth))
        )
        return -value if metric.ideal is None else value


def scorer(metric: Any) -> Scorer:
    """Make a metric of distributions into the ``scoring`` of scikit-learn's tools.

    Parameters
    ----------
    metric : {"crps", "nll", "interval_score", "coverage", "width"} or callable
        Any metric that `compare` takes. Intervals are those of 90%.

    Returns
    -------
    callable
        ``(estimator, X, y) -> float``. As scikit-learn maximises, all but coverage are negated.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.model_selection import cross_val_score
    >>> from recla_core import ReclaRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = ReclaRegressor("lda", n_intervals=8)
    >>> bool(cross_val_score(model, X, y, scoring=scorer("coverage")).mean() > 0.85)
    True
    """
    if not callable(metric):  # Refuse a wrong name now, and not in each fold.
        resolve_metric(metric, np.ones(1))
    return Scorer(metric)
