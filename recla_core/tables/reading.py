"""Read a table file to fit on it."""

import re
from collections.abc import Container, Sequence
from typing import Any

import polars as pl

from recla_core.data.categories import learn_categories, loosely, tidy
from recla_core.data.conventions import Notation
from recla_core.data.kinds import as_text, infer_kind, is_gap, match_categories
from recla_core.data.notes import note
from recla_core.data.spelling import folded
from recla_core.files import FilePath
from recla_core.tables.header import matches
from recla_core.tables.options import Options
from recla_core.tables.sheet import ROW
from recla_core.tables.table import Table, open_table
from recla_core.tables.totals import without_totals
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
    """Read a text file, a workbook, or a Parquet or ARFF file as a table to fit on.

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
        ``header=False`` reads a file that has no names, and calls its columns x0, x1 and so on.
        ``header=True`` accepts names that look like data.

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
    _, table, notation = _read(path, target, drop, categorical, metric, **options)
    return (table, notation) if return_notation else table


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

    With `labels`, the target is read as categories. A negative whole number is a position, and so
    is any whole number for a file without a header.
    """
    is_position = re.fullmatch(r"-?\d+" if options.get("header") is False else r"-\d+", target)
    categorical = [*listed(categorical), *filter(None, [groups])]
    target, table, notation = _read(
        path, int(target) if is_position else target, drop, categorical, labels=labels, **options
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


def _read(
    path: FilePath,
    target: str | int | None,
    drop: Names,
    categorical: Names,
    metric: Any = None,
    labels: bool = False,
    **options: Any,
) -> tuple[str, pl.DataFrame, Notation]:
    """Return the target's name, the table and its notation."""
    with open_table(path, [target] if isinstance(target, str) else [], Options(**options)) as table:
        if target is None:
            return "", *training_table(table, table.cells(), {}, drop, categorical)
        if isinstance(target, int):
            named = list(filter(None, table.names))
            if not -len(named) <= target < len(named):
                raise LookupError(f"{path} has {counted(len(named), 'column')}: none at {target}.")
            target = named[target]
        [at] = table.find([target], alone=True)
        categorical = listed(categorical) + [target] * labels
        cells = with_target(table, table.cells(), str(at), target, at in table.find(categorical))
        return target, *training_table(table, cells, {at: target}, drop, categorical, metric)


def listed(names: Names) -> list[str]:
    """Return one name or several as a list."""
    return [names] if isinstance(names, str) else list(names)


def named_positions(table: Table, cells: pl.DataFrame, skip: Container[int] = ()) -> list[int]:
    """List the columns that have a name, which must be theirs alone."""
    for n, name in enumerate(table.names):
        if not name and (as_text(cells[str(n)]).str.strip_chars() != "").any():
            note(f"Left out column {n + 1}, which has no name.")
        if name.startswith("^") and name.endswith("$") and n not in skip:
            raise ValueError(f"polars takes the name {name!r} for a pattern. Rename that column.")
    return table.find([name for n, name in enumerate(table.names) if name and n not in skip])


def training_table(
    table: Table,
    cells: pl.DataFrame,
    targets: dict[int, str],
    drop: Names,
    categorical: Names,
    metric: Any = None,
) -> tuple[pl.DataFrame, Notation]:
    """Return the columns to fit on, each in its type, and how the file wrote them.

    `targets` has the position and the name of the target, if there is one.
    """
    dropped = set(table.find(listed(drop)))
    target = next(iter(targets.values()), None)
    if dropped & targets.keys():
        raise ValueError(f"The target, {target!r}, can't be dropped.")
    names = {n: table.names[n] for n in named_positions(table, cells, dropped)} | targets
    frame = pl.DataFrame({name: cells[str(n)] for n, name in names.items()})
    forced = {names.get(n) for n in table.find(listed(categorical))}
    kinds = {
        name: "category" if name in forced else "number" if name == target else infer_kind(column)
        for name, column in frame.to_dict().items()
    }
    hint = " To read the column as categories, pass --categorical {!r}."
    converter = table.converter({name: hint.format(name) for name in kinds if name != target})
    typed = {name: kind for name, kind in kinds.items() if kind != "category"}
    frame = converter.convert(frame, cells[ROW], typed)
    if metric == "mape" and target in typed and (zero := frame[target].cast(float) == 0).any():
        raise ValueError(
            f"The metric mape divides by {target!r}, which is zero in "
            f"{table.sheet.place(cells[ROW].filter(zero)[0])}. Use mae instead."
        )
    columns = [each if each.name in typed else _categories(each, target) for each in frame]
    if empty := [each.name for each in columns if not each.count()]:
        note(f"Left out {counted(len(empty), 'empty column')}: {quoted(empty)}.")
    frame = pl.DataFrame([each for each in columns if each.count()])
    notation = converter.notation(frame)
    if not table.start:
        for name in frame.columns:
            notation.setdefault(name, {})["width"] = str(len(table.names))
    return frame, notation


def _categories(cells: pl.Series, target: str | None) -> pl.Series:
    """Spell a column as a model will know it, and report the spellings that differ only in form."""
    text = as_text(cells)
    known = learn_categories(dict(text.drop_nulls().rename("text").value_counts().iter_rows()))
    spelt = match_categories(text, known)
    changes = pl.DataFrame({"old": text, "new": spelt}).filter(text != spelt).unique().sort("old")
    if slips := {old: new for old, new in changes.iter_rows() if tidy(old) != new}:
        note(f"Column {cells.name!r}: read {quoted(slips)} as {quoted(slips.values())}.")
    last = {loosely(each): each for each in known}
    # Whoever counts a target's classes must settle its spellings.
    if cells.name != target and (rivals := [each for each in known if last[loosely(each)] != each]):
        note(
            f"Column {cells.name!r} has both {rivals[0]!r} and {last[loosely(rivals[0])]!r}, "
            "which are read as different categories."
        )
    return spelt.cast(pl.Categorical)


def with_target(
    table: Table, cells: pl.DataFrame, column: str, target: str, is_label: bool = False
) -> pl.DataFrame:
    """Leave out the rows that have no target, and the totals."""
    text = folded(as_text(cells[column]))
    lacking = is_gap(text)
    if is_label and text.filter(~lacking).n_unique() == 1:
        lacking &= ~text.is_in(["-", "none"])  # The other class of "+" or "some", and no gap.
    if lacking.all():
        raise ValueError(f"No row of {table.path} has a value for {target!r}.")
    if lacking.any():
        first = table.sheet.place(cells[ROW].filter(lacking)[0])
        note(f"Left out {counted(int(lacking.sum()), 'row')} without {target!r}, first {first}.")
    return without_totals(table.sheet, cells.filter(~lacking), column)
