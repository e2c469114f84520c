"""Read a table file, a part at a time, as a fitted model knows its columns."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from recla_core.files import FilePath
from recla_core.tables.converting import Converter, as_text
from recla_core.tables.kinds import match_categories
from recla_core.tables.options import Options, note
from recla_core.tables.reading import Names, listed
from recla_core.tables.sheet import ROW
from recla_core.tables.table import Table, open_table
from recla_core.text import counted, quoted


def read_parts(
    model: Any, path: FilePath, keep: Names = (), **options: Any
) -> Iterator[tuple[dict[str, pl.Series], pl.DataFrame]]:
    """Yield, for each part of a file, the columns to `keep` as written and the model's X."""
    settings = Options(**options)
    names = [column.name for column in model.schema_.columns]
    with open_table(path, names if model.schema_.named else [], settings) as table:
        kept = {table.names[n]: n for n in table.find(listed(keep))}
        for batch, X in _model_batches(table, model, kept, settings):
            yield {name: batch[str(n)] for name, n in kept.items()}, X


def _model_batches(
    table: Table, model: Any, kept: dict[str, int], options: Options
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """Yield each batch of cells, and the model's columns read from it."""
    schema, notation = model.schema_, getattr(model, "notation_", {})
    if schema.named:
        positions = table.find([column.name for column in schema.columns])
    else:
        positions = [n for n, name in enumerate(table.names) if name]
        if len(positions) > len(schema.columns):
            positions = [n for n in positions if n not in kept.values()]
        if len(positions) != len(schema.columns) or not any(map(str.isalpha, "".join(table.names))):
            raise ValueError(
                f"The model was fitted without column names, so {table.path} needs a header and "
                f"exactly its {counted(len(schema.columns), 'column')}, in the same order."
            )
    names = [table.names[n] for n in positions]
    columns = dict(zip(names, schema.columns, strict=True))
    typed = {name: each.kind for name, each in columns.items() if each.kind != "category"}
    at_fit = {name: notation.get(each.name, {}) for name, each in columns.items()}
    converter, bare, empty = Converter(table.sheet, options, {}, at_fit), [], names
    unknown: dict[str, tuple[int, str]] = {}
    for batch in table.batches():
        frame = pl.DataFrame({table.names[n]: batch[str(n)] for n in positions})
        X = converter.convert(frame, batch[ROW], typed).to_dict()
        for name in columns.keys() - typed.keys():
            known = columns[name].categories
            X[name] = match_categories(as_text(X[name]), known)
            if known and len(new := X[name].filter(~X[name].is_in(known))):
                n_rows, example = unknown.get(name, (0, new[0]))
                unknown[name] = (n_rows + len(new), example)
        rows = pl.DataFrame({each.name: X[name] for name, each in columns.items()})
        bare.append(batch[ROW].filter(rows.select(pl.all_horizontal(pl.all().is_null()))[:, 0]))
        empty = [name for name in empty if not X[name].count()]
        yield batch, rows
    if empty:
        note(f"No row has a value for {quoted(empty)}, which the model uses.")
    if len(bare_rows := pl.concat(bare)):
        note(
            f"None of the model's columns has a value in {counted(len(bare_rows), 'row')}, first "
            f"{table.sheet.place(bare_rows[0])}. Such a row gets a prediction all the same."
        )
    for name, (n_rows, example) in sorted(unknown.items()):
        note(
            f"Column {name!r} has {counted(n_rows, 'row')} with a category that the model "
            f"didn't learn, such as {quoted([example])}."
        )
