"""What `explain` returns."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from recla_core.arrays import Floats, Rows
from recla_core.data.schema import Schema
from recla_core.explaining.cells import cell_text
from recla_core.text import counted, number, printable

ROWS_PRINTED = 5


class Reason(NamedTuple):
    """A column, its value in one row and in the typical row as text, and its contribution."""

    column: str
    value: str
    typical: str
    contribution: float

    def __str__(self) -> str:
        return f"{self.column} is {self.value} ({number(self.contribution, signed=True)})"


@attrs.frozen(eq=False, slots=False, repr=False)
class Explanation:
    """Each column's contribution to the predictions for some rows.

    Attributes
    ----------
    base : float
        The prediction for the typical row, which has each column's median or most common category.
    contributions : ndarray of shape (n_rows, n_columns)
        In the target's units. A row's prediction is `base` plus the sum of its contributions.
    """

    base: float
    contributions: Floats
    _schema: Schema
    _cells: Rows
    _typical: Rows
    _find_rules: Callable[[], list[tuple[str, ...]] | None]

    @property
    def columns(self) -> list[str]:
        """The names of the table's columns. Those of an array are x0, x1 and so on."""
        return [column.name for column in self._schema.columns]

    @property
    def predictions(self) -> Floats:
        """What each row's contributions add up to."""
        return self.base + self.contributions.sum(axis=1)

    @cached_property
    def rules(self) -> list[tuple[str, ...]] | None:
        """For each row, the scorecard's lines that it met, or its rule in a tree; or else None."""
        return self._find_rules()

    def reasons(self, row: int = 0, most: int | None = 3) -> list[Reason]:
        """List the columns that moved one row's prediction, the furthest first.

        Parameters
        ----------
        row : int, default=0
            A position among the explained rows.
        most : int or None, default=3

        Returns
        -------
        list of (column, value, typical, contribution)
        """
        sizes = np.abs(self.contributions[row])
        strongest = np.argsort(-sizes, kind="stable")[:most]
        # Steps that cancel can leave rounding error, which is no reason.
        return [
            Reason(
                self._schema.columns[index].name,
                cell_text(self._cells[row, index], self._schema, index),
                cell_text(self._typical[0, index], self._schema, index),
                float(self.contributions[row, index]),
            )
            for index in strongest[sizes[strongest] > 1e-9 * sizes.max()]
        ]

    def __len__(self) -> int:
        return len(self.contributions)

    def __repr__(self) -> str:
        near = float(np.abs(self.contributions[:ROWS_PRINTED]).max())
        lines = [f"A typical row gets {number(self.base, near)}."]
        for row, prediction in enumerate(self.predictions[:ROWS_PRINTED]):
            reasons = "; ".join(map(str, self.reasons(row))) or "nothing sets it apart"
            lines.append(f"Row {row} gets {number(prediction, near)}: {reasons}.")
        if len(self) > ROWS_PRINTED:
            lines.append(f"And {counted(len(self) - ROWS_PRINTED, 'more row')}.")
        return "\n".join(map(printable, lines))
