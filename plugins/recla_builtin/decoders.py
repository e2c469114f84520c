"""Ways to turn class probabilities into a distribution of the target."""

import numpy as np

from recla_core import Classes, Distribution, Floats

N_BINS = 256
"""The kernel estimate is kept as a histogram of about this many bins, to bound its memory."""
BANDWIDTHS_PER_DOUBLING = 3
"""Bandwidths are rounded to a ladder, by 12% at most, so that rows can share their kernels."""


def empirical(probabilities: Floats, classes: Classes) -> Distribution:
    """Spread each class's probability over that class's own training values."""
    return Distribution.of_classes(probabilities, classes)


def uniform(probabilities: Floats, classes: Classes) -> Distribution:
    """Spread each class's probability evenly over its interval."""
    return Distribution.from_histogram(probabilities, classes.limits)


def kernel(probabilities: Floats, classes: Classes) -> Distribution:
    """Put a normal kernel on each training value, weighted by its class's probability.

    This is the estimator of Frank and Bouckaert (2009). A row's bandwidth is its weighted standard
    deviation over the fourth root of the number of training values.
    """
    from scipy.special import ndtr  # Not at the top: listing the decoders needs numpy alone.

    on_values, span = empirical(probabilities, classes), np.ptp(classes.values)
    if not span:
        return on_values
    shrinking = len(classes.values) ** -0.25
    # Half the edges follow the rows, and half are even, out to three of the widest bandwidths.
    overall = empirical(np.diff(classes.edges)[None], classes)
    margin = 3 * shrinking * overall.std()[0]
    even = np.linspace(classes.values[0] - margin, classes.values[-1] + margin, N_BINS // 2)
    edges = np.union1d(even, overall.quantile(np.linspace(0, 1, N_BINS // 2)))
    centres, shares = _pooled_values(classes, edges)

    bandwidths = np.maximum(shrinking * on_values.std(), np.median(np.diff(edges)) / 2)
    rungs = np.round(BANDWIDTHS_PER_DOUBLING * np.log2(bandwidths / span))
    masses = np.empty((len(probabilities), len(edges) - 1))
    for rung in np.unique(rungs):
        bandwidth = span * 2 ** (rung / BANDWIDTHS_PER_DOUBLING)
        by_class = shares @ np.diff(ndtr((edges - centres[:, None]) / bandwidth))
        masses[rungs == rung] = probabilities[rungs == rung] @ by_class
    return Distribution.from_histogram(masses, edges)


def _pooled_values(classes: Classes, edges: Floats) -> tuple[Floats, Floats]:
    """Pool the values of one class in one bin: return the pools' means, and shares by class."""
    starts = np.union1d(classes.bounds, classes.values.searchsorted(edges, side="right"))[:-1]
    weights = np.add.reduceat(classes.weights, starts)
    centres = np.add.reduceat(classes.weights * classes.values, starts) / weights
    shares = (classes.labels(starts) == np.arange(len(classes))[:, None]) * weights
    return centres, shares / shares.sum(axis=1, keepdims=True)


DECODERS = {"empirical": empirical, "uniform": uniform, "kernel": kernel}
