"""Call a learner by its contract, whichever optional parts it has."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline

from recla_core.kernel.arrays import Floats, Integers, Rows, take
from recla_core.kernel.components import accepted, resolve, seeded

Answers = Callable[[Integers, Floats], Iterable[Floats]]
"""From labels and class medians to the test rows' probabilities, once for each setting."""


def resolve_learner(choice: Any, seed: int) -> Any:
    """Return a seeded copy of a learner."""
    learner = resolve("learner", choice)
    if hasattr(learner, "__sklearn_tags__") and is_regressor(learner):
        raise TypeError(f"The learner must be a classifier, but {learner!r} is a regressor.")
    return seeded(clone(learner, safe=False), seed)


def settings_of(learner: Any) -> list[dict[str, Any]]:
    """Return the parameter settings that the learner's `prepare` answers for."""
    return list(learner.settings()) if hasattr(learner, "settings") else [{}]


def fit_estimator(
    estimator: Any,
    X: Rows,
    y: Any,
    weights: Floats | None,
    *,
    class_values: Floats | None = None,
    setting: dict[str, Any] | None = None,
) -> Any:
    """Fit a copy. If it takes no weights, it gets the rows resampled by their weights."""
    model = clone(estimator, safe=False)
    if setting:
        model.set_params(**setting)
    last, prefix = model, ""
    while isinstance(last, Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
    names = accepted(last.fit)
    if weights is not None and "sample_weight" not in names:
        rows = _resample(weights, y if class_values is not None else None)
        X, y = take(X, rows), y[rows]
    offered = {"sample_weight": weights, "class_values": class_values}
    keywords = {prefix + k: v for k, v in offered.items() if k in names and v is not None}
    model.fit(X, y, **keywords)
    return model


def class_probabilities(model: Any, X: Rows, n_classes: int) -> Floats:
    """Return one column for each class. A model without probabilities is sure of its class."""
    if n_classes == 1:
        return np.ones((X.shape[0], 1))
    if hasattr(model, "predict_proba"):
        return check_probabilities(model.predict_proba(X), X.shape[0], n_classes)
    labels = np.asarray(model.predict(X)).reshape(-1, 1)
    return check_probabilities(labels == np.arange(n_classes), X.shape[0], n_classes)


def check_probabilities(answer: Any, n_rows: int, n_classes: int) -> Floats:
    """Return a learner's answer as floats, if it is a row of probabilities for each row."""
    probabilities = np.asarray(answer, dtype=float)
    if probabilities.shape != (n_rows, n_classes):
        raise ValueError(
            f"It gave probabilities of shape {probabilities.shape}, not {(n_rows, n_classes)}."
        )
    sums = probabilities @ np.ones(n_classes)
    if not (sums.min() > 0.999 and sums.max() < 1.001 and probabilities.min() > -1e-6):
        raise ValueError("It gave probabilities that are NaN, are negative or don't sum to 1.")
    return probabilities


def prepare(learner: Any, X_train: Rows, X_test: Rows, weights: Floats | None) -> Answers:
    """Let a learner do its work on a fold's X once, if it can, and return its answers."""
    settings = settings_of(learner)
    weighting = {} if weights is None else {"sample_weight": weights}

    def refit(labels: Integers, medians: Floats) -> Iterable[Floats]:
        for setting in settings:
            model = fit_estimator(
                learner, X_train, labels, weights, class_values=medians, setting=setting
            )
            yield class_probabilities(model, X_test, len(medians))

    if not hasattr(learner, "prepare") or not weighting.keys() <= accepted(learner.prepare):
        return refit
    answer = clone(learner, safe=False).prepare(X_train, X_test, **weighting)
    wants_values = "class_values" in accepted(answer)

    def reuse(labels: Integers, medians: Floats) -> Iterable[Floats]:
        answers = answer(labels, class_values=medians) if wants_values else answer(labels)
        answers = answers if hasattr(learner, "settings") else [answers]
        for _, each in zip(settings, answers, strict=True):
            yield check_probabilities(each, X_test.shape[0], len(medians))

    return reuse


def _resample(weights: Floats, labels: Integers | None) -> Integers:
    """Draw rows in proportion to their weights, at even steps, and keep every class."""
    steps = (np.arange(len(weights)) + 0.5) / len(weights)
    shuffled = np.random.default_rng(0).permutation(len(weights))
    rows = shuffled[(weights[shuffled].cumsum() / weights.sum()).searchsorted(steps)]
    if labels is not None:
        classes, first_rows = np.unique(labels, return_index=True)
        rows = np.concatenate([rows, first_rows[~np.isin(classes, labels[rows])]])
    return np.sort(rows)
