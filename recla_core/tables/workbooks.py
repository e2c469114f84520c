"""Workbooks of Excel and OpenDocument, through calamine."""

import datetime as dt
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from recla_core.extras import require
from recla_core.files import FilePath, check_archive, check_size
from recla_core.tables.sheet import HEAD_ROWS, Sheet, text_batches
from recla_core.text import quoted

_BYTES_PER_CELL = 32
_BLOCK_BYTES = 1 << 22


def worksheets(path: FilePath, chosen: str | None) -> Generator[Sheet, None, None]:
    """Yield the sheet that is `chosen`, or else each visible one."""
    calamine, suffix = require("python_calamine", "excel"), Path(path).suffix.lower()
    try:
        with TemporaryDirectory() as folder:
            source = path if suffix == ".xls" else _repack(path, Path(folder, f"book{suffix}"))
            with calamine.CalamineWorkbook.from_path(source) as book:
                names = [
                    each.name
                    for each in book.sheets_metadata
                    if each.name.casefold() == (chosen or "").casefold()
                    or (chosen is None and each.visible == calamine.SheetVisibleEnum.Visible)
                ]
                if not names:
                    raise LookupError(
                        f"{path} has no sheet {chosen!r}, only {quoted(book.sheet_names)}."
                    )
                has_merges = suffix != ".ods"
                for name in names:
                    cells = book.get_sheet_by_name(name, load_merged_cells=has_merges)
                    yield _sheet(cells, cells.merged_cell_ranges if has_merges else [])
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged, or isn't an {suffix[1:]} file: {error}") from None


def _repack(path: FilePath, copy: Path) -> Path:
    """Copy an archive unpacked, and refuse a stray cell so far out that it would fill the memory.

    calamine refuses an archive whose two records of a time differ, which spreadsheets accept.
    """
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as unpacked:
        check_archive(archive, path)
        for name in dict.fromkeys(archive.namelist()):
            letters, n_rows = {b"Z"}, 0
            with archive.open(name) as source, unpacked.open(name, "w", force_zip64=True) as target:
                while block := source.read(_BLOCK_BYTES):
                    target.write(block)
                    letters.update(re.findall(rb' r="([A-Z]{2,3})\d+"[^<>/]*>', block))
                    n_rows = max([n_rows, *map(int, re.findall(rb'row r="(\d+)"[^<>/]*>', block))])
            last = max(letters, key=lambda each: (len(each), each))
            n_columns = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(last)))
            check_size(
                _BYTES_PER_CELL * n_rows * n_columns,
                f"{path}, whose cells reach column {last.decode()} and row {n_rows},",
            )
    return copy


def _sheet(cells: Any, merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> Sheet:
    rows = [list(map(_text, row)) for row in cells.to_python(preserve_errors=True)]
    top, left = cells.start if rows else (0, 0)

    def batches(start: int, width: int) -> Iterator[pl.DataFrame]:
        for (first, column), (last, _) in merges:
            if first - top >= start and 0 <= column - left < width:
                for row in filter(any, rows[first - top + 1 : last - top + 1]):
                    row[column - left] = rows[first - top][column - left]
        return text_batches(enumerate(rows[start:], top + start + 1), width, {width}, "row")

    return Sheet(rows[:HEAD_ROWS], batches, "row", cells.name)


def _text(cell: Any) -> str:
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # An error cell's value is such as #DIV/0!.
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 is certain, and 1.2340 can't be taken for thousands.
    return f"{text}0" if text[-4:-3] == "." and 1 <= abs(cell) < 1000 else text
