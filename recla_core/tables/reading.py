"""Read a table file to fit on it."""

from collections.abc import Container, Sequence
from typing import Any

import polars as pl

from recla_core.files import FilePath
from recla_core.tables.converting import Converter, as_text
from recla_core.tables.kinds import infer_kind, learn_categories
from recla_core.tables.options import Notation, Options, note
from recla_core.tables.sheet import ROW, matches
from recla_core.tables.spelling import GAPS, SPREADSHEET_ERROR, folded, tidy
from recla_core.tables.table import Table, open_table
from recla_core.text import counted, quoted

Names = str | Sequence[str]


def read_table(
    path: FilePath,
    target: str | int | None = None,
    *,
    drop: Names = (),
    categorical: Names = (),
    metric: Any = None,
    return_notation: bool = False,
    **options: Any,
) -> Any:
    """Read a CSV, TSV, xlsx, Parquet or ARFF file as a table to fit on.

    Whatever is left out or reinterpreted is reported as a `TableWarning`.

    Parameters
    ----------
    path : path
    target : str or int, optional
        The column to predict, by name or by position, such as -1. The header is the first row
        that names it, regardless of case and padding, and the result spells it as given here.
        It must hold numbers, unless it is in `categorical`. Rows that lack it are left out.
    drop : str or list of str
        Columns to leave out.
    categorical : str or list of str
        Columns to read as categories, even if they look like numbers or dates.
    metric : str, optional
        The metric that you will fit with. With "mape", a target of zero is refused with its line.
    return_notation : bool, default=False
        Also return how the file writes each column.
    **options
        ``decimal`` ("point" or "comma") settles cells such as ``1,200``, and ``dates``
        ("day-first" or "month-first") cells such as ``01/02/2024``. ``encoding`` (default
        "utf-8") and ``separator`` are for text files, and ``sheet`` is for workbooks.

    Returns
    -------
    table : polars.DataFrame
        Numbers, dates and categories, in the file's order.
    notation : dict
        Only with `return_notation`: each column's unit, decimal mark or date order. Set it as a
        fitted model's ``notation_``, and `save` keeps it and `predict_table` goes by it.

    Raises
    ------
    ValueError
        If a cell doesn't fit its column or is ambiguous. The message names the line.
    LookupError
        If a column isn't there.
    """
    settings = Options(**options)
    with open_table(path, [target] if isinstance(target, str) else [], settings) as table:
        cells = pl.concat(table.batches(), rechunk=True)
        read = training_table(table, cells, target, drop, categorical, settings, metric)
    return read if return_notation else read[0]


def read_for_fit(
    path: FilePath,
    target: str,
    groups: str | None,
    drop: Names,
    categorical: Names,
    labels: bool = False,
    **options: Any,
) -> tuple[pl.DataFrame, pl.Series, pl.Series | None, Notation]:
    """Return a table's features, its target, any column named by `groups`, and its notation.

    With `labels`, the target is read as categories.
    """
    categorical = [*listed(categorical), *filter(None, [groups, target * labels])]
    table, notation = read_table(
        path, target, drop=drop, categorical=categorical, return_notation=True, **options
    )
    y, by_row = table.drop_in_place(target), None
    if y.dtype == pl.Categorical and not labels:
        raise ValueError(f"The target, {target!r}, can't also be groups or categories.")
    if groups is not None:
        [found] = matches([groups], table.columns)
        if not found or (by_row := table.drop_in_place(table.columns[found[0]])).has_nulls():
            raise ValueError(
                f"Column {groups!r} names the groups, so each row needs a value in it."
            )
    if not table.width:
        raise ValueError(f"{path} has no column to predict {target!r} from.")
    return table, y, by_row, notation


def listed(names: Names) -> list[str]:
    """Return one name or several as a list."""
    return [names] if isinstance(names, str) else list(names)


def named_positions(table: Table, cells: pl.DataFrame, skip: Container[int] = ()) -> list[int]:
    """List the columns that have a name, which must be theirs alone."""
    for n, name in enumerate(table.names):
        if not name and tidy(as_text(cells[str(n)])).count():
            note(f"Left out column {n + 1}, which has no name.")
        if name.startswith("^") and name.endswith("$") and n not in skip:
            raise ValueError(f"polars takes the name {name!r} for a pattern. Rename that column.")
    return table.find([name for n, name in enumerate(table.names) if name and n not in skip])


def training_table(
    table: Table,
    cells: pl.DataFrame,
    target: str | int | None,
    drop: Names,
    categorical: Names,
    options: Options,
    metric: Any = None,
) -> tuple[pl.DataFrame, Notation]:
    """Return the columns to fit on, each in its type, and how the file wrote them."""
    if isinstance(target, int):
        target = [name for name in table.names if name][target]
    dropped = set(table.find(listed(drop)))
    names = {n: table.names[n] for n in named_positions(table, cells, dropped)}
    if target is not None:
        [at] = table.find([target])
        if at in dropped:
            raise ValueError(f"The target, {target!r}, can't be dropped.")
        names[at] = target
        is_label = at in table.find(listed(categorical))
        cells = with_target(table, cells, str(at), target, is_label)
    frame = pl.DataFrame({name: cells[str(n)] for n, name in names.items()})
    forced = {names.get(n) for n in table.find(listed(categorical))}
    kinds = {
        name: "category" if name in forced else "number" if name == target else infer_kind(column)
        for name, column in frame.to_dict().items()
    }
    hint = " To read the column as categories, pass --categorical {!r}."
    hints = {name: hint.format(name) for name in kinds if name != target}
    converter = Converter(table.sheet, options, hints)
    typed = {name: kind for name, kind in kinds.items() if kind != "category"}
    frame = converter.convert(frame, cells[ROW], typed)
    if metric == "mape" and target in typed and (zero := frame[target].cast(float) == 0).any():
        raise ValueError(
            f"The metric mape divides by {target!r}, which is zero in "
            f"{table.sheet.place(cells[ROW].filter(zero)[0])}. Use mae instead."
        )
    columns = [
        each
        if each.name in typed
        else learn_categories(as_text(each), each.name == target).cast(pl.Categorical)
        for each in frame
    ]
    if empty := [each.name for each in columns if not each.count()]:
        note(f"Left out {counted(len(empty), 'empty column')}: {quoted(empty)}.")
    frame = pl.DataFrame([each for each in columns if each.count()])
    return frame, converter.notation(frame)


def with_target(
    table: Table, cells: pl.DataFrame, column: str, target: str, is_label: bool = False
) -> pl.DataFrame:
    """Leave out the rows that have no target, and count them."""
    text = folded(as_text(cells[column]))
    lacking = text.is_in(GAPS) | text.str.contains(SPREADSHEET_ERROR)
    if is_label and text.filter(~lacking).n_unique() == 1:
        lacking &= ~text.is_in(["-", "none"])  # The other class of "+" or "some", and no gap.
    if lacking.all():
        raise ValueError(f"No row of {table.path} has a value for {target!r}.")
    if lacking.any():
        first = table.sheet.place(cells[ROW].filter(lacking)[0])
        note(f"Left out {counted(int(lacking.sum()), 'row')} without {target!r}, first {first}.")
    return cells.filter(~lacking)
