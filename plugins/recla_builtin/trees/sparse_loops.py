"""Compiled ways to read a node's cells from a sparse table.

A large node reads whole columns and skips the other nodes' rows. A small one reads its own rows.
"""

from typing import Any

from recla_builtin.trees.compiling import part
from recla_builtin.trees.table import Table

CELLS_PER_JUMP = 5
"""About this many cells are read in order in the time of one that is sorted or looked up."""


@part
def add_terms(terms: Any, rows: Any, total: Any) -> None:
    """Make `total` the sum of the rows' terms."""
    for lane in range(len(total)):
        running = 0.0
        for row in rows:
            running += terms[row, lane]
        total[lane] = running


@part
def mark(marks: Any, rows: Any, value: int) -> None:
    """Do ``marks[rows] = value``."""
    for row in rows:
        marks[row] = value


@part
def marked_cells(by_column: Table, column: int, marks: Any, owners: Any, values: Any) -> int:
    """Copy the column's cells in the marked rows, and count them."""
    _, data, indices, indptr = by_column
    count = 0
    for cell in range(indptr[column], indptr[column + 1]):
        owners[count], values[count] = indices[cell], data[cell]
        count += marks[indices[cell]]
    return count


@part
def sort_cells(by_row: Table, rows: Any, starts: Any, owners: Any, values: Any) -> None:
    """Copy the rows' cells, so that each column's run from its entry in `starts` to the next."""
    _, data, indices, indptr = by_row
    for column in range(len(starts)):
        starts[column] = 0
    for row in rows:
        for cell in range(indptr[row], indptr[row + 1]):
            starts[indices[cell] + 2] += 1
    for column in range(1, len(starts)):
        starts[column] += starts[column - 1]
    for row in rows:
        for cell in range(indptr[row], indptr[row + 1]):
            place = starts[indices[cell] + 1]
            owners[place], values[place] = row, data[cell]
            starts[indices[cell] + 1] += 1


@part
def read_column(
    by_column: Table, by_row: Table, column: int, rows: Any, marks: Any, values: Any
) -> None:
    """Copy each row's cell in the column, zeros included. `marks` is all 0, before and after."""
    _, data, indices, indptr = by_column
    first, stop = indptr[column], indptr[column + 1]
    if stop - first > CELLS_PER_JUMP * len(rows):
        for i, row in enumerate(rows):
            values[i] = stored(by_row.data, by_row.indices, by_row.indptr, row, column)
        return
    for cell in range(first, stop):
        marks[indices[cell]] = data[cell]
    for i, row in enumerate(rows):
        values[i] = marks[row]
    mark(marks, indices[first:stop], 0)


@part
def add_zeros(sums: Any, zero_slot: int, n_slots: int, total: Any) -> None:
    """Put whatever the bins lack of the `total` in the bin of the cells that aren't stored."""
    for lane in range(len(total)):
        lacking = total[lane]
        for each in range(n_slots):
            lacking -= sums[each * len(total) + lane]
        sums[zero_slot * len(total) + lane] += lacking


@part
def stored(data: Any, indices: Any, indptr: Any, row: int, column: int) -> Any:
    """Return a cell of a sparse table, by bisection."""
    low, high = indptr[row], indptr[row + 1]
    while low < high:
        middle = (low + high) // 2
        if indices[middle] == column:
            return data[middle]
        low, high = (middle + 1, high) if indices[middle] < column else (low, middle)
    return 0
