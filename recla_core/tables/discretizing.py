"""Replace the target of a table file by classes."""

from typing import Any

import polars as pl

from recla_core.distributions.intervals import Intervals
from recla_core.files import FilePath
from recla_core.hooks.components import accepted, resolve
from recla_core.search.splitting import discretize
from recla_core.tables.options import Options
from recla_core.tables.reading import named_positions, training_table, with_target
from recla_core.tables.sheet import ROW
from recla_core.tables.table import open_table


def discretize_table(
    path: FilePath,
    target: str,
    splitter: Any = "ep",
    n_intervals: int = 10,
    *,
    numbered: bool = False,
    **options: Any,
) -> tuple[pl.DataFrame, Intervals]:
    """Read a table file, and replace its target by classes.

    Parameters
    ----------
    path : path
    target : str
        Rows that lack it are left out.
    splitter : str or callable, default="ep"
    n_intervals : int, default=10
    numbered : bool, default=False
        Give classes as numbers from 0, and not as labels such as ``(20, 30]``.
    **options
        As for `read_table`.

    Returns
    -------
    table : polars.DataFrame
        The other columns are as the file has them.
    intervals : Intervals
    """
    X = None
    with open_table(path, [target], Options(**options)) as table:
        [at] = table.find([target], alone=True)
        name = table.names[at]
        cells = with_target(table, table.cells(), str(at), name)
        result = pl.DataFrame(
            {table.names[n]: cells[str(n)] for n in named_positions(table, cells)}
        )
        converter = table.converter()
        converter.observe(result)
        y = converter.convert(result, cells[ROW], {name: "number"})[name].cast(float).to_numpy()
        if "X" in accepted(resolve("splitter", splitter)):
            X = training_table(table, cells, {at: name}, (), ())[0].drop(name)
    intervals = discretize(y, splitter, n_intervals, X=X)
    classes = pl.Series(name, intervals.assign(y))
    labels = classes if numbered else pl.Series(name, intervals.labels)[classes]
    return result.with_columns(labels), intervals
