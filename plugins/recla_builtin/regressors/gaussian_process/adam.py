"""The optimiser (Kingma and Ba, 2015)."""

import numpy as np

from recla_core import Floats

MEAN_MEMORY, SQUARE_MEMORY = 4, 20
"""The steps that the running means span. They are short because the whole descent is."""


class Adam:
    """Steps of a steady size for one array, which shrink to nothing in the second half.

    With a `damping`, entries whose gradients are small beside the others' move more slowly.
    """

    def __init__(self, values: Floats, rate: float, n_steps: int, damping: float = 0) -> None:
        self.values, self.rate, self.n_steps, self.damping = values, rate, n_steps, damping
        self.step, self.mean, self.square = 0, np.zeros_like(values), np.zeros_like(values)

    def descend(self, gradient: Floats) -> None:
        """Change the values in place."""
        rate = self.rate * min(1, 2 * (1 - self.step / self.n_steps))
        self.step += 1
        self.mean += (gradient - self.mean) / min(self.step, MEAN_MEMORY)
        self.square += (gradient**2 - self.square) / min(self.step, SQUARE_MEMORY)
        floor = self.damping * self.square.mean() if self.damping else 0
        self.values -= rate * self.mean / np.sqrt(self.square + (floor + 1e-8))
