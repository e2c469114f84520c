"""`explain` and `feature_importances_`, the same for every estimator."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, cast

import attrs
import numpy as np
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Floats, Rows, take
from recla_core.data.dataset import Dataset
from recla_core.data.schema import Schema
from recla_core.explaining.cells import as_cells
from recla_core.explaining.explanation import Explanation
from recla_core.explaining.reference import FEWEST_ROWS, Findings, Reference
from recla_core.explaining.shapley import Mask, Predict, differences, orders, shapley_values
from recla_core.pickling import DropsCaches
from recla_core.text import number

STEPS_PER_ROW = 96
"""The predictions to spend on explaining one row, unless two walks alone take more."""
MOST_PAIRS = 6
"""More pairs of walks than this change a contribution far less than a refit does."""
STEPS_PER_SURVEY = 8192
"""The predictions to spend on a look at the reference rows, with the same exception."""
ROWS_SCREENED = 32
MAX_CELLS = 200_000_000


@attrs.frozen(eq=False, slots=False)
class Explainer:
    """Explains a function of rows, as `schema` reads them, against the `reference` rows."""

    predict: Predict
    schema: Schema
    reference: Reference

    @cached_property
    def typical(self) -> Rows:
        """The row from which every explanation starts."""
        return self.reference.typical_row(self.schema)

    @cached_property
    def used(self) -> Mask:
        """The columns that were seen to matter. Any other is still found where it does."""
        if self.reference.findings:
            return self.reference.findings.used
        none = np.zeros(len(self.schema.columns), dtype=bool)
        rows = self.reference.rows[: int(np.clip(STEPS_PER_SURVEY // len(none), 2, ROWS_SCREENED))]
        values = shapley_values(self.of_cells, rows, self.typical, none, orders(none, 1)[:1])
        return np.count_nonzero(values, axis=0) > 0

    @cached_property
    def steps_per_walk(self) -> float:
        """The predictions that one walk to a usual row takes."""
        if self.reference.findings:
            return self.reference.findings.steps_per_walk
        steps = differences(self.reference.rows, self.typical)[:, np.flatnonzero(self.used)].sum()
        return max(1.0, steps / len(self.reference.weights))

    @cached_property
    def mean_effects(self) -> Floats:
        """The mean size of each column's contribution, over the training rows."""
        if self.reference.findings:
            return self.reference.findings.mean_effects
        n_rows = max(FEWEST_ROWS, int(STEPS_PER_SURVEY / (2 * self.steps_per_walk)))
        rows, weights = self.reference.rows[:n_rows], self.reference.weights[:n_rows]
        values = shapley_values(self.of_cells, rows, self.typical, self.used, orders(self.used, 1))
        return weights @ np.abs(values) / weights.sum()

    def without_rows(self) -> Reference:
        """Return a reference that explains the same, and holds no training row."""
        findings = Findings(self.used, float(self.steps_per_walk), self.mean_effects)
        return Reference(self.typical, np.ones(1), self.reference.layout, findings)

    def of_cells(self, cells: Rows) -> Floats:
        """Predict for rows that are held as the reference rows are."""
        layout = self.reference.layout
        return self.predict(layout.frame(cells) if layout else cells)

    def explain(
        self, rows: Rows, find_rules: Callable[[], list[tuple[str, ...]] | None]
    ) -> Explanation:
        """Explain rows as the schema reads them."""
        if rows.shape[0] * rows.shape[1] > MAX_CELLS:
            raise ValueError(
                f"Explaining {rows.shape[0]:,} rows of {rows.shape[1]:,} columns is past the limit "
                f"of {MAX_CELLS:,} contributions. Explain fewer rows at a time."
            )
        cells = as_cells(rows)
        if sparse.issparse(self.typical):
            cells = type(self.typical)(cells)
        elif sparse.issparse(cells):
            cells = cells.toarray()
        n_pairs = int(np.clip(STEPS_PER_ROW / (2 * self.steps_per_walk), 1, MOST_PAIRS))
        walks = orders(self.used, n_pairs)
        return Explanation(
            float(self.of_cells(self.typical)[0]),
            shapley_values(self.of_cells, cells, self.typical, self.used, walks),
            self.schema,
            cells,
            self.typical,
            find_rules,
        )


class Explains(DropsCaches):
    """A mixin for an estimator that has a `schema_`, and a number for each row from `_point`."""

    schema_: Schema
    reference_: Reference | None = None

    def explain(self, X: Any) -> Explanation:
        """Say how much each column adds to each row's prediction.

        The contributions are Shapley values, in the target's units. They add up exactly from the
        prediction for a typical row to the row's own. A `ThresholdClassifier` explains its score.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        Explanation
            With ``columns``, ``base``, and ``contributions`` of shape (n_rows, n_columns).
        """
        return self._explainer.explain(self._read(X), partial(self._rules_met, X))

    @property
    def mean_effects_(self) -> Floats:
        """How far each column moves a training row's prediction on average, up or down."""
        return self._explainer.mean_effects.copy()

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of `mean_effects_`. They sum to 1, unless the model is a constant."""
        effects = self.mean_effects_
        return effects / (effects.sum() or 1)

    def _remember_rows(self, data: Dataset) -> None:
        self.drop_caches()
        self.reference_ = Reference.draw(data)

    def _read(self, X: Any) -> Rows:
        raise NotImplementedError

    def _point(self, rows: Rows) -> Floats:
        raise NotImplementedError

    def _rows_per_chunk(self) -> int:
        raise NotImplementedError

    def _rules_met(self, X: Any) -> list[tuple[str, ...]] | None:
        """Return the lines of the model's `rules()` that each row met, if it has any."""
        try:
            rules = cast(Any, self).rules(max_rules=None)
            lines = list(map(str, rules.rows))
        except (AttributeError, TypeError):  # An estimator, or a learner, that has no such lines.
            return None
        if rules.kind == "tree":
            return [(lines[met],) for met in rules.met(X).argmax(axis=1)]

        def earned(index: np.intp, points: float) -> str:
            return lines[index] + f": {number(points, signed=True)}" * bool(rules.rows[index].rate)

        return [
            (f"start with {rules.start}", *(earned(i, points[i]) for i in np.flatnonzero(points)))
            for points in rules.points(X)
        ]

    def _split(self, rows: Rows) -> Iterator[Rows]:
        size = self._rows_per_chunk()
        return (take(rows, slice(first, first + size)) for first in range(0, rows.shape[0], size))

    @cached_property
    def _explainer(self) -> Explainer:
        check_is_fitted(self, "schema_")
        if self.reference_ is None:
            raise NotFittedError(
                "This model has no typical row to explain from, as RECLA 0.1.0 saved it. "
                "Fit it again."
            )
        return Explainer(self._points, self.schema_, self.reference_)

    def _points(self, rows: Rows) -> Floats:
        return np.concatenate([self._point(chunk) for chunk in self._split(rows)])


def reference_to_share(model: Explains) -> Reference:
    """Return what a file holds in place of a model's sample of its training rows."""
    return model._explainer.without_rows()
