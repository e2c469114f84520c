"""Text files, through Python's csv module."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee

import polars as pl

from recla_core.data.notes import note
from recla_core.tables.header import find_header
from recla_core.tables.sheet import HEAD_ROWS, ROW, Row, Sheet, rows_per_batch, text_batches

_SEPARATORS = "\t;,| "
"""In order of preference: a cell is less likely to hold each than to hold the next."""
_LONGEST_CELL = 2**31 - 1


def delimited_sheet(file: Iterable[str], separator: str | None, wanted: Sequence[str]) -> Sheet:
    """Split the lines of a file, of which only the first are read until the data is asked for."""
    lines = iter(file)
    first = list(islice(lines, HEAD_ROWS))
    separator = separator or _sniff(first, wanted)
    *peek, lines = tee(chain(first, lines))
    # The copy that looks ahead must not outlive this line, or it would keep every later line.
    head = list(islice(_rows(peek.pop(), separator, 1), HEAD_ROWS + 1))
    cells = [row for _, row in head[:HEAD_ROWS]]

    def batches(start: int, width: int) -> Iterator[pl.DataFrame]:
        # Some programs end the header, or each row below it, with a spare separator.
        data = next((row for row in cells[start:] if "".join(row).strip()), [])
        n_named = max(n + 1 for n, name in enumerate(cells[start - 1]) if name) if start else width
        if start == len(head):
            return
        line = head[start][0]
        rest = islice(lines, line - 1, None)
        while part := list(islice(rest, rows_per_batch(width))):
            if (batch := _split_plainly(part, separator, width)) is None:
                break
            yield batch.with_row_index(ROW, line)
            line += len(part)
        rows = _rows(chain(part, rest), separator, line)
        yield from text_batches(rows, width, {width, max(len(data), n_named)}, "line")

    at = find_header(cells, wanted)
    if at is not None and _lacks_row_names(cells[at], cells[at + 1 :]):
        # Between commas, the extra field could as well come from a decimal comma.
        is_quoted = "".join(first[head[at][0] :]).startswith('"')
        if separator != "," or is_quoted:
            note("The header is one name short, so the first column is taken for row names.")
            cells[at].insert(0, "")
    return Sheet(cells, batches, "line", separator=separator)


def _sniff(lines: list[str], wanted: Sequence[str]) -> str:
    """Find the separator from the header, where decimal commas and free text can't mislead."""
    unquoted = [re.sub(r"""^sep=.$|["']""", "", line.strip("\r\n")) for line in lines]
    at = find_header([re.split(r"[\t;,|]", line) for line in unquoted], wanted)
    filled = list(filter(str.strip, lines)) or [""]
    line = filled[len(filled) // 2] if at is None else lines[at]
    if re.search(r"\d  +\d", line):  # Aligned columns, among which a tab is one more space.
        line = line.replace("\t", " ")
    names = [re.escape(name) for name in wanted if set(name) & set(_SEPARATORS)]
    sample = re.sub("|".join(['"[^"]*"', "'", *names]), "x", line.strip(" \r\n"), flags=re.I)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    is_split = any(each in sample for each in _SEPARATORS)
    return sniffer.sniff(sample, _SEPARATORS).delimiter if is_split else ","


def _split_plainly(part: list[str], separator: str, width: int) -> pl.DataFrame | None:
    """Split full lines that have no quotes or padding, and so need no parser, thrice as fast."""
    lines = pl.Series(part).str.strip_suffix("\n")
    is_plain = (
        separator != " "
        and not lines.str.contains_any(['"', f"{separator} "]).any()
        and lines.str.strip_chars_start(separator).str.contains(r"^\S").all()
        and (lines.str.count_matches(separator, literal=True) == width - 1).all()
    )
    if not is_plain:
        return None
    fields = lines.str.split_exact(separator, width - 1)
    return fields.struct.rename_fields(list(map(str, range(width)))).struct.unnest()


def _rows(lines: Iterator[str], separator: str, first: int) -> Iterator[Row]:
    """Yield the first line and the cells of each row, given the number of the `first` line."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:  # The strictness that catches an unclosed quote allows no padding after a closed one.
        padding = re.compile(f'(?<=[^"{re.escape(separator)}])" +(?={re.escape(separator)}|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in lines)
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + first
    except csv.Error:
        raise ValueError(
            f"A quote in line {line} is never closed, or has more text after it. "
            'Close it, or remove it. Inside quotes, a quote is written "".'
        ) from None


def _lacks_row_names(header: list[str], below: list[list[str]]) -> bool:
    """Say whether each row starts with a name of its own that has no heading, as R writes them."""
    rows = [row for row in below if row]
    is_short = all(len(row) == len(header) + 1 for row in rows)
    return is_short and any(row[-1] for row in rows) and len({row[0] for row in rows}) == len(rows)
