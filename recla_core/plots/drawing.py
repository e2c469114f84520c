"""What the displays share."""

from typing import Any

import numpy as np

from recla_core.arrays import Floats
from recla_core.extras import require
from recla_core.text import printable, shorten

STEPS = (1, 2, 2.5, 5, 10)


def new_axes(ax: Any = None) -> Any:
    """Return `ax`, or the axes of a new figure."""
    if ax is not None:
        return ax
    return require("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]


def plain(text: object, width: int = 60) -> str:
    """Return users' text as a label in which matplotlib finds no mathematics."""
    return shorten(printable(text), width).replace("$", r"\$")


def separate_thousands(axis: Any) -> None:
    """Write an axis's numbers in full, with fewer of them where they are long."""
    axis.set_major_formatter("{x:,.12g}")
    if axis.get_scale() == "linear":
        axis.set_major_locator(require("matplotlib.ticker", "plot").MaxNLocator(5, steps=STEPS))


def fit_scale(ax: Any, values: Floats, axes: str = "x") -> bool:
    """Make axes logarithmic if a long tail would squeeze most values against zero, and say so."""
    positive = values[values > 0]
    is_long = values.min() >= 0 and len(positive) and positive.max() >= 30 * np.median(positive)
    for name in axes:
        if is_long:
            unit = 10 ** np.floor(np.log10(np.quantile(positive, 0.2)))
            getattr(ax, f"set_{name}scale")("symlog", linthresh=unit)
        separate_thousands(getattr(ax, f"{name}axis"))
    return bool(is_long)


def bin_edges(ax: Any, values: Floats, low: float, high: float, n_bins: int = 40) -> Floats:
    """Return bins that look even on the x axis, and hold whole numbers evenly if `values` are."""
    whole = (values == np.round(values)).all() and max(abs(low), abs(high)) < 1e15
    if whole and ax.get_xscale() == "linear":
        step = np.ceil((high - low + 1) / n_bins)
        return np.arange(np.floor(low) - 0.5, high + step, step)
    pad, scale = (abs(low) or 1) / 20 * (low == high), ax.xaxis.get_transform()
    ends = np.array([low - pad, high + pad])
    start, stop = scale.transform(ends)
    edges = np.r_[scale.inverted().transform(np.linspace(start, stop, n_bins + 1)[1:-1]), ends]
    return np.unique(np.r_[np.floor(edges), low - 1] + 0.5 if whole else edges)
