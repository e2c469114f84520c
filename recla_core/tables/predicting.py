"""Predict for the rows of a table file."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from recla_core.files import FilePath
from recla_core.tables.converting import Converter, as_text
from recla_core.tables.kinds import match_categories
from recla_core.tables.options import Options, note
from recla_core.tables.reading import Names, listed
from recla_core.tables.sheet import ROW
from recla_core.tables.table import Table, open_table
from recla_core.text import counted, quoted


def predict_table(
    model: Any,
    path: FilePath,
    *,
    coverage: float | None = None,
    quantiles: Sequence[float] = (),
    keep: Names = (),
    **options: Any,
) -> pl.DataFrame:
    """Predict for each row of a table file, reading each column as the model's kind.

    The file is read a part at a time, so it needn't fit in memory.

    Parameters
    ----------
    model : fitted ReclaRegressor, ReclaEnsemble or ThresholdClassifier
        Its ``notation_``, if it has one from `read_table`, settles what the file leaves in doubt,
        and a unit that differs from it is refused.
    path : path
        The header is the first row that names the model's columns. Other columns are ignored.
    coverage : float, optional
        Add the columns ``lower`` and ``upper``, the ends of an interval with this coverage.
    quantiles : list of float
        Add a column for each level, such as ``q0.1``.
    keep : str or list of str
        Columns of the file to put first, as they are written there.
    **options
        As for `read_table`.

    Returns
    -------
    polars.DataFrame
        A row for each row of the file, in order, with the column ``prediction``.
    """
    if not hasattr(model, "schema_"):
        raise TypeError(f"Expected a fitted RECLA estimator, not this {type(model).__name__}.")
    if (coverage is not None or len(quantiles)) and not hasattr(model, "predict_interval"):
        raise ValueError(
            f"A {type(model).__name__} predicts labels, with no intervals or quantiles."
        )
    settings, parts = Options(**options), []
    names = [column.name for column in model.schema_.columns]
    with open_table(path, names if model.schema_.named else [], settings) as table:
        kept = {table.names[n]: n for n in table.find(listed(keep))}
        for batch, X in _model_batches(table, model, kept, settings):
            answers = _answers(model, X, coverage, quantiles)
            if clashes := kept.keys() & answers.keys():
                raise ValueError(f"Can't keep {quoted(clashes)}: the output has a column so named.")
            parts.append(pl.DataFrame({name: batch[str(n)] for name, n in kept.items()} | answers))
    return pl.concat(parts)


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


def _answers(
    model: Any, X: pl.DataFrame, coverage: float | None, quantiles: Sequence[float]
) -> dict[str, Any]:
    predictions = np.asarray(model.predict(X))
    answers = {"prediction": predictions.tolist() if predictions.dtype == object else predictions}
    if coverage is not None:
        answers["lower"], answers["upper"] = model.predict_interval(X, coverage).T
    if len(quantiles):
        names = [f"q{level:.12g}" for level in quantiles]
        answers.update(zip(names, model.predict(X, quantiles=quantiles).T, strict=True))
    return answers
