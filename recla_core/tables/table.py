"""An open table: the names of its columns, and its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import attrs
import polars as pl

from recla_core.data.categories import tidy
from recla_core.data.conventions import Notation
from recla_core.data.converting import Converter
from recla_core.data.notes import note
from recla_core.data.schema import MAX_COLUMNS
from recla_core.files import FilePath, check_size
from recla_core.tables import header
from recla_core.tables.formats import open_sheets
from recla_core.tables.options import Options
from recla_core.tables.sheet import Sheet
from recla_core.text import quoted


@attrs.frozen
class Table:
    """A sheet whose data is known to `start` at a row. `names` has "" for a column without one."""

    path: FilePath
    options: Options
    sheet: Sheet
    start: int
    names: list[str]

    def find(self, wanted: Sequence[str], alone: bool = False) -> list[int]:
        """Return the position of each wanted column. With `alone`, no other may share its name."""
        found = header.matches(wanted, self.names)
        written = list(map(tidy, self.sheet.head[self.start - 1])) if self.start else self.names
        taken = {n for positions in found for n in positions}
        others = {name for n, name in enumerate(written) if alone and n not in taken}
        for name, positions in zip(wanted, found, strict=True):
            if not positions:
                named = quoted(filter(None, self.names), 30)
                raise LookupError(f"{self.path} has no column named {name!r}. It has {named}.")
            if written[positions[0]] in others:
                positions = [n for n, each in enumerate(written) if each == written[positions[0]]]
            if len(positions) > 1:
                raise ValueError(
                    f"{self.path} has {len(positions)} columns named {name!r}: numbers "
                    f"{', '.join(str(n + 1) for n in positions)}. Rename or remove all but one."
                )
        return [positions[0] for positions in found]

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield the rows of data, a part at a time. There is at least one."""
        batch = None
        for batch in self.sheet.batches(self.start, len(self.names)):
            yield batch
        if batch is None:
            raise ValueError(f"{self.path} has a header but no rows of data.")

    def cells(self) -> pl.DataFrame:
        """Return all the rows of data."""
        parts, n_bytes = [], 0
        for batch in self.batches():
            parts.append(batch)
            check_size(n_bytes := n_bytes + 8 * len(batch) * len(self.names), self.path)
        return pl.concat(parts, rechunk=True)

    def converter(
        self, hints: dict[str, str] | None = None, at_fit: Notation | None = None
    ) -> Converter:
        """Return a reader of this table's numbers and dates."""
        sheet, options = self.sheet, self.options
        return Converter(
            sheet.place, sheet.separator, options.decimal, options.dates, hints, at_fit
        )


@contextmanager
def open_table(path: FilePath, wanted: Sequence[str], options: Options) -> Iterator[Table]:
    """Open the first table in a file whose header names all of `wanted`."""
    wanted = [] if options.header is False else wanted
    with open_sheets(path, options, wanted) as sheets:
        seen = []
        for sheet in sheets:
            width = max((len(row) - row.count("") for row in sheet.head), default=0)
            if width > MAX_COLUMNS + 1:
                raise ValueError(
                    f"{path} has {width:,} columns; the limit is {MAX_COLUMNS:,} and a target."
                )
            if (at := header.find_header(sheet.head, wanted)) is not None:
                break
            seen += sheet.head
        else:
            raise header.no_header(path, seen, wanted)
        rivals = [each.name for each in sheets if header.find_header(each.head, wanted) is not None]
        if rivals:
            note(f"Read the sheet {sheet.name!r}. For {quoted(rivals)}, pass --sheet.")
        if options.header is False and not sheet.declared:
            first = next(filter(any, sheet.head))
            yield Table(path, options, sheet, 0, [f"x{n}" for n in range(len(first))])
            return
        if not (wanted or options.header or sheet.declared):
            header.refuse_data_as_header(path, sheet.head[at:])
        yield Table(path, options, sheet, at + 1, header.distinct_names(sheet.head[at]))
