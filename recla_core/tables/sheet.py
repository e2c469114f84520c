"""The cells of a file before any is interpreted."""

from collections.abc import Callable, Container, Iterable, Iterator

import attrs
import polars as pl

from recla_core.data.notes import note
from recla_core.tables.header import is_word
from recla_core.text import counted, quoted

HEAD_ROWS = 100
CELLS_PER_BATCH = 500_000
_CELLS_IN_CACHE = 4000  # Python's strings are quickest to pack and free while in the CPU's cache.
ROW = "row"
"""The column of a batch that numbers its rows. The others are named by position: "0", "1"..."""

Row = tuple[int, list[str]]
"""The number by which a user finds a row, and its cells."""


@attrs.frozen
class Sheet:
    """One grid of cells.

    `head` is its first rows. `batches` takes the position in them at which the data starts and
    the number of columns, and yields the data a part at a time. `unit` is what `ROW` counts.
    A format that has `declared` names holds them as its one row of `head`.
    """

    head: list[list[str]]
    batches: Callable[[int, int], Iterator[pl.DataFrame]]
    unit: str
    name: str = ""
    separator: str = ""
    declared: bool = False

    def place(self, row: int) -> str:
        """Say where a user finds a row."""
        return f"{self.unit} {row}"


def rows_per_batch(width: int) -> int:
    """Bound the memory of a part, while each column stays long enough to be worth a call."""
    return max(CELLS_PER_BATCH // width, 2000)


def text_batches(
    rows: Iterable[Row], width: int, lengths: Container[int], unit: str
) -> Iterator[pl.DataFrame]:
    """Gather the rows that aren't empty, and leave out footnotes below an empty one.

    A row needs one of the `lengths`, and any cell past `width` must be empty.
    """
    cells, numbers, size = list[str](), list[int](), rows_per_batch(width)
    packed: list[pl.Series] = []
    footnotes: list[Row] | None = None  # A list from an empty row until the next row of data.
    for number, row in rows:
        if footnotes is None and len(row) == width and row[0].strip():  # The usual row, quickly.
            cells += row
            numbers.append(number)
        elif not (filled := [cell for cell in row if cell.strip()]):
            footnotes = footnotes or []
        elif (
            footnotes is not None
            and (len(filled) == 1 < width or len(row) not in lengths)
            and all(map(is_word, filled))
        ):
            footnotes.append((number, row))
        else:
            for at, each in (*(footnotes or ()), (number, row)):
                if len(each) not in lengths or "".join(each[width:]).strip():
                    raise ValueError(
                        f"The table has {counted(width, 'field')}, but {unit} {at} has "
                        f"{len(each)}. Correct or remove that {unit}. "
                        "A cell that holds the separator needs quotes around it."
                    )
                cells += (each + [""] * width)[:width]
                numbers.append(at)
            footnotes = None
        if len(cells) > _CELLS_IN_CACHE:
            packed.append(pl.Series(cells, dtype=pl.String))
            cells = []
            if len(numbers) >= size:
                yield _batch(packed, numbers, width)
                packed, numbers = [], []
    if footnotes:
        number, row = footnotes[0]
        note(
            f"Left out {counted(len(footnotes), 'footnote')} below the table, from "
            f"{unit} {number}: {quoted([' '.join(row).strip()])}."
        )
    if numbers:
        yield _batch([*packed, pl.Series(cells, dtype=pl.String)], numbers, width)


def _batch(cells: list[pl.Series], numbers: list[int], width: int) -> pl.DataFrame:
    flat = pl.concat(cells, rechunk=True)
    columns = {str(n): flat.gather_every(width, n) for n in range(width)}
    return pl.DataFrame({ROW: pl.Series(numbers, dtype=pl.get_index_type())} | columns)
