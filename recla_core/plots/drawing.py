"""What the displays share."""

from typing import Any

import numpy as np

from recla_core.kernel.extras import require
from recla_core.text import printable, shorten


def new_axes(ax: Any = None) -> Any:
    """Return `ax`, or the axes of a new figure."""
    if ax is not None:
        return ax
    return require("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]


def plain(text: object, width: int = 60) -> str:
    """Return users' text as a label in which matplotlib finds no mathematics."""
    return shorten(printable(text), width).replace("$", r"\$")


def bin_edges(values: Any, low: float, high: float, n_bins: int = 40) -> Any:
    """Return even bins from `low` to `high`, which hold whole numbers evenly if `values` are."""
    if (values == np.round(values)).all() and max(abs(low), abs(high)) < 1e15:
        step = np.ceil((high - low + 1) / n_bins)
        return np.arange(np.floor(low) - 0.5, high + step, step)
    pad = (abs(low) or 1) / 20 * (low == high)
    return np.unique(np.linspace(low - pad, high + pad, n_bins + 1))
