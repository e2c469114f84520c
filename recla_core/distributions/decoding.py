"""Call a decoder by its contract."""

from typing import Any

from recla_core.arrays import Floats
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes
from recla_core.hooks.components import label, resolve, seeded
from recla_core.hooks.errors import blaming


class NamedDecoder:
    """A decoder with its name. On a target of few values, its answers are rounded to those."""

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
        return decoded
