"""Forms made of other forms: a mixture for each row, and rows of several forms together."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers
from recla_core.distributions.piecewise import Piecewise

if TYPE_CHECKING:
    from recla_core.distributions.distribution import Calibration

Form: TypeAlias = "Piecewise | Mixture | Joined"
"""All have the methods of `Piecewise` that `Distribution` calls."""

N_KNOTS = 512
"""Enough to trace a mixture's CDF so that its CRPS is right to about one part in 10,000."""


@attrs.frozen(eq=False)
class _OfParts:
    parts: tuple[Form, ...]

    @property
    def size(self) -> int:
        """The number of cells that work on one row takes."""
        return max(part.size for part in self.parts)

    @property
    def is_discrete(self) -> bool:
        """Whether the likelihood is a mass."""
        return all(part.is_discrete for part in self.parts)


@attrs.frozen(eq=False)
class Mixture(_OfParts):
    """In each row, the weighted mean of the parts' CDFs."""

    weights: Floats

    def __len__(self) -> int:
        return len(self.parts[0])

    def take(self, rows: Integers | slice) -> "Mixture":
        """Select rows."""
        return Mixture(tuple(part.take(rows) for part in self.parts), self.weights)

    def calibrated(self, calibration: "Calibration") -> Piecewise:
        """Remap the levels."""
        return self._traced().calibrated(calibration)

    def cdf(self, values: Floats) -> Floats:
        """Average the parts' probabilities."""
        pairs = zip(self.weights, self.parts, strict=True)
        return np.asarray(
            sum(weight * part.cdf(values) for weight, part in pairs) / sum(self.weights)
        )

    def quantile(self, levels: Floats) -> Floats:
        """Bisect between the parts' quantiles, down to one floating-point number."""
        quantiles = np.array([part.quantile(levels) for part in self.parts])
        low, high = _ranks(quantiles.min(axis=0)), _ranks(quantiles.max(axis=0))
        while (low < high).any():
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            reached = self.cdf(_ranks(middle).view(float)) >= levels
            low, high = (
                np.where(reached, low, middle + (low < high)),
                np.where(reached, middle, high),
            )
        return _ranks(high).view(float) + 0.0

    def moments(self) -> Floats:
        """Return each row's mean and standard deviation, by the law of total variance."""
        means, deviations = np.array([part.moments() for part in self.parts]).T
        mean = means @ self.weights
        spreads = np.hypot(deviations, means - mean[:, None]) * np.sqrt(self.weights)
        return np.column_stack([mean, np.hypot.reduce(spreads, axis=1)])

    def crps(self, y: Floats) -> Floats:
        """Score a column of targets."""
        return self._traced().crps(y)

    def logpdf(self, values: Floats, as_mass: bool) -> Floats:
        """Average the parts' masses or densities."""
        logs = np.array([part.logpdf(values, as_mass) for part in self.parts])
        return np.logaddexp.reduce(logs + np.log(self.weights)[:, None, None])

    def _traced(self) -> Piecewise:
        """Join the CDF's values at many of the parts' quantiles, from each side of any jump."""
        angles = np.linspace(0, np.pi, max(N_KNOTS // len(self.parts), 8))
        levels = (1 - np.cos(angles[None])) / 2  # Closer together in the tails.
        knots = np.sort(np.hstack([part.quantile(levels) for part in self.parts]))
        knots = np.sort(np.hstack([np.nextafter(knots, -np.inf), knots]))
        cumulative = self.cdf(knots)
        cumulative[:, 0], cumulative[:, -1] = 0, 1
        return Piecewise(None, knots, cumulative)


@attrs.frozen(eq=False)
class Joined(_OfParts):
    """Rows of several forms. Row i is row ``places[i]`` of the part numbered ``owners[i]``."""

    owners: Integers
    places: Integers

    def __len__(self) -> int:
        return len(self.owners)

    def take(self, rows: Integers | slice) -> "Joined":
        """Select rows."""
        return Joined(self.parts, self.owners[rows], self.places[rows])

    def calibrated(self, calibration: "Calibration") -> "Joined":
        """Remap the levels."""
        return attrs.evolve(self, parts=tuple(part.calibrated(calibration) for part in self.parts))

    def cdf(self, values: Floats) -> Floats:
        """Ask each row's part."""
        return self._gather(lambda part, own: part.cdf(own), values)

    def quantile(self, levels: Floats) -> Floats:
        """Ask each row's part."""
        return self._gather(lambda part, own: part.quantile(own), levels)

    def moments(self) -> Floats:
        """Ask each row's part."""
        return self._gather(lambda part, _: part.moments(), np.empty((1, 2)))

    def crps(self, y: Floats) -> Floats:
        """Ask each row's part."""
        return self._gather(lambda part, own: part.crps(own), y)

    def logpdf(self, values: Floats, as_mass: bool) -> Floats:
        """Ask each row's part."""
        return self._gather(lambda part, own: part.logpdf(own, as_mass), values)

    def _gather(self, ask: Callable[[Form, Floats], Floats], arguments: Floats) -> Floats:
        results = np.empty((len(self), arguments.shape[1]))
        for owner in np.unique(self.owners):
            rows = self.owners == owner
            own = arguments[rows] if len(arguments) > 1 else arguments
            results[rows] = ask(self.parts[owner].take(self.places[rows]), own)
        return results


def join(forms: list[Form]) -> Form:
    """Put the rows of forms one after another."""
    first, *others = forms
    if not others:
        return first
    if isinstance(first, Piecewise) and all(map(first.is_like, others)):
        return first.stack(others)
    lengths = [len(form) for form in forms]
    owners = np.arange(len(forms)).repeat(lengths)
    return Joined(tuple(forms), owners, np.concatenate([np.arange(n) for n in lengths]))


def _ranks(numbers: Any) -> Any:
    """Map floats to integers of the same order, or such integers back to the bits of floats."""
    bits = numbers.view(np.int64)
    return bits ^ ((bits >> 63) & np.iinfo(np.int64).max)
