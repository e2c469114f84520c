"""Used by the threshold command."""

import polars as pl

from recla_core.data import categories


def loosely(cells: pl.Series) -> pl.Series:
    """Return each cell's key."""
    return pl.Series(list(map(categories.loosely, cells)))
