"""Open a table file by its extension. Workbooks, Parquet and ARFF are here; all else is CSV."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from recla_core.extras import require
from recla_core.files import FilePath, check_archive, check_size
from recla_core.tables.delimited import open_delimited
from recla_core.tables.options import Options
from recla_core.tables.sheet import HEAD_ROWS, ROW, Sheet, by_position, in_memory
from recla_core.text import quoted

_BYTES_PER_CELL = 32
_ARFF_DATE = re.compile(r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*$""")


@contextmanager
def open_sheets(
    path: FilePath, options: Options, wanted: Sequence[str]
) -> Iterator[Iterator[Sheet]]:
    """Yield the grids of cells in which the table might be, the likeliest first."""
    suffix = Path(path).suffix.lower()
    if not Path(path).exists():
        raise FileNotFoundError(f"There is no file {path}.")
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".gz", ".zip"):
        raise ValueError(f"{path} isn't in a format that RECLA reads: CSV, xlsx, Parquet or ARFF.")
    if suffix in (".xlsx", ".xlsm"):
        yield _workbook(path, options.sheet)
    elif suffix in (".parquet", ".pq"):
        yield iter([_parquet(path)])
    elif suffix == ".arff":
        yield iter([_arff(path, options.encoding)])
    else:
        with open_delimited(path, options, wanted) as sheets:
            yield sheets


@contextmanager
def _reading(path: FilePath, kind: str, *errors: type[BaseException]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise ValueError(f"{path} is damaged, or isn't {kind}: {error}") from None


def _data_row(row: int) -> str:
    return f"data row {row + 1}"


def _parquet(path: FilePath) -> Sheet:
    damage = (path, "a Parquet file", pl.exceptions.PolarsError, pl.exceptions.PanicException)
    # An absolute path, so that no name is taken for a URL.
    scan = pl.scan_parquet(Path(path).resolve(), glob=False, hive_partitioning=False)
    with _reading(*damage):
        names = scan.collect_schema().names()
        check_size(8 * len(names) * scan.select(pl.len()).collect().item(), path)

    def batches(_: int, size: int) -> Iterator[pl.DataFrame]:
        with _reading(*damage):
            yield from by_position(scan).collect_batches(chunk_size=size)

    # pandas stores an index under such a name; like any unnamed column, it is no feature.
    names = ["" if name.startswith("__index_level_") else name for name in names]
    return Sheet([names], batches, _data_row)


def _arff(path: FilePath, encoding: str) -> Sheet:
    arff = require("arff", "arff")
    with _reading(path, f"an ARFF file in {encoding}", arff.ArffException, ValueError):
        # The library knows no date attributes, and our own reading of dates takes their text.
        text = _ARFF_DATE.sub(r"\1string", Path(path).read_text(encoding).lstrip("\ufeff"))
        content = arff.loads(text, return_type=arff.DENSE_GEN)
        names, types = zip(*content["attributes"], strict=True)
        check_size(8 * len(names) * text.count("\n"), path)
        rows = list(content["data"])
    dtypes = [
        pl.Categorical if isinstance(each, list) else pl.String if each == "STRING" else pl.Float64
        for each in types
    ]
    frame = pl.DataFrame(rows, schema=list(zip(names, dtypes, strict=True)), orient="row")
    return Sheet([list(names)], lambda _, size: in_memory(frame, size), _data_row)


def _workbook(path: FilePath, chosen: str | None) -> Iterator[Sheet]:
    calamine = require("python_calamine", "excel")
    with _reading(path, "an xlsx file", calamine.CalamineError, zipfile.BadZipFile, zlib.error):
        with zipfile.ZipFile(path) as archive:
            check_archive(archive, path)
            _check_extent(archive, path)
        with calamine.CalamineWorkbook.from_path(path) as book:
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
            for name in names:
                yield _worksheet(name, book.get_sheet_by_name(name, load_merged_cells=False))


def _check_extent(archive: zipfile.ZipFile, path: FilePath) -> None:
    """Refuse a sheet with a stray cell so far out that the empty ones would fill the memory."""
    far_cell = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>')
    for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        letters, n_rows = {b"Z"}, 0
        with archive.open(member) as file:
            while block := file.read(1 << 22):
                letters.update(far_cell.findall(block))
                n_rows = max([n_rows, *map(int, re.findall(rb'row r="(\d+)"[^<>/]*>', block))])
        last = max(letters, key=lambda each: (len(each), each))
        n_columns = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(last)))
        check_size(
            _BYTES_PER_CELL * n_rows * n_columns,
            f"{path}, whose cells reach column {last.decode()} and row {n_rows},",
        )


def _worksheet(name: str, cells: Any) -> Sheet:
    rows = [list(map(_text, row)) for row in cells.to_python(preserve_errors=True)]
    top = cells.start[0] if rows else 0

    def batches(header: int, size: int) -> Iterator[pl.DataFrame]:
        schema = {str(n): pl.String for n in range(len(rows[0]))}
        for batch in in_memory(pl.DataFrame(rows, schema=schema, orient="row"), size):
            yield batch.filter(pl.col(ROW) > header)

    return Sheet(rows[:HEAD_ROWS], batches, lambda row: f"row {top + row + 1}", name)


def _text(cell: Any) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # An error cell's value is such as #DIV/0!.
    text = repr(cell).removesuffix(".0")
    # A stored 1.234 is certain, and 1.2340 can't be taken for thousands.
    return f"{text}0" if text[-4:-3] == "." and 1 <= abs(cell) < 1000 else text
