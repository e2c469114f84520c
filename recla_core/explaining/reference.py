"""The few training rows that a model keeps, to know what is typical and what matters."""

from collections import Counter
from typing import Any

import attrs
import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recla_core.arrays import Floats, Integers, Rows, take, weighted_mean
from recla_core.data.dataset import Dataset
from recla_core.data.schema import Schema
from recla_core.explaining.cells import FrameLayout, as_cells

MOST_ROWS = 400
"""Enough to put a median within a tenth of a standard deviation, or so."""
FEWEST_ROWS = 16
MOST_CELLS = 100_000
"""A wide table keeps fewer rows, so that they add under a megabyte to the model."""


@attrs.frozen(eq=False)
class Findings:
    """All that explanations need from the rows but the typical one, as `Explainer` has it."""

    used: NDArray[np.bool_]
    steps_per_walk: float
    mean_effects: Floats


@attrs.frozen(eq=False)
class Reference:
    """A sample of the training rows in random order, with the weight that each stands for.

    The `rows` are as the schema reads them. A frame that the schema leaves raw is kept as an array
    of its cells, with the `layout` that makes it a frame again. A file gets no training row: it
    holds just the typical row, with the `findings` from the sample.
    """

    rows: Rows
    weights: Floats
    layout: FrameLayout | None = None
    findings: Findings | None = None

    @classmethod
    def draw(cls, data: Dataset) -> "Reference":
        """Sample the rows, those with an unusual target more often: a rare cause can be large."""
        width = max(1, data.rows.nnz // len(data)) if sparse.issparse(data.rows) else None
        size = int(np.clip(MOST_CELLS // (width or data.rows.shape[1]), FEWEST_ROWS, MOST_ROWS))
        generator = np.random.default_rng(0)
        weights = np.ones(len(data)) if data.weights is None else data.weights
        chosen: Integers = np.arange(len(data))
        if len(data) > size:
            distances = np.abs(data.y - weighted_mean(data.y, data.weights))
            appeal = distances + (weighted_mean(distances, data.weights) or 1)
            totals = np.cumsum(appeal * weights)
            marks = (np.arange(size) + generator.random(size)) * (totals[-1] / size)
            chosen, counts = np.unique(totals[:-1].searchsorted(marks), return_counts=True)
            weights = counts / appeal[chosen]
        shuffled = generator.permutation(len(chosen))
        rows = take(data.rows, chosen[shuffled])
        frame = nw.from_native(rows, pass_through=True) if data.schema.raw else None
        layout = FrameLayout.of(frame) if isinstance(frame, nw.DataFrame) else None
        return cls(as_cells(rows), weights[shuffled] / weights.sum(), layout)

    def typical_row(self, schema: Schema) -> Rows:
        """Return one row with each column's median, or its most common category."""
        is_sparse = sparse.issparse(self.rows)
        cells = self.rows.toarray() if is_sparse else self.rows
        typical = cells[:1].copy()
        for index, column in enumerate(schema.columns):
            pick = _most_common if column.kind == "category" else _median
            typical[0, index] = cells[pick(cells[:, index], self.weights), index]
        return type(self.rows)(typical) if is_sparse else typical


def _most_common(cells: Any, weights: Floats) -> int:
    # By their texts, since a cell of a raw table need not be hashable, and NaN differs from NaN.
    texts, totals = list(map(repr, cells)), Counter[str]()
    for text, weight in zip(texts, weights, strict=True):
        totals[text] += weight
    return texts.index(max(sorted(totals), key=totals.__getitem__))


def _median(cells: Any, weights: Floats) -> int:
    """Return the position of the median, or of a gap if most cells are gaps."""
    is_gap = (cells != cells) | np.equal(cells, None)  # type: ignore[call-overload]
    if weights[is_gap].sum() > 0.5:
        return int(is_gap.argmax())
    present = np.flatnonzero(~is_gap)
    present = present[cells[present].argsort()]
    totals = weights[present].cumsum()
    return int(present[totals.searchsorted(totals[-1] / 2)])
