"""Bayesian blocks: a splitter that chooses its own number of intervals."""

import attrs
import numpy as np

from recla_core import Floats, Integers
from recla_optimal.exact import midpoints

MAX_CELLS = 1000  # The search takes the square of this in time.
MAX_BLOCKS = 256  # The most intervals that RECLA takes.


@attrs.define
class BayesianBlocks:
    """Cut wherever the target's density changes by more than chance explains.

    This is the method of Scargle, Norris, Jackson and Chiang (2013) for event data. A target of
    even density gets no cut at all. A weight counts as that many rows.

    Parameters
    ----------
    false_alarm : float, default=0.05
        About the chance of a cut where the density doesn't change.
    """

    false_alarm: float = attrs.field(
        default=0.05, validator=[attrs.validators.gt(0), attrs.validators.lt(1)]
    )

    def __call__(self, y: Floats, sample_weight: Floats | None = None) -> Floats:
        """Return the cuts of a sorted target, each midway between two values."""
        values, positions = np.unique(y, return_inverse=True)
        if len(values) < 2:
            return np.empty(0)
        edges = np.r_[values[0], midpoints(values[:-1], values[1:]), values[-1]]
        below = np.r_[0, np.bincount(positions, sample_weight).cumsum()]
        kept = np.linspace(0, len(values), min(len(values), MAX_CELLS) + 1).round().astype(int)
        # The first and last values get cells as wide outward as inward, or they would be spikes.
        places = (edges[kept] - values[0]) / (values[-1] - values[0])
        places[[0, -1]] += np.diff(values)[[0, -1]] / (values[-1] - values[0]) * [-0.5, 0.5]
        # Their equation 21, as corrected. Heavy ties could make too many blocks at that price.
        price = 4 - np.log(73.53 * self.false_alarm * len(values) ** -0.478)
        while len(starts := _best_starts(places, below[kept], price)) >= MAX_BLOCKS:
            price *= 2
        return edges[kept][starts]


def _best_starts(places: Floats, below: Floats, price: float) -> Integers:
    """Return the inner edges of the blocks with the most log-likelihood, less `price` for each."""
    best, last_start = np.zeros(len(places)), np.zeros(len(places), int)
    for end in range(1, len(places)):
        counts = (below[end] - below[:end]).clip(min=np.finfo(float).tiny)
        widths = (places[end] - places[:end]).clip(min=np.finfo(float).eps)
        totals = best[:end] + counts * np.log(counts / widths) - price
        last_start[end] = totals.argmax()
        best[end] = totals[last_start[end]]
    starts = [len(places) - 1]
    while start := last_start[starts[-1]]:
        starts.append(start)
    return np.array(starts[:0:-1], dtype=int)
