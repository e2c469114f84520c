"""Find the rows that sum up others: a label raises the doubt, and the target's sum settles it."""

from functools import reduce
from operator import or_

import numpy as np
import polars as pl

from recla_core.data.kinds import as_text, plain_numbers
from recla_core.data.notes import note
from recla_core.data.spelling import folded, read_numbers
from recla_core.tables.sheet import ROW, Sheet
from recla_core.text import counted

_TOTAL = r"(?i)(?-u:\b)((sub)?total[se]?|sum|summe|gesamt|totaal)(?-u:\b)"
_SUBTOTALS_IN_A_TOTAL = 50
_ROUNDING = 1e-3
"""The share by which a total may miss, since the rows were rounded after it was summed."""


def labelled_as_total(cells: pl.DataFrame) -> pl.Series:
    """Say which rows have a word such as Total in some cell."""
    marks = [each.str.contains(_TOTAL) for each in cells if each.dtype == pl.String]
    return reduce(or_, marks, pl.repeat(False, len(cells), eager=True)).fill_null(False)


def without_totals(sheet: Sheet, cells: pl.DataFrame, target: str) -> pl.DataFrame:
    """Leave out the rows whose `target` column is the sum of other rows'."""
    if pl.String not in cells.dtypes:
        return cells
    labelled = labelled_as_total(cells)
    is_labelled = labelled.to_numpy()
    # A last row may also be a total that leaves its label out.
    blank = pl.col(pl.String).fill_null("").str.strip_chars() == ""
    is_bare = cells.tail(2).select(pl.any_horizontal(blank & ~blank.shift()))[-1, 0]
    if not (is_labelled.any() or is_bare):
        return cells
    readings = _amounts(as_text(cells[target]))
    totals = max((_totals(each, is_labelled, bool(is_bare)) for each in readings), key=len)
    if totals:
        more = f", and {counted(len(totals) - 1, 'more such row')}" * (len(totals) > 1)
        note(f"Left out {sheet.place(cells[ROW][totals[0]])}, which sums up other rows{more}.")
    if kept := sorted(set(labelled.arg_true()) - set(totals)):
        note(
            f"Kept {counted(len(kept), 'row')} labelled like a total, first "
            f"{sheet.place(cells[ROW][kept[0]])}: the other rows' targets don't add up to it. "
            "Remove any that is no data."
        )
    return cells.filter(~pl.int_range(pl.len()).is_in(totals))


def _amounts(text: pl.Series) -> list[np.ndarray]:
    """Read a column with decimal points and with decimal commas, whichever it turns out to use."""
    numbers = plain_numbers(text)
    if numbers is None or text.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$").any():
        readings, _ = read_numbers(folded(text))
        return [readings.values(0).to_numpy(), readings.values(1).to_numpy()]
    return [numbers.to_numpy()]


def _totals(amounts: np.ndarray, is_labelled: np.ndarray, last_is_bare: bool) -> list[int]:
    """Return the positions of the totals."""
    amounts = np.nan_to_num(amounts, posinf=0, neginf=0)
    suspects = np.flatnonzero(is_labelled)
    above = np.cumsum(np.where(is_labelled, 0, amounts))
    starts, totals = np.append(0, above[suspects]), []
    for n, row in enumerate(suspects.tolist()):
        # A subtotal starts below an earlier one, and a total at the top sums all below it.
        sums = above[row] - starts[max(n - _SUBTOTALS_IN_A_TOTAL, 0) : n + 1]
        if _close(np.append(sums, [above[row], above[-1]]), amounts[row]).any():
            totals.append(row)
    # Among many rows of a category so named, some add up by chance. One row alone is no sum.
    if 2 * len(totals) < len(suspects) or totals == [1]:
        totals = []
    last = len(amounts) - 1
    rest = np.delete(amounts, [*totals, last])
    # Without a label it takes more rows as proof.
    needed = 2 if is_labelled[last] else 3 if last_is_bare else np.inf
    if np.count_nonzero(rest) >= needed and _close(rest.sum(), amounts[last]):
        return sorted({*totals, last})
    return totals


def _close(sums: np.ndarray, claim: float) -> np.ndarray:
    return np.abs(sums - claim) < _ROUNDING * np.abs(sums)
