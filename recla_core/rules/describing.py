"""A tree as rules that a person can read."""

import textwrap
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import attrs
import numpy as np
from sklearn.pipeline import Pipeline

from recla_core.arrays import Floats
from recla_core.data.columns import Column
from recla_core.data.encoding import Encoder, Feature
from recla_core.data.schema import Schema
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes
from recla_core.distributions.points import POINT_RULES
from recla_core.rules.conditions import conditions
from recla_core.rules.tree_nodes import TreeNodes

LINE_WIDTH = 100


@attrs.frozen
class Rule:
    """If all `conditions` hold, the model predicts about `prediction`.

    Attributes
    ----------
    conditions : tuple of str
    low, high : float
        The middle 80% of the rule's distribution, stretched to hold `prediction`.
    prediction : float
    n_rows : int
        The training rows that the rule covers.
    exact : bool
        True if `prediction` is what the model gives every such row; False if it sums up finer
        rules.
    """

    conditions: tuple[str, ...]
    low: float
    high: float
    prediction: float
    n_rows: int
    exact: bool


class Rules(str):
    """Rules as text, which prints as it reads.

    Attributes
    ----------
    rows : tuple of Rule
        The same rules as data, those with most rows first.
    """

    rows: tuple[Rule, ...] = ()

    def __repr__(self) -> str:
        return str(self)


def describe(
    learner: Any,
    schema: Schema,
    encoder: Encoder,
    classes: Classes,
    calibrated: Callable[[Floats], Distribution],
    point: str,
    target: str,
    max_rules: int | None,
) -> Rules | str:
    """Turn a fitted learner into rules."""
    if max_rules is not None and not (isinstance(max_rules, Integral) and max_rules > 0):
        raise ValueError(f"max_rules must be a positive whole number or None, not {max_rules!r}.")
    features = encoder.features
    if isinstance(learner, Pipeline):
        # Its tree sees what the earlier steps made, so the rules must speak of that.
        names = [column.name for column in schema.columns]
        names = learner[:-1].get_feature_names_out(names) if len(learner) > 1 else names
        schema = attrs.evolve(schema, columns=tuple(Column(name, "number") for name in names))
        features = tuple(Feature(index, "value") for index in range(len(names)))
        learner = learner[-1]
    nodes = _nodes(learner, classes)
    if not isinstance(nodes, TreeNodes):
        return nodes
    predictions = POINT_RULES[point](nodes.probabilities, classes)
    # Calibration is learnt on the leaves. Higher nodes have rows enough to speak for themselves.
    ranges = np.where(
        nodes.left[:, None] == -1,
        calibrated(nodes.probabilities).quantile([0.1, 0.9]),
        Distribution.of_classes(nodes.probabilities, classes).quantile([0.1, 0.9]),
    )
    rules = []
    for node, bounds, shared in nodes.summarise(predictions, max_rules):
        prediction = float(predictions[node] if shared is None else shared)
        low, high = ranges[node]
        rules.append(
            Rule(
                tuple(conditions(bounds, schema, features, brief=max_rules is not None)),
                min(float(low), prediction),
                max(float(high), prediction),
                prediction,
                int(nodes.n_rows[node]),
                exact=shared is not None,
            )
        )
    rules.sort(key=lambda rule: (-rule.n_rows, rule.prediction))
    page = Rules(_page(rules, target, classes))
    page.rows = tuple(rules)
    return page


def _nodes(learner: Any, classes: Classes) -> Any:
    if learner is None:
        leaf = np.array([-1])
        return TreeNodes(
            leaf, leaf, leaf, np.zeros(1), np.ones((1, len(classes))), np.zeros(1, int)
        )
    if hasattr(learner, "rules"):
        return learner.rules()
    if hasattr(learner, "tree_"):
        return TreeNodes.from_sklearn(learner.tree_)
    raise TypeError(
        f"Only a tree has rules, and the learner is {type(learner).__name__}. Use learner='tree'."
    )


def _page(rules: Sequence[Rule], target: str, classes: Classes) -> str:
    values = classes.marginal.values
    if len(values) == 1:
        return f"{target} is always {values[0]:.15g}."
    # Four digits of the variation, and more if the values lie far from 0 beside it.
    digits = 4 + int(np.log10(max(1, np.abs(values).max() / (values[-1] - values[0]))))

    def show(value: float) -> str:
        return f"{float(f'{value:.{digits}g}'):.16g}"

    heading = f"{len(rules)} rules for {target}. Each range holds about 80% of such rows."
    if not all(rule.exact for rule in rules):
        heading += " 'About' sums up finer rules; rules(max_rules=None) lists them all."
    blocks = [textwrap.fill(heading, LINE_WIDTH)]
    for rule in rules:
        lines = [f"if {rule.conditions[0]}" if rule.conditions else "always"]
        for condition in rule.conditions[1:]:
            if len(lines[-1]) + len(condition) + 5 > LINE_WIDTH:
                lines.append("  ")
            lines[-1] += f" and {condition}"
        lines.append(
            f"   then {target} in [{show(rule.low)}, {show(rule.high)}], predict "
            f"{'about ' * (not rule.exact)}{show(rule.prediction)} ({rule.n_rows} rows)"
        )
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)
