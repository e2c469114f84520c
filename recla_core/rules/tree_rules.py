"""A tree as rules that a person can read."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from recla_core.arrays import Floats, Integers, Rows
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes
from recla_core.distributions.points import POINT_RULES
from recla_core.rules.card import Bound
from recla_core.rules.conditions import Condition, spell
from recla_core.rules.page import LINE_WIDTH, RANGE_LEVELS, Context, Rules, rounded, wrap
from recla_core.rules.tree_nodes import TreeNodes
from recla_core.text import counted, number, printable


@attrs.frozen
class Rule:
    """If all `conditions` hold, the model predicts about `prediction`.

    Attributes
    ----------
    conditions : tuple of Condition
    low, high : float
        The middle 80% of the rule's distribution, stretched to hold `prediction`.
    prediction : float
    n_rows : int
        The training rows that the rule covers.
    exact : bool
        True if `prediction` is what the model gives every such row; False if it sums up finer
        rules.
    """

    conditions: tuple[Condition, ...]
    low: float
    high: float
    prediction: float
    n_rows: int
    exact: bool

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions)) or "always"


@attrs.frozen
class Tree:
    """A tree, with a function from rows to a sparse matrix of the nodes that each passes through.

    `gaps_left` is for a tree that gets gaps unfilled, and says where each node sends them.
    """

    nodes: TreeNodes
    paths: Callable[[Rows], Any]
    gaps_left: Any = None

    @classmethod
    def of_nodes(cls, nodes: TreeNodes) -> "Tree":
        """Follow a learner's own nodes."""

        def paths(X: Rows) -> Any:
            rows = np.arange(X.shape[0])
            steps = [(rows, at := np.zeros_like(rows))]
            while (inner := nodes.left[at] != -1).any():
                rows, at = rows[inner], at[inner]
                is_left = np.asarray(X[rows, nodes.feature[at]]).ravel() <= nodes.threshold[at]
                steps.append((rows, at := np.where(is_left, nodes.left[at], nodes.right[at])))
            places = tuple(np.hstack(steps))
            shape = X.shape[0], len(nodes.left)
            return sparse.csr_array((np.ones(len(places[0])), places), shape=shape)

        return cls(nodes, paths)

    @classmethod
    def of_sklearn(cls, learner: Any, sees_gaps: bool) -> "Tree":
        """Read a scikit-learn tree, which rounds each value to float32 before it compares."""
        nodes = TreeNodes.from_sklearn(learner.tree_)
        nodes = attrs.evolve(nodes, threshold=np.array(list(map(_last_to_pass, nodes.threshold))))
        gaps_left = learner.tree_.missing_go_to_left if sees_gaps else None
        return cls(nodes, learner.decision_path, gaps_left)

    def errors(
        self, classes: Classes, point: str, X: Rows, y: Floats, weights: Floats | None
    ) -> Floats:
        """Return what each node, if it were a leaf, would add to the mean absolute error."""
        predictions = POINT_RULES[point](self.nodes.probabilities, classes)
        for node, _, shared in self.nodes.summarise(predictions, None):
            predictions[node] = shared
        rows, nodes = self.paths(X).nonzero()
        shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        misses = shares[rows] * np.abs(y[rows] - predictions[nodes])
        return np.bincount(nodes, misses, len(predictions)).astype(np.float64)

    def gaps_that_reach(self, node: int, parents: Integers) -> dict[int, bool] | None:
        """Say for each feature on the way to a node whether a gap in it goes that way."""
        if self.gaps_left is None:
            return None
        passes: dict[int, bool] = {}
        while node:
            parent = parents[node]
            feature, is_left = self.nodes.feature[parent], self.nodes.left[parent] == node
            passes[feature] = passes.get(feature, True) and is_left == self.gaps_left[parent]
            node = parent
        return passes


