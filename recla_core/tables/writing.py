"""Write CSV in which users' text stays text."""

import os
from typing import BinaryIO

import polars as pl

from recla_core.files import FilePath, atomic_write

_FORMULA = r"^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|^[\t\r]"
_HARMLESS = r"^\s*[-+]?[\d.,]*(?:\d[eE][-+]?\d+)?%?\s*$"


def write_csv(table: pl.DataFrame, file: FilePath | BinaryIO) -> None:
    """Write a table as UTF-8 CSV that a spreadsheet can open without running any of it.

    A name or a text cell that would be taken for a formula, such as ``=1+1``, gets an apostrophe
    in front. Numbers are left as they are, negative ones too.

    Parameters
    ----------
    table : polars.DataFrame
    file : path or binary file
        A path is replaced only once the whole table is written.
    """
    if isinstance(file, str | os.PathLike):
        with atomic_write(file) as opened:
            return write_csv(table, opened)
    names = _defuse(pl.Series(table.columns, dtype=pl.String))
    columns = [
        _defuse(each.cast(pl.String))
        if each.dtype in (pl.String, pl.Categorical, pl.Enum)
        else each
        for each in table
    ]
    renamed = [each.rename(name) for each, name in zip(columns, names, strict=True)]
    pl.DataFrame(renamed).write_csv(file)


def _defuse(text: pl.Series) -> pl.Series:
    active = text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
    return ("'" + text).zip_with(active.fill_null(False), text).replace("", None)
