"""Find what a fitted learner can say about itself, and put that into words."""

from numbers import Integral
from typing import Any

import attrs
import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.tree import BaseDecisionTree

from recla_core.arrays import Floats, Rows, take
from recla_core.data.columns import Column
from recla_core.data.encoding import Feature
from recla_core.distributions.marginal import Classes
from recla_core.hooks.contracts import CardLearner, ReadableLearner, implements
from recla_core.rules.card import Card
from recla_core.rules.card_rules import describe_card
from recla_core.rules.conditions import Wording
from recla_core.rules.page import Context, Rules
from recla_core.rules.tree_nodes import TreeNodes
from recla_core.rules.tree_rules import Tree, describe_tree

MAX_ERROR_ROWS = 10_000  # Enough to measure a short list's error to about 1%.


def describe(
    learner: Any,
    context: Context,
    max_rules: int | None,
    node_errors: Floats | None,
    full_error: float | None,
) -> Rules | str:
    """Turn a fitted learner into rules. A plugin's own text is returned as it is."""
    if max_rules is not None and not (isinstance(max_rules, Integral) and max_rules > 0):
        raise ValueError(f"max_rules must be a positive whole number or None, not {max_rules!r}.")
    found = _structure(learner)
    if found is None:
        raise TypeError(
            f"Only a scorecard or a tree has rules, and the learner is {type(learner).__name__}. "
            "Use learner='scorecard' or learner='tree'."
        )
    if isinstance(learner, Pipeline):
        context = _after_steps(learner, context)
    if isinstance(found, Card):
        return describe_card(found, context)
    if isinstance(found, Tree):
        return describe_tree(found, context, max_rules, node_errors, full_error)
    return found


def card_of(learner: Any) -> Card | None:
    """Return a learner's card, if it is a scorecard."""
    return learner.card_ if implements(learner, CardLearner) else None


def measure_nodes(
    learner: Any, classes: Classes, point: str, X: Rows, y: Floats, weights: Floats | None
) -> Floats | None:
    """Return each node's error on the training rows, if the learner is a tree."""
    tree = _structure(learner)
    if not isinstance(tree, Tree) or learner is None:
        return None
    rows = np.random.default_rng(0).permutation(len(y))[:MAX_ERROR_ROWS]
    return tree.errors(
        classes, point, _last_input(learner, take(X, rows)), y[rows], take(weights, rows)
    )


def _structure(learner: Any) -> Any:
    if learner is None:
        leaf = np.array([-1])
        return Tree.of_nodes(TreeNodes(leaf, leaf, leaf, np.zeros(1), np.ones((1, 1)), leaf + 1))
    last = learner[-1] if isinstance(learner, Pipeline) else learner
    if implements(last, ReadableLearner):
        found = last.rules()
        return Tree.of_nodes(found) if isinstance(found, TreeNodes) else found
    if isinstance(last, BaseDecisionTree):
        return Tree.of_sklearn(last, sees_gaps=last is not learner)
    return None


def _last_input(learner: Any, X: Rows) -> Rows:
    return learner[:-1].transform(X) if isinstance(learner, Pipeline) and len(learner) > 1 else X


def _after_steps(pipeline: Pipeline, context: Context) -> Context:
    """Speak of what a Pipeline's earlier steps made, since its last step sees only that."""
    names = [column.name for column in context.wording.columns]
    names = pipeline[:-1].get_feature_names_out(names) if len(pipeline) > 1 else names
    wording = Wording(
        [Column(name, "number") for name in names],
        [Feature(index, "value", np.nan) for index in range(len(names))],
    )
    return attrs.evolve(
        context, wording=wording, encode=lambda X: _last_input(pipeline, context.encode(X))
    )
