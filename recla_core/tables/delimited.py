"""CSV and TSV files, through DuckDB."""

import csv
import glob
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from recla_core.files import FilePath
from recla_core.tables.options import Options
from recla_core.tables.sheet import HEAD_ROWS, ROW, Sheet, is_blank
from recla_core.tables.spelling import loosely
from recla_core.text import counted

# An unclosed quote makes DuckDB stop in silence, so each part gets a last line that must arrive.
_LAST_LINE = "\x0c"
_QUOTING = "header=false, quote='\"', escape='\"', comment=''"
_LENIENT = "all_varchar=true, ignore_errors=true, strict_mode=false"
_NO_DOWNLOADS: dict = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


@contextmanager
def open_delimited(
    path: FilePath, options: Options, wanted: Sequence[str]
) -> Iterator[Iterator[Sheet]]:
    """Yield the file's cells as split from each line that could be its header."""
    with TemporaryDirectory() as folder, duckdb.connect(config=_NO_DOWNLOADS) as database:
        text = Path(folder, "table.csv")
        _decode(path, options.encoding, text)
        database.execute("SET enable_progress_bar = false").fetchall()
        separators = [options.separator] if options.separator else _sniff(database, text, wanted)
        yield (_sheet(database, text, separator) for separator in separators)


def _decode(path: FilePath, encoding: str, copy: Path) -> None:
    """Copy the text as UTF-8 with one kind of line end, which is what DuckDB reads best."""
    try:
        with (
            open(path, encoding="utf-8-sig" if encoding == "utf-8" else encoding) as source,
            open(copy, "w", encoding="utf-8", newline="\n") as target,
        ):
            shutil.copyfileobj(source, target)
    except UnicodeError:
        raise ValueError(
            f"{path} isn't {encoding} text. Save it as CSV UTF-8, or name its encoding, "
            "such as --encoding cp1252 or --encoding utf-16."
        ) from None


def _sniff(database: duckdb.DuckDBPyConnection, text: Path, wanted: Sequence[str]) -> Iterator[str]:
    """Ask DuckDB for the separator of each line that could be the header, the likeliest first.

    Given more than one line, it can be misled by titles and by decimal commas.
    """
    with open(text, encoding="utf-8") as file:
        lines = [line for line in islice(file, HEAD_ROWS) if line.strip()]
    *keys, name = loosely(pl.Series([*lines, "".join(wanted[:1])])).str.replace_all(r"[\W_]", "")
    sample, seen = text.with_name("line.csv"), set()
    for index in sorted(range(len(lines)), key=lambda n: name not in keys[n])[:12]:
        sample.write_text(lines[index], encoding="utf-8", newline="\n")
        query = f"SELECT Delimiter FROM sniff_csv(?, {_QUOTING}, {_LENIENT})"
        [(separator,)] = database.execute(query, [glob.escape(str(sample))]).fetchall()
        if separator not in seen:
            seen.add(separator)
            yield separator


def _sheet(database: duckdb.DuckDBPyConnection, text: Path, separator: str) -> Sheet:
    head = [cells for _, cells in islice(_records(text, separator), HEAD_ROWS)]

    def place(row: int) -> str:
        return f"line {next(islice(_records(text, separator), row, None))[0]}"

    def batches(header: int, size: int) -> Iterator[pl.DataFrame]:
        names = head[header]
        n_named = max(n + 1 for n, name in enumerate(names) if name.strip())
        # Some programs end the header, or each row below it, with a spare separator.
        first = next((row for row in head[header + 1 :] if "".join(row).strip()), names)
        counts = {len(names), max(len(first), n_named)}
        for batch in _read(database, text, separator, max(map(len, head)) + 1, size):
            rows = batch.filter(pl.col(ROW) > header)
            n_fields = pl.sum_horizontal(pl.nth(range(1, rows.width)).is_not_null())
            spill = [
                pl.nth(n + 1).str.strip_chars() != "" for n in range(len(names), rows.width - 1)
            ]
            ragged = rows.filter(pl.any_horizontal(~n_fields.is_in(counts), *spill))
            if not (ragged := ragged.filter(~is_blank(ragged))).is_empty():
                raise ValueError(
                    f"The header has {counted(len(names), 'field')}, but {place(ragged[ROW][0])} "
                    f"has {ragged.select(n_fields)[0, 0]}. Correct or remove that line; "
                    f"a cell that holds {separator!r} needs quotes around it, "
                    "and a quote must be closed."
                )
            yield rows

    return Sheet(head, batches, place, separator=separator)


def _records(text: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line and the cells of each row that DuckDB counts: all but empty lines."""
    csv.field_size_limit(2**31 - 1)
    with open(text, encoding="utf-8", newline="\n") as file:
        reader, line = csv.reader(file, delimiter=separator, skipinitialspace=True), 1
        for cells in reader:
            if cells:
                yield line, cells
            line = reader.line_num + 1


def _read(
    database: duckdb.DuckDBPyConnection, text: Path, separator: str, width: int, size: int
) -> Iterator[pl.DataFrame]:
    """Yield every row as text. An empty field is "", and a field that a row lacks is null.

    DuckDB hands over a million rows at once, however wide, so it gets the text a part at a time.
    """
    query = (
        f"FROM read_csv(?, delim=?, columns=?, nullstr=?, {_QUOTING}, auto_detect=false, "
        "null_padding=true, allow_quoted_nulls=false, parallel=false, hive_partitioning=false)"
    )
    part, columns = text.with_name("part.csv"), {str(n): "TEXT" for n in range(width)}
    pending, n_rows, n_lines = b"", 0, 0
    for lines in _parts(text, size):
        pending += lines
        part.write_bytes(pending + f"\n{_LAST_LINE}\n".encode())
        try:
            params = [glob.escape(str(part)), separator, columns, "\n"]
            rows = pl.DataFrame(database.sql(query, params=params))
        except (duckdb.Error, pl.exceptions.PolarsError) as error:
            raise _unreadable(error, n_lines) from None
        # Otherwise the part ends inside quotes, and is read again with the next.
        if len(rows) and rows["0"][-1] == _LAST_LINE:
            yield rows.head(-1).with_row_index(ROW, n_rows)
            pending, n_rows, n_lines = b"", n_rows + len(rows) - 1, n_lines + pending.count(b"\n")
    if pending:
        *_, (line, _) = _records(text, separator)
        raise ValueError(f"A quote in line {line} is never closed. Close it, or remove it.")


def _parts(text: Path, size: int) -> Iterator[bytes]:
    """Yield `size` lines at a time, and a few more where that closes a quote."""
    with open(text, "rb") as file:
        while part := b"".join(islice(file, size)):
            n_quotes, more = part.count(b'"'), list[bytes]()
            while n_quotes % 2 and len(more) < 1000 and (line := file.readline()):
                n_quotes += line.count(b'"')
                more.append(line)
            yield b"".join([part, *more])


def _unreadable(error: Exception, n_lines_before: int) -> ValueError:
    """Keep DuckDB's line and cause, and drop its advice on options that we don't offer."""
    found = re.search(r"Line: (\d+)\n.*?([^\n]+)\n+Possible", str(error), re.DOTALL)
    if not found:
        return ValueError(f"The table can't be read. {str(error).splitlines()[0]}")
    cause = "It has more fields than the header." if "Expected Number" in found[2] else found[2]
    line = n_lines_before + int(found[1])
    return ValueError(f"Can't read line {line}. {cause} Correct or remove that line.")
