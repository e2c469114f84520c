"""From class probabilities back to a number."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from recla_core.arrays import Floats
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes

FEW_CLASSES = 64
"""Up to this many, or for an array stored by column, a product is far quicker than `cumsum`."""


def median(probabilities: Floats, classes: Classes) -> Floats:
    """Take the weighted median of the class medians: the least expected absolute error."""
    if len(classes) > FEW_CLASSES and probabilities.flags.c_contiguous:
        cumulative = probabilities[:, :-1].cumsum(axis=1).T
    else:
        cumulative = _running_sum(len(classes)) @ probabilities.T
    # Just under a half, so that rounding can't decide an exact tie.
    passed = (cumulative < 0.5 - 1e-9).view(np.uint8).sum(axis=0, dtype=np.uint8)
    return classes.medians.take(passed)


def interpolated_median(probabilities: Floats, classes: Classes) -> Floats:
    """Place the median inside its class too, so that a few classes don't make a staircase."""
    return Distribution.of_classes(probabilities, classes).quantile(0.5)


def mean(probabilities: Floats, classes: Classes) -> Floats:
    """Weight the class means: the least expected squared error."""
    centre = classes.means[len(classes) // 2]
    return centre + probabilities @ (classes.means - centre)


def likeliest_class(probabilities: Floats, classes: Classes) -> Floats:
    """Take the median of the most probable class."""
    return classes.medians[probabilities.argmax(axis=1)]


def relative_median(probabilities: Floats, classes: Classes) -> Floats:
    """Weight each class by one over its size too: the least expected percentage error."""
    sizes = np.abs(classes.medians)
    # A median between a negative and a positive value can be 0, though no value is.
    weighted = probabilities / np.where(
        sizes > 0, sizes, np.abs(classes.marginal.values).min() or 1
    )
    return median(weighted / weighted.sum(axis=1, keepdims=True), classes)


POINT_RULES: dict[str, Callable[[Floats, Classes], Floats]] = {
    "median": median,
    "interpolated_median": interpolated_median,
    "mean": mean,
    "class": likeliest_class,
    "relative_median": relative_median,
}


@lru_cache(FEW_CLASSES)
def _running_sum(n_classes: int) -> Floats:
    return np.tri(n_classes - 1, n_classes)
