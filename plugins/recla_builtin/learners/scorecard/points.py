"""Give each line whole points, and say how the target spreads around each total."""

import attrs
import numpy as np
from scipy.special import ndtr

from recla_builtin.learners.scorecard.selection import Product
from recla_builtin.learners.scorecard.variables import decimal, roundest
from recla_core import Floats, Ramp, Term

ERROR_IN_POINTS = 10
MAX_SPREAD_IN_POINTS = 1000
N_ENTRIES = 12
LEVELS = ndtr(np.linspace(-3, 3, 31))
NEIGHBOURS = 2.0
ROBUST = 0.5
RIDGE = 30


def give_points(
    X: Floats, z: Floats, weights: Floats, products: list[Product]
) -> tuple[tuple[Term, ...], float]:
    """Return the terms, and the points that one unit of `z` is worth."""
    pers = [_per(each) for each in products]
    design = np.ones((len(products) + 1, len(z)))
    for row, product, per in zip(design[1:], products, pers, strict=True):
        row[:] = np.prod([factor(X) for factor in product], axis=0) / per
    robust, error = weights, 0.0
    for _ in range(6):
        gram = (design * robust) @ design.T
        gram += np.diag(gram.diagonal()) * 1e-10 + 1e-300 * np.eye(len(gram))
        gram += np.diag(gram.diagonal() - gram[0] ** 2 / gram[0, 0]) * RIDGE * error**2 / len(z)
        slopes = np.linalg.solve(gram, design @ (robust * z))
        misses = np.abs(z - slopes @ design)
        error = max(weights @ misses / weights.sum(), 1e-9)
        robust = weights / np.maximum(misses / (ROBUST * error), 1)
    worth = min(ERROR_IN_POINTS / error, MAX_SPREAD_IN_POINTS)
    points = slopes * worth
    # Round one line at a time, and let the lines still unrounded make up for it.
    for last in range(len(products), 0, -1):
        excess = points[last] - round(points[last])
        points[:last] += np.linalg.solve(gram[:last, :last], gram[:last, last]) * excess
    terms = [
        Term(product, round(each), per, int(np.count_nonzero(row)))
        for product, each, per, row in zip(products, points[1:], pers, design[1:], strict=True)
    ]
    return tuple(term for term in terms if term.points), worth


def _per(product: Product) -> float:
    """Return the power of ten in which a product's ramp is counted."""
    widths = [abs(each.stop - each.start) for each in product if isinstance(each, Ramp)]
    return decimal(1, np.floor(np.log10(widths[0] * 1.000001))) if widths else 1.0


def choose_entries(totals: Floats, predictions: Floats, weights: Floats) -> Floats:
    """Return round totals for the table, spread over both the rows and their predictions."""
    distinct, first, places = np.unique(totals, return_index=True, return_inverse=True)
    if len(distinct) <= N_ENTRIES:
        return np.unique(distinct.round())
    shares = np.bincount(places, weights) / weights.sum()
    rise = predictions[first] - predictions[first[0]]
    progress = (shares.cumsum() - shares / 2 + rise / (rise[-1] or 1)) / 2
    nearest = np.interp(np.linspace(0, 1, N_ENTRIES), progress, np.arange(len(distinct))).round()
    entries = np.unique(distinct[nearest.astype(int)].round())
    if len(entries) < 2:
        return entries
    gaps = np.diff(entries)
    slack = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) / 5
    digits, exponents = roundest(entries - slack, entries + slack)
    return np.array(list(map(decimal, digits, exponents)))


def local_quantiles(entries: Floats, totals: Floats, misses: Floats, weights: Floats) -> Floats:
    """Return the quantiles of the misses among the rows whose totals lie near each entry."""
    order = misses.argsort()
    totals, misses, weights = totals[order], misses[order], weights[order]
    n_near = min(len(totals) - 1, int(NEIGHBOURS * len(totals) ** (2 / 3)))
    quantiles = []
    for entry in entries:
        distances = np.abs(totals - entry)
        closeness = 1 - distances / (np.partition(distances, n_near)[n_near] + 1)
        near = closeness > 0
        shares = weights[near] * closeness[near]
        quantiles.append(
            np.interp(LEVELS * shares.sum(), shares.cumsum() - shares / 2, misses[near])
        )
    return np.array(quantiles)