def describe_tree(
    tree: Tree,
    context: Context,
    max_rules: int | None,
    node_errors: Floats | None,
    full_error: float | None,
) -> Rules:
    """Put a tree, or its most important splits, into the table's own words."""
    nodes, classes = tree.nodes, context.classes
    predictions = POINT_RULES[context.point](nodes.probabilities, classes)
    ends = nodes.summarise(predictions, max_rules)
    ends.sort(key=lambda end: (-nodes.n_rows[end[0]], predictions[end[0]]))
    listed = np.array([node for node, _, _ in ends])
    # Calibration is learnt on the leaves. Higher nodes have rows enough to speak for themselves.
    ranges = np.where(
        nodes.left[listed, None] == -1,
        context.calibrated(nodes.probabilities[listed]).quantile(RANGE_LEVELS),
        Distribution.of_classes(nodes.probabilities[listed], classes).quantile(RANGE_LEVELS),
    )
    parents = np.zeros(len(nodes.left) + 1, dtype=int)  # The spare last one takes the leaves' -1.
    parents[nodes.left] = parents[nodes.right] = np.arange(len(nodes.left))
    rules = []
    for (node, limits, shared), (low, high) in zip(ends, ranges.tolist(), strict=True):
        bounds = [Bound((feature,), *pair) for feature, pair in limits.items()]
        gaps = tree.gaps_that_reach(node, parents)
        asked = context.wording.conditions(bounds, max_rules is not None, gaps)
        value = float(predictions[node] if shared is None else shared)
        n_rows, is_exact = int(nodes.n_rows[node]), shared is not None
        rules.append(Rule(asked, min(low, value), max(high, value), value, n_rows, is_exact))

    notes, error = ["Each range holds about 80% of such rows."], None
    if not all(rule.exact for rule in rules):
        notes.append("'About' sums up finer rules; rules(max_rules=None) lists them all.")
        if node_errors is not None:
            error = float(node_errors[listed].sum())
            notes.append(f"This short list misses training rows by {number(error)} on average.")
        if full_error is not None:
            notes.append(f"The whole tree misses held-out rows by {number(full_error)}.")
    if tree.gaps_left is None:
        notes += context.wording.gap_note(each for _, limits, _ in ends for each in limits)

    def met(X: object) -> Floats:
        return tree.paths(context.encode(X))[:, listed].toarray()

    text = _page(rules, notes, printable(context.target))
    if len(classes.marginal.values) == 1:
        text = f"{printable(context.target)} is always {spell(rules[0].prediction)}."
    return Rules(text, rows=tuple(rules), notes=tuple(notes), error=error, _evaluate=met)


def _last_to_pass(threshold: float) -> float:
    """Return a decimal that parts values as `threshold` parts their nearest float32."""
    if not np.isfinite(threshold):
        return threshold
    below = np.float32(threshold)
    below = below if float(below) <= threshold else np.nextafter(below, np.float32(-np.inf))
    if np.float32(short := float(f"{below:.6g}")) == below:
        return short
    width = float(np.nextafter(below, np.float32(np.inf))) - float(below)
    return float(f"{float(below) + 0.499 * width:.12g}")


def _page(rules: Sequence[Rule], notes: Sequence[str], target: str) -> str:
    blocks = [wrap(" ".join([f"{counted(len(rules), 'rule')} for {target}.", *notes]))]
    numbers = rounded(np.array([[rule.low, rule.high, rule.prediction] for rule in rules]))
    for rule, shown in zip(rules, numbers, strict=True):
        lines = [f"if {rule.conditions[0]}" if rule.conditions else "always"]
        for condition in map(str, rule.conditions[1:]):
            if len(lines[-1]) + len(f" and {condition}") > LINE_WIDTH:
                lines.append("  ")
            lines[-1] += f" and {condition}"
        low, high, prediction = map(spell, shown)
        prediction = spell(rule.prediction) if rule.exact else f"about {prediction}"
        lines = [wrap(line, rest="      ") for line in lines]
        lines.append(
            f"   then {target} in [{low}, {high}], predict {prediction} ({rule.n_rows} rows)"
        )
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)
