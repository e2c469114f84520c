"""The cells of a file before any is interpreted, and the search for their header."""

from collections.abc import Callable, Iterator, Sequence

import attrs
import polars as pl

from recla_core.tables.spelling import loosely
from recla_core.text import quoted

HEAD_ROWS = 100
ROW = "row"
"""The column of a batch that numbers its rows. The others are named by position: "0", "1"..."""


@attrs.frozen
class Sheet:
    """One grid of cells.

    `head` is its first rows. `batches` takes the header's position in them and a number of rows,
    and yields the rows below it, that many at a time. `place` says where a user finds a row.
    """

    head: list[list[str]]
    batches: Callable[[int, int], Iterator[pl.DataFrame]]
    place: Callable[[int], str]
    name: str = ""
    separator: str = ""


def matches(wanted: Sequence[str], names: Sequence[str]) -> list[list[int]]:
    """For each wanted name, list the positions of the names that match it most closely."""
    found: list[list[int]] = [[] for _ in wanted]
    texts = pl.Series([*wanted, *names], dtype=pl.String)
    loose, taken = loosely(texts), set[int]()
    for keys in (texts, texts.str.strip_chars(), loose, loose.str.replace_all(r"[\s_-]", "")):
        positions: dict[str, list[int]] = {}
        for position, key in enumerate(keys[len(wanted) :]):
            if key and position not in taken:
                positions.setdefault(key, []).append(position)
        found = [old or positions.get(key, []) for old, key in zip(found, keys, strict=False)]
        taken = {position for each in found for position in each}
    return found


def find_header(head: list[list[str]], wanted: Sequence[str]) -> int | None:
    """Return the first row that names all of `wanted` and isn't a title above a wider table."""
    filled = [sum(1 for cell in row if cell.strip()) for row in head]
    for index, row in enumerate(head):
        below = max(filled[index : index + 10])
        if not wanted:
            words = sum(any(map(str.isalpha, cell)) and not set(cell) & {";", "\t"} for cell in row)
            if words and filled[index] >= max(2, below - 1):
                return index
        elif filled[index] >= len(wanted) and all(matches(wanted, row)):
            later = [n for n in range(index + 1, len(head)) if filled[n] > filled[index]]
            if not any(all(matches(wanted, head[n])) for n in later[:1]):
                return index
    return None


def no_header(path: object, sheets: list[Sheet], wanted: Sequence[str]) -> Exception:
    """Explain why no row is the header, from the row that comes closest."""
    rows = [row for sheet in sheets for row in sheet.head if any(map(str.strip, row))]
    if not rows:
        return ValueError(f"{path} is empty.")
    if not wanted:
        return ValueError(f"{path} has no row of column names in its first {HEAD_ROWS} rows.")

    def closeness(row: list[str]) -> tuple[int, int]:
        words = sum(any(map(str.isalpha, cell)) for cell in row)
        return sum(map(bool, matches(wanted, row))), words

    best = max(rows, key=closeness)
    missing = [name for name, at in zip(wanted, matches(wanted, best), strict=True) if not at]
    unsplit = any(mark in cell for cell in best for mark in ";\t|")
    return LookupError(
        f"{path} has no column named {quoted(missing)}. "
        f"Its columns seem to be {quoted(filter(None, map(str.strip, best)), 30)}."
        + " If those are split wrongly, pass --separator."
        * unsplit
    )


def is_blank(batch: pl.DataFrame) -> pl.Series:
    """Say which rows hold nothing but spaces and dashes."""
    rows = batch
    for name, dtype in batch.drop(ROW).schema.items():
        cell = pl.col(name)
        empty = cell.str.strip_chars().is_in(["", "-"]) if dtype == pl.String else False
        rows = rows.filter(cell.is_null() | empty)
        if rows.is_empty():
            break
    return batch[ROW].is_in(rows[ROW].implode())


def in_memory(frame: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Yield the rows of a frame as batches."""
    return by_position(frame.lazy()).collect().iter_slices(size)


def by_position(frame: pl.LazyFrame) -> pl.LazyFrame:
    """Name the columns as a batch has them, and number the rows."""
    names = frame.collect_schema().names()
    return frame.rename({name: str(n) for n, name in enumerate(names)}).with_row_index(ROW)
