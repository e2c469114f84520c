"""A card's table: which totals it lists, and how the target spreads around each."""

import attrs
import numpy as np
from scipy.special import ndtr

from recla_builtin.learners.scorecard.variables import decimal, roundest
from recla_core import Floats

N_ENTRIES = 12
BANDS_PER_ENTRY = 128  # Rows in one band of totals share their probabilities, which is quick.
LEVELS = ndtr(np.linspace(-3, 3, 31))


@attrs.frozen(eq=False)
class Spread:
    """The classes' probabilities at any total, with the target measured in points.

    Row i of `misses` holds the quantiles of the target less the total, near ``totals[i]``.
    `boundaries` part the classes.
    """

    totals: Floats
    misses: Floats
    boundaries: Floats

    def table(self) -> Floats:
        """Return the probabilities at each of `totals`."""
        below = [self._below(entry, total) for entry, total in enumerate(self.totals)]
        return np.diff(below, prepend=0, append=1)

    def probabilities(self, positions: Floats) -> Floats:
        """Move the misses of the two nearest entries to each position's total, and mix them."""
        bands, band_of_row = np.unique((BANDS_PER_ENTRY * positions).round(), return_inverse=True)
        positions = bands / BANDS_PER_ENTRY
        totals = np.interp(positions, np.arange(len(self.totals)), self.totals)
        below = np.zeros((len(positions), len(self.boundaries)))
        for entry in range(len(self.totals)):
            shares = 1 - np.abs(positions - entry)
            rows = np.flatnonzero(shares > 0)
            below[rows] += shares[rows, None] * self._below(entry, totals[rows, None])
        return np.diff(below, prepend=0, append=1).clip(min=0).take(band_of_row, axis=0)

    def _below(self, entry: int, totals: Floats) -> Floats:
        return np.interp(self.boundaries - totals, self.misses[entry], LEVELS, left=0, right=1)


def choose_entries(totals: Floats, predictions: Floats, weights: Floats) -> Floats:
    """Return round totals for the table, spread over both the rows and their predictions."""
    distinct, first, places = np.unique(totals.round(), return_index=True, return_inverse=True)
    if len(distinct) <= N_ENTRIES:
        return distinct + 0.0
    shares = np.bincount(places, weights) / weights.sum()
    rise = predictions[first] - predictions[first[0]]
    progress = shares.cumsum() - shares / 2 + rise / (rise[-1] or 1)
    nearest = np.interp(np.linspace(0, 2, N_ENTRIES), progress, np.arange(len(distinct)))
    entries = np.unique(distinct[nearest.round().astype(int)])
    # Each may move a fifth of the way to its nearest neighbour.
    gaps = np.diff(entries)
    slack = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) / 5
    return np.array(list(map(decimal, *roundest(entries - slack, entries + slack))))


def local_quantiles(entries: Floats, totals: Floats, misses: Floats, weights: Floats) -> Floats:
    """Return the quantiles of the misses among the rows whose totals lie near each entry."""
    order = misses.argsort()
    totals, misses, weights = totals[order], misses[order], weights[order]
    # More rows allow both a narrower neighbourhood and more rows in it.
    n_near = min(len(totals) - 1, int(2 * len(totals) ** (2 / 3)))
    quantiles = []
    for entry in entries:
        distances = np.abs(totals - entry)
        closeness = 1 - distances / (np.partition(distances, n_near)[n_near] + 1)
        near = closeness > 0
        shares = weights[near] * closeness[near]
        levels = (shares.cumsum() - shares / 2) / shares.sum()
        quantiles.append(np.interp(LEVELS, levels, misses[near]))
    return np.array(quantiles)
