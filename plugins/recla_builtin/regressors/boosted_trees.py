"""Least-squares boosting that sizes itself by the table and stops by held-out error."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from recla_builtin.regressors.contrasts import Contrasts
from recla_builtin.trees import Grower, Ranked, Tree, Trees, generator
from recla_builtin.trees.limits import check_counts, check_rate, columns_in_split
from recla_core import Floats, check_weights

ROUNDS_TIMES_ROOT_OF_ROWS = 40_000
"""Bounds the trees so that time grows more slowly than the table: 400 for 10,000 rows."""
USUAL_COLUMNS = 25
"""If a split tries more columns than this, the table counts as that much longer."""
FEWEST_ROUNDS, MOST_ROUNDS = 30, 1000
"""Fewer trees can't converge at a safe rate, and more gain too little to keep."""
TOTAL_RATE, LEAST_RATE, GREATEST_RATE = 25.0, 0.06, 0.4
"""The rates of all the trees add up to about enough for a table with little noise."""
HELD_OUT_SHARE, FEWEST_HELD_OUT = 0.125, 5
"""Fewer rows than that would stop by chance, so a tiny table gets all its trees."""
SAMPLED_SHARE, MOST_SAMPLED = 0.6, 50_000
"""The rows that choose one tree's splits. Samples make the trees differ, and bound their cost."""
PENALTY = 2.0
"""A leaf's step is shrunk as if it had this many more rows, with no residual."""
PATIENCE = 4.0
"""Boosting stops when trees whose rates add up to this have brought no new best."""


class BoostedTrees(RegressorMixin, BaseEstimator):
    """Gradient boosting of trees with few, random cuts, which add up to a smooth fit.

    Each tree takes its splits from a sample of the rows, and each split tries some of the columns.
    An eighth of the rows choose no split, and their error says when to stop. The leaves' final
    values come from all the rows.

    Parameters
    ----------
    n_estimators : int, optional
        The most trees. By default 40,000 over the root of the number of rows, up to 1,000, then
        times `effort`, and at least 30.
    learning_rate : float, optional
        By default 25 over the most trees, from 0.06 to 0.4.
    max_depth : int, optional
        By default 6 for 1,000 rows, and one more each time that they double.
    max_features : int, float or str, optional
        The columns that a split tries, as for scikit-learn's forests. By default 1.3 times the
        root of their number.
    max_cuts : int or None, default=8
        The cuts that a column offers to a split. None finds the best one, as for sharp steps.
    contrasts : float, default=1.0
        For each column, add this many differences between the most correlated pairs of columns.
        Sparse tables, and those of over 100 columns, get none.
    effort : float, default=1.0
        Scales the default number of trees, and so the time.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    n_estimators_ : int
        The trees that were kept.
    """

    def __init__(
        self,
        n_estimators: int | None = None,
        learning_rate: float | None = None,
        max_depth: int | None = None,
        max_features: float | str | None = None,
        max_cuts: int | None = 8,
        contrasts: float = 1.0,
        effort: float = 1.0,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.max_features = max_features
        self.max_cuts = max_cuts
        self.contrasts = contrasts
        self.effort = effort
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def n_estimators_(self) -> int:
        """The trees that were kept."""
        return len(self.trees_.roots)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from rows of finite numbers, with optional weights."""
        check_counts(
            n_estimators=self.n_estimators, max_depth=self.max_depth, max_cuts=self.max_cuts
        )
        if not (self.contrasts >= 0 and self.effort > 0):
            raise ValueError("contrasts must be at least 0, and effort must be above 0.")
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, y_numeric=True)
        weights = check_weights(sample_weight, len(y))
        if weights is None:
            weights = np.ones(len(y))
        elif not weights.all():
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        self.contrasts_ = Contrasts.of(X, self.contrasts)
        self.origin_ = float(np.average(y, weights=weights))
        unit = np.abs(y - self.origin_).max() or 1.0
        data = Ranked(self._extend(X))
        trees, values = self._boost(data, (y - self.origin_) / unit, weights / weights.mean())
        self.trees_, self.values_ = Trees.join(trees, data.n_columns), unit * np.concatenate(values)
        return self

    def predict(self, X: Any) -> Floats:
        """Predict a number for each row."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self.origin_ + self.trees_.add_up(self._extend(X), self.values_)

    def _extend(self, X: Any) -> Any:
        return X if self.contrasts_ is None else self.contrasts_.extend(X)

    def _plan(self, data: Ranked, random: np.random.Generator) -> tuple[Grower, int, float]:
        """Return the grower, the most trees, and their rate."""
        usual = round(1.3 * data.n_columns**0.5)
        n_tried = columns_in_split(self.max_features or usual, data.n_columns)
        depth = self.max_depth or max(4, min(data.n_rows, MOST_SAMPLED).bit_length() - 4)
        grower = Grower(
            data, 1, random, min_rows=2, max_depth=depth, n_columns=n_tried, max_cuts=self.max_cuts
        )
        size = data.n_rows * max(1, n_tried / USUAL_COLUMNS)
        affordable = self.effort * min(ROUNDS_TIMES_ROOT_OF_ROWS / size**0.5, MOST_ROUNDS)
        n_rounds = self.n_estimators or max(FEWEST_ROUNDS, round(affordable))
        if self.learning_rate is None:
            return grower, n_rounds, min(max(TOTAL_RATE / n_rounds, LEAST_RATE), GREATEST_RATE)
        check_rate(self.learning_rate)
        return grower, n_rounds, self.learning_rate

    def _boost(self, data: Ranked, y: Floats, weights: Floats) -> tuple[list[Tree], list[Floats]]:
        """Return the trees, and the value of each node."""
        random, n_held = generator(self.random_state), int(HELD_OUT_SHARE * len(y))
        held, kept = np.split(random.permutation(len(y)), [n_held * (n_held >= FEWEST_HELD_OUT)])
        kept_weights, kept = weights.copy(), np.sort(kept)
        kept_weights[held] = 0
        share = min(SAMPLED_SHARE, MOST_SAMPLED / len(kept))
        grower, n_rounds, rate = self._plan(data, random)
        stumps: Grower | None = Grower(data, 1, random, min_rows=2, max_depth=1)
        trees: list[Tree] = []
        values: list[Floats] = []
        # `residuals` come from leaves that never saw the held-out rows; `final` from all rows.
        residuals, final, least_error, n_best = y.copy(), y.copy(), np.inf, 0
        while len(trees) < n_rounds and (len(trees) - n_best) * rate < PATIENCE:
            rows = kept[random.random(len(kept)) < share]
            # While one split explains most of the error, as a rare flag can, each tree starts
            # with it. Left to chance, its rows would be scattered before its column was drawn.
            start = stumps.grow(residuals[:, None], weights, rows) if stumps else None
            if start and 2 * start.root_gain <= weights[rows] @ residuals[rows] ** 2:
                stumps = start = None
            tree = grower.grow(residuals[:, None], weights, rows, start)
            leaves = tree.leaves(data.table)
            residuals -= rate * tree.means(leaves, residuals, kept_weights, PENALTY)[leaves]
            values.append(rate * tree.means(leaves, final, weights, PENALTY))
            final -= values[-1][leaves]
            trees.append(tree)
            if (error := float(weights[held] @ residuals[held] ** 2)) <= least_error:
                least_error, n_best = error, len(trees)
        # The best is noisy, and the final leaves, with more rows, can bear a few more trees.
        n_kept = (n_best + len(trees)) // 2
        return trees[:n_kept], values[:n_kept]
