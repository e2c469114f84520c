"""The rules for learners."""

from typing import Any

import numpy as np

from recla_core.arrays import Floats, Integers
from recla_core.data.encoding import Feature
from recla_core.distributions.marginal import Classes, Marginal
from recla_core.fitting.learning import (
    about_classes,
    class_probabilities,
    fit_estimator,
    prepare,
    resolve_learner,
    settings_of,
)
from recla_core.hooks.contracts import PreparingLearner, ReadableLearner, implements
from recla_core.rules.card import Card
from recla_core.rules.tree_nodes import TreeNodes
from recla_core.testing import inputs
from recla_core.testing.runner import (
    Case,
    Check,
    NotApplicable,
    expect,
    expect_close,
    shared_checks,
    show,
    unpickled,
)


def learner_checks(learner: Any) -> list[Check]:
    """List the rules. Each case has features, and labels 0 to k-1."""

    def case(n_rows: int, n_classes: int) -> Case:
        y = np.random.default_rng(0).permutation(n_rows) * n_classes // n_rows
        return {"X": inputs.features(y.astype(float)), "y": y}

    usual = case(90, 3)
    X, y = usual["X"], usual["y"]
    ordinary, weighted = [usual, case(60, 2)], [usual | {"sample_weight": inputs.weights(90)}]
    ties, constant, scales = inputs.awkward_features(X, y)
    few = [case(6, 2), {"X": X, "y": np.r_[3, y[1:]]}]
    return [
        Check("ordinary", "It gives each row a probability for each class.", _answer, ordinary),
        Check("ties", "It takes equal rows of different classes.", _answer, ties),
        Check("constant", "It takes constant columns.", _answer, constant),
        Check("few_rows", "It takes six rows, and a class of one row.", _answer, few),
        Check("scales", "It takes tiny and huge features.", _answer, scales),
        Check("weights", "It takes weights, or resampled rows.", _answer, weighted),
        Check("order", "Its columns are in the classes' numeric order.", _orders, [case(240, 12)]),
        Check("one_row", "A row gets the same answer alone as in a batch.", _one_row, [usual]),
        Check("fitted_copy", "A fitted model survives pickling.", _pickles_fitted, [usual]),
        Check("prepare", "prepare answers as fit does.", _prepares, [usual, *weighted]),
        Check("rules", "rules gives text, a valid TreeNodes or a Card.", _describes, [usual]),
        *shared_checks(_answer, weighted),
    ]


def _target(y: Integers) -> Floats:
    """Make a continuous target for labels, in classes of uneven widths."""
    return (y + np.random.default_rng(0).uniform(0.1, 0.9, len(y))) ** 1.5


def _classes(target: Floats, y: Integers, sample_weight: Floats | None) -> Classes:
    cuts = [target[y <= label].max() / 2 + target[y > label].min() / 2 for label in range(y.max())]
    return Marginal.of(target, sample_weight)[0].classes(np.array(cuts))


def _features(X: Floats) -> tuple[Feature, ...]:
    return tuple(Feature(column, "value") for column in range(X.shape[1]))


def _fit(
    learner: Any,
    X: Floats,
    y: Integers,
    sample_weight: Floats | None = None,
    setting: dict[str, Any] | None = None,
    target: Floats | None = None,
) -> Any:
    target = _target(y) if target is None else target
    offered = {
        **about_classes(_classes(target, y, sample_weight), target),
        "features": _features(X),
    }
    return fit_estimator(
        resolve_learner(learner, 0), X, y, sample_weight, setting=setting, **offered
    )


def _answer(learner: Any, X: Floats, y: Integers, sample_weight: Floats | None = None) -> Floats:
    n_classes = int(y.max()) + 1
    return class_probabilities(_fit(learner, X, y, sample_weight), X, n_classes)


def _orders(learner: Any, X: Floats, y: Integers) -> None:
    expected = _answer(learner, X, y) @ np.arange(y.max() + 1)
    means = np.bincount(y, expected) / np.bincount(y)
    expect(
        (np.maximum.accumulate(means) - means).max() < 2,
        f"The rows of classes 0 to {y.max()} get the mean classes {show(means.round(1))}, "
        "which should rise. Are the labels sorted as text?",
    )


def _one_row(learner: Any, X: Floats, y: Integers) -> None:
    model, n_classes = _fit(learner, X.copy(), y), int(y.max()) + 1
    alone = [class_probabilities(model, X[[row]], n_classes)[0] for row in range(8)]
    expect_close(class_probabilities(model, X, n_classes)[:8], np.array(alone), "on its own")


def _pickles_fitted(learner: Any, X: Floats, y: Integers) -> None:
    model, n_classes = _fit(learner, X, y), int(y.max()) + 1
    first, second = (class_probabilities(m, X.copy(), n_classes) for m in (model, unpickled(model)))
    expect_close(first, second, "after pickling")


def _prepares(learner: Any, X: Floats, y: Integers, sample_weight: Floats | None = None) -> None:
    if not implements(learner, PreparingLearner):
        raise NotApplicable("It has no prepare.")
    learner, X_test = resolve_learner(learner, 0), X[:20] + 0.0123
    target = _target(y)
    answer = prepare(learner, X.copy(), X_test.copy(), target, sample_weight, _features(X))
    # One prepared fold serves many candidates, so each must leave nothing behind.
    for labels in (y, y.clip(max=1), y):
        answers = list(answer(labels, _classes(target, labels, sample_weight)))
        for setting, prepared in zip(settings_of(learner), answers, strict=True):
            model = _fit(learner, X.copy(), labels, sample_weight, setting, target)
            fitted = class_probabilities(model, X_test, int(labels.max()) + 1)
            expect_close(
                prepared.probabilities(), fitted, f"from fit{f' with {setting}' if setting else ''}"
            )


def _describes(learner: Any, X: Floats, y: Integers) -> None:
    if not implements(learner, ReadableLearner):
        raise NotApplicable("It has no rules.")
    rules = _fit(learner, X, y).rules()
    expect(isinstance(rules, str | TreeNodes | Card), f"It gave a {type(rules).__name__}.")
    if isinstance(rules, TreeNodes):
        rules.check(X.shape[1])
    if isinstance(rules, Card):
        expect(np.isfinite(rules.positions(X)).all(), "Its card gives a row no finite total.")
    if not isinstance(rules, str):
        shape = rules.probabilities.shape
        expect(shape[1:] == (y.max() + 1,), f"Its probabilities have the shape {shape}.")
