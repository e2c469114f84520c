"""Give each line of a card whole points."""

import numpy as np

from recla_builtin.learners.scorecard.selection import Product
from recla_builtin.learners.scorecard.variables import decimal
from recla_core import Floats, Ramp, Term

ERROR_IN_POINTS = 10  # Rounding to whole points then adds under 1% to the error.
MIN_SPAN_IN_POINTS = 100  # From the lowest total to the highest, so that a weak effect shows too.
MAX_POINTS_PER_DEVIATION = 1000  # For a target with next to no noise.
SHRINKAGE = 30  # A prior: one of many lines seldom moves the target by a fifth of its deviation.
N_REWEIGHTINGS, USUAL_MISS = 6, 1.2  # The second is in mean absolute errors.


def give_points(
    X: Floats, z: Floats, weights: Floats, products: list[Product]
) -> tuple[list[Term], float]:
    """Return the terms, and the points that one unit of `z` is worth."""
    pers = [_per(each) for each in products]
    design = np.ones((len(products) + 1, len(z)))
    for row, product, per in zip(design[1:], products, pers, strict=True):
        row[:] = Term(product, 1, per, 0)(X)
    slopes, gram, error = _robust_ridge(design, z, weights)
    span = np.ptp(slopes @ design)
    worth = max(ERROR_IN_POINTS / error, MIN_SPAN_IN_POINTS / span if span else 0)
    worth = min(worth, MAX_POINTS_PER_DEVIATION)
    points = slopes * worth
    # Round one line at a time, and let the lines still unrounded make up for it.
    for last in range(len(products), 0, -1):
        excess = points[last] - round(points[last])
        points[:last] += np.linalg.solve(gram[:last, :last], gram[:last, last]) * excess
    counts = np.count_nonzero(design[1:], axis=1).tolist()
    terms = map(Term, products, map(round, points[1:].tolist()), pers, counts)
    return [term for term in terms if term.points], worth


def _robust_ridge(design: Floats, z: Floats, weights: Floats) -> tuple[Floats, Floats, float]:
    """Return the slopes, their Gram matrix and the mean absolute error, under Huber's loss."""
    reweighted, error = weights, 0.0
    for _ in range(N_REWEIGHTINGS):
        gram = (design * reweighted) @ design.T
        variances = (gram.diagonal() - gram[0] ** 2 / gram[0, 0]) / len(z)
        gram += np.diag(SHRINKAGE * error**2 * variances + 1e-10 * gram.diagonal() + 1e-300)
        slopes: Floats = np.linalg.solve(gram, design @ (reweighted * z)).astype(np.float64)
        misses = np.abs(z - slopes @ design)
        error = max(float(weights @ misses) / len(z), 1e-9)
        # Usual misses count as squares. Absolute error alone can't place a line between two modes.
        reweighted = weights / np.maximum(misses / (USUAL_MISS * error), 1)
    return slopes, gram, error


def _per(product: Product) -> float:
    """Return the power of ten in which a product's ramp is counted: 2 to 20 of them span it."""
    widths = [abs(each.stop - each.start) for each in product if isinstance(each, Ramp)]
    return decimal(1, np.floor(np.log10(widths[0] / 1.999))) if widths else 1.0
