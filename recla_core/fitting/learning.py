"""Call a learner by its contract, whichever optional parts it has."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline

from recla_core.arrays import Floats, Integers, Rows, take
from recla_core.data.encoding import Feature
from recla_core.distributions.lookup import Lookup
from recla_core.distributions.marginal import Classes
from recla_core.hooks.components import accepted, resolve, seeded
from recla_core.hooks.contracts import (
    Learner,
    PreparingLearner,
    ProbabilisticLearner,
    TunableLearner,
    implements,
)

Answers = Callable[[Integers, Classes], Iterable[Lookup]]
"""From the training labels and their classes to the test rows' probabilities, for each setting."""


def resolve_learner(choice: Any, seed: int) -> Learner:
    """Return a seeded copy of a learner."""
    learner = resolve("learner", choice)
    if hasattr(learner, "__sklearn_tags__") and is_regressor(learner):
        raise TypeError(f"The learner must be a classifier, but {learner!r} is a regressor.")
    return seeded(clone(learner, safe=False), seed)


def settings_of(learner: Learner) -> list[dict[str, Any]]:
    """Return the parameter settings that the learner's `prepare` answers for."""
    return list(learner.settings()) if implements(learner, TunableLearner) else [{}]


def about_classes(classes: Classes, target: Floats) -> dict[str, Floats]:
    """Return all that a learner may ask to know about its labels."""
    return {"class_values": classes.medians, "cuts": classes.cuts, "target": target}


def fit_estimator(
    estimator: Any,
    X: Rows,
    y: Any,
    sample_weight: Floats | None = None,
    *,
    setting: dict[str, Any] | None = None,
    **offered: Any,
) -> Any:
    """Fit a copy of any estimator, with the keywords that its `fit` names.

    Parameters
    ----------
    estimator : estimator
        In a Pipeline, the last step gets the keywords.
    X : array-like, sparse matrix or data frame
    y : ndarray of shape (n_rows,)
    sample_weight : ndarray of shape (n_rows,), optional
        Passed with a mean of 1, so that their scale changes nothing. An estimator that takes no
        weights gets the rows resampled by them; if `y` holds whole numbers, each of those stays.
    setting : dict, optional
        Parameters to set on the copy.
    **offered
        Any of ``class_values``, ``cuts``, ``target`` and ``features``.

    Returns
    -------
    estimator
    """
    model = clone(estimator, safe=False)
    if setting:
        model.set_params(**setting)
    last, prefix = model, ""
    while isinstance(last, Pipeline):
        prefix, last = f"{prefix}{last.steps[-1][0]}__", last.steps[-1][1]
    names = accepted(last.fit)
    if sample_weight is not None and "sample_weight" in names:
        offered["sample_weight"] = sample_weight / sample_weight.mean()
    elif sample_weight is not None:
        rows = _resample(sample_weight, y if y.dtype.kind in "biu" else None)
        X, y = take(X, rows), y[rows]
        if "target" in offered:
            offered["target"] = offered["target"][rows]
    # With metadata routing on, a Pipeline refuses keywords that are addressed to a step.
    with config_context(enable_metadata_routing=False):
        model.fit(X, y, **{prefix + name: offered[name] for name in offered.keys() & names})
    return model


def class_probabilities(model: Any, X: Rows, n_classes: int) -> Floats:
    """Return one column for each class. A model without probabilities is sure of its class."""
    if n_classes == 1:
        return np.ones((X.shape[0], 1))
    if implements(model, ProbabilisticLearner):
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


def prepare(
    learner: Learner,
    X_train: Rows,
    X_test: Rows,
    target: Floats,
    weights: Floats | None,
    features: Sequence[Feature] = (),
) -> Answers:
    """Let a learner do its work on a fold's X once, if it can, and return its answers."""
    settings = settings_of(learner)
    weighting = {} if weights is None else {"sample_weight": weights / weights.mean()}

    def refit(labels: Integers, classes: Classes) -> Iterable[Lookup]:
        for setting in settings:
            offered = {**about_classes(classes, target), "features": features}
            model = fit_estimator(learner, X_train, labels, weights, setting=setting, **offered)
            yield Lookup.of_rows(class_probabilities(model, X_test, len(classes)))

    if not implements(learner, PreparingLearner) or weighting.keys() - accepted(learner.prepare):
        return refit
    answer = clone(learner, safe=False).prepare(X_train, X_test, **weighting)
    names = accepted(answer)

    def reuse(labels: Integers, classes: Classes) -> Iterable[Lookup]:
        offered = {**about_classes(classes, target), "features": features}
        answers = answer(labels, **{name: offered[name] for name in offered.keys() & names})
        answers = answers if implements(learner, TunableLearner) else [answers]
        for _, each in zip(settings, answers, strict=True):
            if isinstance(each, Lookup):
                check_probabilities(each.table, len(each.table), len(classes))
                yield each
            else:
                yield Lookup.of_rows(check_probabilities(each, X_test.shape[0], len(classes)))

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
