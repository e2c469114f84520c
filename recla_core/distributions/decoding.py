"""Call a decoder by its contract."""

from typing import Any

import numpy as np

from recla_core.arrays import Floats
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes
from recla_core.distributions.piecewise import Piecewise
from recla_core.hooks.components import label, resolve, seeded
from recla_core.hooks.errors import blaming

PILE = 3
"""An end of the target with this many times the rows of a usual value is a floor or a cap."""
SLIVER = 1e-4
"""The probability that a floor or cap gets, which calibration enlarges to its true share."""


class NamedDecoder:
    """A decoder with its name, whose answers are held to the values that can occur."""

    def __init__(self, choice: Any) -> None:
        self.function = seeded(resolve("decoder", choice), 0)
        self.name = label("decoder", choice)

    def __call__(self, probabilities: Floats, classes: Classes) -> Distribution:
        """Return the raw distribution of each row."""
        with blaming(f"Decoder {self.name!r}", f"{len(classes)} intervals"):
            decoded = self.function(probabilities, classes)
            if not isinstance(decoded, Distribution) or len(decoded) != len(probabilities):
                raise TypeError(
                    f"It must return a Distribution of {len(probabilities)} rows, not {decoded!r}."
                )
        if classes.marginal.is_discrete and not decoded.is_discrete:
            return decoded.rounded(classes.values)
        if isinstance(decoded.form, Piecewise) and decoded.form.support is None:
            return _within_piles(decoded, decoded.form, classes)
        return decoded


def _within_piles(decoded: Distribution, form: Piecewise, classes: Classes) -> Distribution:
    """Stop at a floor or a cap, such as exact zeros. No continuous quantile would lie on it."""
    is_pile = classes.weights[[0, -1]] >= PILE * np.median(classes.weights)
    if not is_pile.any():
        return decoded
    floor, cap = np.where(is_pile, classes.values[[0, -1]], [-np.inf, np.inf])
    low, high = SLIVER * is_pile
    padding = [(0, 0)] * (form.positions.ndim - 1) + [(2, 2)]
    positions = np.pad(form.positions.clip(floor, cap), padding, "edge")
    positions[..., :2] = floor if low else positions[..., :2]
    positions[..., -2:] = cap if high else positions[..., -2:]
    padding = [(0, 0)] * (form.cumulative.ndim - 1) + [(2, 2)]
    cumulative = np.pad(low + (1 - low - high) * form.cumulative, padding, "edge")
    cumulative[..., 0], cumulative[..., -1] = 0, 1
    return Distribution(None, positions, cumulative, form.calibration)
