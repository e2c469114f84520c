"""What a line may say about each column: thresholds, ramps and sets of categories."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import attrs
import numpy as np

from recla_core import Bound, Feature, Floats, Ramp

Factor = Bound | Ramp

N_STEPS, N_RAMP_STARTS = 10, 5  # To begin with. The chosen ones are then moved finely.
TAIL = 0.003  # The share of values at each end that ramps leave out, lest an outlier steer a line.


class Number:
    """A numeric feature, with the roundest number in each gap between its values."""

    def __init__(self, feature: int, x: Floats, has_units: bool) -> None:
        self.feature, self.x = feature, x
        self.values, counts = np.unique(x, return_counts=True)
        self.has_ramps = has_units and len(self.values) > 2
        # A common value counts for less than its rows, so that the others still get thresholds.
        self.shares = np.sqrt(counts).cumsum() / np.sqrt(counts).sum()
        self.digits, self.exponents = roundest(self.values[:-1], self.values[1:])

    def factors(self, residuals: Floats) -> list[Factor]:
        """Return a coarse choice of steps and ramps."""
        cuts = self._spaced(N_STEPS)
        steps = [self.above(cut) for cut in cuts] + [Bound((self.feature,), high=c) for c in cuts]
        if not self.has_ramps:
            return [*steps]
        low, high = self.ends
        starts = [each for each in self._spaced(N_RAMP_STARTS) if low < each < high]
        ends = [(start, stop) for start in (low, *starts, high) for stop in (low, high)]
        return [*steps, *(Ramp(self.feature, *pair) for pair in ends if pair[0] != pair[1])]

    def above(self, cut: float) -> Bound:
        """Return the condition that the feature is above a cut."""
        return Bound((self.feature,), low=cut)

    def half(self, feature: int) -> Bound:
        """Return the condition that the feature is in its upper half."""
        gap = min(int(self.shares.searchsorted(0.5)), len(self.digits) - 1)
        reach = len(self.digits) // 50
        return self.above(self._roundest_of([gap - reach, gap + reach + 1])[0])

    def variants(self, factor: Factor) -> list[Factor]:
        """Return the factor with one of its numbers moved."""
        if isinstance(factor, Bound):
            if factor.high == np.inf:
                return [self.above(cut) for cut in self._near(factor.low, 1)]
            return [Bound(factor.features, high=cut) for cut in self._near(factor.high, 1)]
        # A ramp changes little when its end passes a few values.
        least = 1 + len(self.values) // 64
        ends = [(start, factor.stop) for start in (*self.ends, *self._near(factor.start, least))]
        ends += [(factor.start, stop) for stop in (*self.ends, *self._near(factor.stop, least))]
        return [Ramp(self.feature, *pair) for pair in ends if pair[0] != pair[1]]

    def _spaced(self, count: int) -> list[float]:
        n_gaps = len(self.digits)
        if n_gaps <= count:
            return self._roundest_of(range(n_gaps + 1))
        return self._roundest_of(self.shares.searchsorted(np.linspace(0, 1, count + 1)).tolist())

    @cached_property
    def ends(self) -> tuple[float, float]:
        """Round numbers near the least and the greatest value."""
        skipped = int(TAIL * len(self.values))
        values = self.values[skipped : len(self.values) - skipped]
        inward = 1 + len(values) // 20
        low, high = values[0], values[-1]
        slack = min(values[inward] - low, high - values[-1 - inward]) / 2
        digits, exponents = roundest(np.array([-low, high]), np.array([-low, high]) + slack)
        return 0.0 - decimal(digits[0], exponents[0]), decimal(digits[1], exponents[1])

    def _near(self, number: float, least: int) -> list[float]:
        """Return numbers on both sides, ever rounder the further away they are."""
        gap = int(self.values.searchsorted(number, side="right")) - 1
        reach = [least * 2**power for power in range(len(self.values).bit_length() + 1)]
        reach = [each for each in reach if each <= max(4, len(self.values) // 3)]
        return self._roundest_of(
            [*(gap + 1 - each for each in reach[::-1]), *(gap + each for each in reach)]
        )

    def _roundest_of(self, edges: Sequence[int]) -> list[float]:
        """Return the roundest number from each stretch of gaps between two edges."""
        inside = sorted({min(max(edge, 0), len(self.digits)) for edge in edges})
        gaps = [a + self.exponents[a:b].argmax() for a, b in pairwise(inside)]
        return [decimal(self.digits[gap], self.exponents[gap]) for gap in gaps]


@attrs.frozen(eq=False)
class Categories:
    """The indicators of one column's categories."""

    features: tuple[int, ...]
    indicators: Floats

    def factors(self, residuals: Floats) -> list[Factor]:
        """Return each category, each run of the lowest or highest ones, and their opposites."""
        means = residuals @ self.indicators / self.indicators.sum(axis=0).clip(min=1)
        ranked = [self.features[index] for index in means.argsort(kind="stable")]
        sets = [[each] for each in ranked]
        sets += [min(ranked[:n], ranked[n:], key=len) for n in range(2, len(ranked) - 1)]
        members = [tuple(sorted(each)) for each in sets]
        return [Bound(each, *ends) for ends in ((0, np.inf), (-np.inf, 0)) for each in members]

    def half(self, feature: int) -> Bound:
        """Return the condition that a row is in one category."""
        return Bound((feature,), low=0)

    def variants(self, factor: Factor) -> list[Factor]:
        """Return the set with one category added or taken out."""
        sets = [tuple(sorted({*factor.features} ^ {each})) for each in self.features]
        assert isinstance(factor, Bound)
        return [Bound(each, factor.low, factor.high) for each in sets if each]


Variable = Number | Categories


def find_variables(X: Floats, features: Sequence[Feature]) -> dict[int, Variable]:
    """Return the variable that each feature belongs to. One that never varies has none."""
    variables: dict[int, Variable] = {}
    indicators = defaultdict(list)
    for index in np.flatnonzero((X[0] != X).any(axis=0)).tolist():
        if features[index].kind == "is":
            indicators[features[index].column].append(index)
        else:
            variables[index] = Number(index, X[:, index], features[index].kind in ("value", "hour"))
    for members in indicators.values():
        variables |= dict.fromkeys(members, Categories(tuple(members), X[:, members]))
    return variables


def sides(factor: Factor) -> list[Bound]:
    """Return the conditions on the two sides of a factor's threshold or start."""
    if isinstance(factor, Ramp):
        cut = factor.start
    else:
        cut = factor.high if factor.low == -np.inf else factor.low
    return [Bound(factor.features, low=cut), Bound(factor.features, high=cut)]


def roundest(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Return the digits and the power of ten of the roundest number in each ``[low, high)``."""
    width = np.maximum(high - low, np.maximum(np.abs(low) * 1e-15, 1e-300))
    exponents = np.floor(np.log10(width)) + np.arange(4, -2, -1)[:, None]
    units = 10.0 ** exponents.clip(max=308)
    # In binary, 0.3 / 0.1 falls just short of 3.
    low, high = low / units - 1e-9, high / units - 1e-9
    digits = np.floor(low / 2 + high / 2 + 0.5)
    fits = (low <= digits) & (digits < high)
    fits[-1] = True
    first = fits.argmax(axis=0), np.arange(fits.shape[1])
    return digits[first], exponents[first]


def decimal(digits: float, exponent: float) -> float:
    """Return the float that a person means by these digits times this power of ten."""
    return float(f"{int(digits)}e{int(exponent)}")
