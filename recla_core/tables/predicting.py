"""Read a table file, a part at a time, as a fitted model knows its columns."""

from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from recla_core.data.kinds import as_text, spelt_categories
from recla_core.data.notes import note
from recla_core.data.schema import Schema
from recla_core.files import FilePath
from recla_core.tables.options import Options
from recla_core.tables.reading import Names, listed
from recla_core.tables.sheet import ROW
from recla_core.tables.table import Table, open_table
from recla_core.tables.totals import labelled_as_total
from recla_core.text import counted, quoted

_IS_BARE = pl.all_horizontal(pl.all().is_null())


def read_parts(
    model: Any, path: FilePath, keep: Names = (), **options: Any
) -> Iterator[tuple[dict[str, pl.Series], pl.DataFrame]]:
    """Yield, for each part of a file, the columns to `keep` as written and the model's X."""
    schema: Schema = model.schema_
    wanted = [column.name for column in schema.needed] if schema.named else []
    with open_table(path, wanted, Options(**options)) as table:
        kept = {table.names[n]: n for n in table.find(listed(keep))}
        for batch, X in _model_batches(table, schema, _positions(table, schema, kept.values())):
            yield {name: batch[str(n)] for name, n in kept.items()}, X


def _positions(table: Table, schema: Schema, kept: Collection[int]) -> dict[str, int]:
    """Find the columns that the model needs: by name if both sides have names, else in order."""
    names = [column.name for column in schema.needed]
    if schema.named and table.start:
        return dict(zip(names, table.find(names, alone=True), strict=True))
    # A file without a header has the names that it had at the fit only if it is as wide.
    if any(own.get("width") == str(len(table.names)) for own in schema.notation.values()):
        return dict(zip(names, table.find(names), strict=True))
    positions = [n for n, name in enumerate(table.names) if name]
    if len(positions) > len(schema.columns):
        positions = [n for n in positions if n not in kept]
    if len(positions) != len(schema.columns):
        raise ValueError(
            f"The model's columns can't be found by name, so {table.path} needs exactly its "
            f"{counted(len(schema.columns), 'column')}, in the same order, and any that you --keep."
        )
    return dict(zip((column.name for column in schema.columns), positions, strict=True))


def _model_batches(
    table: Table, schema: Schema, positions: dict[str, int]
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield each batch of cells, and the model's columns read from it."""
    columns = {column.name: column for column in schema.needed}
    typed = {name: each.kind for name, each in columns.items() if each.kind != "category"}
    converter, bare, empty = table.converter(at_fit=schema.notation), [], list(columns)
    unknown: dict[str, tuple[int, str]] = {}
    for batch in table.batches():
        frame = pl.DataFrame({name: batch[str(positions[name])] for name in columns})
        X = converter.convert(frame, batch[ROW], typed).to_dict()
        for name in columns.keys() - typed.keys():
            known = columns[name].categories
            cells = spelt_categories(as_text(X[name]), known)
            X[name] = cells.cast(pl.String) if schema.raw else cells
            levels = cells.unique().drop_nulls().sort().cast(pl.String)
            # The model itself speaks up about a column of which it knows no value.
            if 0 < len(new := levels.filter(~levels.is_in(known))) < len(levels):
                n_rows, example = unknown.get(name, (0, new[0]))
                unknown[name] = (n_rows + int(cells.is_in(new.to_list()).sum()), example)
        if X and all(each.has_nulls() for each in X.values()):
            bare += batch[ROW].filter(pl.DataFrame(X).select(_IS_BARE).to_series()).to_list()
        empty = [name for name in empty if not X[name].count()]
        idle = batch[ROW].clear(len(batch))
        yield batch, pl.DataFrame({each.name: X.get(each.name, idle) for each in schema.columns})
    if labelled_as_total(batch.tail(1)).item():
        last = table.sheet.place(batch[ROW][-1])
        note(f"The last row, {last}, is labelled like a total. It gets a prediction all the same.")
    if empty:
        note(f"No row has a value for {quoted(empty)}, which the model uses.")
    if bare:
        note(
            f"None of the model's columns has a value in {counted(len(bare), 'row')}, first "
            f"{table.sheet.place(bare[0])}. Such a row gets a prediction all the same."
        )
    for name, (n_rows, example) in sorted(unknown.items()):
        note(
            f"Column {name!r} has {counted(n_rows, 'row')} with a category that the model "
            f"didn't learn, such as {quoted([example])}."
        )
