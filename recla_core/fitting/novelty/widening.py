"""Add an independent error to predicted distributions, and learn how large it must be."""

from collections.abc import Callable
from typing import NamedTuple, cast

import attrs
import numpy as np
from scipy.special import logit

from recla_core.arrays import Floats, Integers
from recla_core.distributions.density import LEVELS
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Marginal, has_few_values
from recla_core.distributions.piecewise import Piecewise
from recla_core.fitting.held_out import BAND

SIZES = np.r_[0, np.geomspace(1e-4, 3, 60)]
"""The sizes of error to try, over the worst miss."""
NEGLIGIBLE = 0.25
"""An error of this share of a row's own half-width would widen its interval by 3%."""
MOST_WHOLE_VALUES = 100_000
"""Over a wider range, rounding to whole numbers is too fine to be worth its memory."""
PILE_ROWS, PILE_SHARE = 3, 0.005
"""So many rows on the least or the greatest value show a floor or a cap."""


class Misses(NamedTuple):
    """The positions of some rows that a model never saw, and its quantiles at `BAND` for them."""

    rows: Integers
    bands: Floats


Refit = Callable[[Integers, Integers], Misses | None]
"""Train on the first positions and predict for the second. None if too few rows would train."""


def joined(parts: list[Misses]) -> Misses:
    """Pool the rows of several tests."""
    return Misses(*map(np.concatenate, zip(*parts, strict=True)))


def half_widths(bands: Floats) -> Floats:
    """Return how far each interval reaches below its median, and how far above."""
    return np.diff(bands)


def learn_error(bands: Floats, y: Floats, weights: Floats | None, shape: Floats) -> Floats:
    """Return the multiples of `shape`, downward and upward, that give the best interval score."""
    misses = (y - bands[:, 1]) * np.array([[-1], [1]])
    sizes = SIZES * np.abs(misses).max() / shape.mean()
    # A side that misses no more than an honest one might, by two standard errors, needs none.
    best, chance = [], BAND[0] + 2 * np.sqrt(BAND[0] * (1 - BAND[0]) / len(y))
    for own, miss in zip(half_widths(bands).T, misses, strict=True):
        reach = np.hypot(own, sizes[:, None] * shape)
        losses = np.average(reach + (miss - reach).clip(min=0) / BAND[0], 1, weights)
        best.append(sizes[losses.argmin()] if np.mean(miss > own) > chance else 0.0)
    return np.array(best)


def bounds_of(y: Floats) -> tuple[float, float]:
    """Return what a target can't pass: zero, or a floor or a cap that many rows sit on."""
    least, most = float(y.min()), float(y.max())
    floor, cap = ((y == end).sum() >= max(PILE_ROWS, PILE_SHARE * len(y)) for end in (least, most))
    return (
        least if floor else 0 if least >= 0 else -np.inf,
        most if cap else 0 if most <= 0 else np.inf,
    )


@attrs.frozen(eq=False)
class Possible:
    """What the target can be: within `bounds`, perhaps whole, perhaps one of a few `values`."""

    bounds: tuple[float, float]
    is_whole: bool
    values: Floats | None

    @classmethod
    def of(cls, y: Floats) -> "Possible":
        """Learn from the training targets."""
        few = np.unique(y) if has_few_values(y) else None
        return cls(bounds_of(y), bool((y == y.round()).all()), few)

    def widen(self, predicted: Distribution, errors: Callable[[Floats], Floats]) -> Distribution:
        """Add errors to the rows that have any. `errors` maps half-widths to further half-widths.

        Independent errors add as squares. The median stays, as nothing says where it should go.
        """
        own = half_widths(predicted.quantile(BAND))
        further = errors(own)
        is_widened = (further > NEGLIGIBLE * own).any(axis=1)
        if not is_widened.any():
            return predicted
        quantiles = predicted[is_widened].quantile(LEVELS)
        medians, is_upper = quantiles[:, LEVELS == 0.5], (LEVELS > 0.5).astype(int)
        # A logistic error, whose tails are longer than a normal's.
        added = further[is_widened][:, is_upper] * logit(LEVELS) / logit(BAND[-1])
        reach = np.hypot(quantiles - medians, added)
        widened = self._distribution(medians + np.sign(LEVELS - 0.5) * reach)
        parts = [predicted[~is_widened], widened][int(is_widened.all()) :]
        return Distribution.concatenate(parts)[is_widened.argsort(kind="stable").argsort()]

    def _distribution(self, quantiles: Floats) -> Distribution:
        smooth = Distribution.from_quantiles(quantiles, LEVELS, self.bounds)
        ends = smooth.quantile([0, 1])
        if self.is_whole and np.ptp(ends) < MOST_WHOLE_VALUES:
            values = np.arange(np.floor(ends.min()), np.ceil(ends.max()) + 1)
        elif self.values is not None:
            values = self.values
        else:
            return smooth
        edges = np.r_[min(ends.min(), values[0]), values[:-1] + np.diff(values) / 2, 0]
        edges[-1] = max(ends.max(), values[-1])
        knots = cast(Piecewise, smooth.form)
        support = Marginal(values, edges, self.values is not None)
        return Distribution(support, knots.positions, knots.cumulative)
