"""Find the rows that sum up others: a label or a gap raises the doubt, arithmetic settles it."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from recla_core.arrays import Floats
from recla_core.tables.kinds import plain_numbers
from recla_core.tables.sheet import ROW
from recla_core.tables.spelling import folded, read_numbers

_TOTAL = r"(?i)(?-u:\b)((sub)?total[se]?|sum|summe|gesamt|totaal)(?-u:\b)"
_SUMMARY = r"(?i)^\s*(grand |sub)?(total[se]?|sum|summe|gesamt|totaal|average|mean)[:.]?\s*$"
_CLOSING_ROWS = 3
_SUBTOTALS_IN_A_TOTAL = 50


def suspects(batch: pl.DataFrame, is_last: bool) -> pl.DataFrame:
    """Mark the rows that are `labelled` as totals, and those that may close the table.

    These are a `summary`, with a bare word such as Mean, and a last row with an `unlabelled` cell.
    """

    def anywhere(cells: pl.Expr, rows: pl.DataFrame) -> pl.Expr:
        if pl.String not in rows.dtypes:
            return pl.lit(False)
        return pl.col(ROW).is_in(rows.filter(pl.any_horizontal(cells))[ROW].implode())

    text, end = pl.col(pl.String), batch.tail(_CLOSING_ROWS if is_last else 0)
    blank = text.fill_null("").str.strip_chars() == ""
    is_word = text.str.contains(_SUMMARY)
    summary = anywhere(is_word, end)
    if batch.select(summary.any()).item():  # "Average" in many rows is a grade.
        summary &= anywhere(is_word & text.is_unique(), batch)
    return batch.select(
        ROW,
        labelled=anywhere(text.str.contains(_TOTAL), batch),
        summary=summary,
        unlabelled=anywhere(blank & ~blank.shift(), end.tail(2)),
    ).filter(pl.any_horizontal(pl.exclude(ROW)))


def find_totals(batches: Iterable[tuple[pl.DataFrame, bool]]) -> tuple[list[int], list[int]]:
    """Return the rows that are totals, and those that are only labelled so."""
    proven, kept, closing = list[int](), list[int](), list[int]()
    starts: list[Floats] = []
    for (row, labelled, summary, _), claims, above in _with_sums(batches):
        # A total starts at the top, with or without the suspects that are data, or at a subtotal.
        starts = starts or [np.zeros_like(above), np.zeros_like(above)]
        sums, counts = np.moveaxis(above - np.array(starts), 1, 0)
        agrees = _close(sums, claims) & (counts >= (1 if labelled or summary else 3))
        agrees[2:] &= labelled
        agrees &= labelled or np.abs(claims) > 1  # Zeros and a single 1 add up to 1 by chance.
        n_agree, n_claims = agrees.any(axis=1).sum(axis=1), np.nan_to_num(claims).any(axis=0).sum()
        if summary and (agrees.any() or _close(sums / np.maximum(counts, 1), claims)[:2].any()):
            closing.append(row)
        elif 2 * n_agree.max() >= max(n_claims, 1) + (not labelled):
            (proven if labelled else closing).append(row)
        else:
            kept += [row] * labelled
            starts[1] = starts[1] - _tally(claims)
        starts = [*starts[:2], *starts[2:][-_SUBTOTALS_IN_A_TOTAL:], above]
    if len(proven) < len(kept):  # Among many rows of a category so named, some add up by chance.
        return closing, sorted(proven + kept)
    return sorted(proven + closing), kept


def _with_sums(
    batches: Iterable[tuple[pl.DataFrame, bool]],
) -> Iterator[tuple[tuple, Floats, Floats]]:
    """Yield each suspect, its amounts, and the sums and counts of the other rows above it."""
    earlier = np.zeros(1)
    for batch, is_last in batches:
        found = suspects(batch, is_last)
        at = batch[ROW].search_sorted(found[ROW]).to_numpy()
        amounts = np.stack([_amounts(cells) for cells in batch.drop(ROW)], axis=-1)
        claims, amounts[at] = amounts[at], np.nan
        above = earlier + _tally(amounts).swapaxes(0, 1).cumsum(axis=0)
        yield from zip(found.iter_rows(), claims, above[at], strict=True)
        earlier = above[-1]


def _tally(amounts: Floats) -> Floats:
    return np.array([np.nan_to_num(amounts, posinf=0, neginf=0), np.isfinite(amounts)])


def _close(computed: Floats, claims: Floats) -> np.ndarray:
    return np.abs(computed - claims) < 1e-3 * np.abs(computed)


def _amounts(cells: pl.Series) -> Floats:
    """Read a column with decimal points and with decimal commas, whichever it turns out to use."""
    if cells.dtype != pl.String and not cells.dtype.is_numeric():
        return np.full((len(cells), 2), np.nan)
    text = cells.cast(pl.String).fill_null("")
    numbers = plain_numbers(text)
    if numbers is not None and not text.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$").any():
        return np.column_stack([numbers, numbers])
    distinct = text.unique()
    readings, _ = read_numbers(folded(distinct))
    positions = text.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return np.column_stack([readings.values(0), readings.values(1)])[positions]
