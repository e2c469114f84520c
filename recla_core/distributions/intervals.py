"""Intervals of the target."""

from collections.abc import Iterator

import attrs
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats, Integers, read_only, same_values

MAX_INTERVALS = 256


@attrs.frozen
class Interval:
    """The values above `low`, up to and including `high`. It unpacks as ``low, high``."""

    low: float
    high: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.low, self.high))


@attrs.frozen(unsafe_hash=True)
class Intervals:
    """A partition of the number line: a sequence of `Interval`, closed on the right.

    Parameters
    ----------
    cuts : array-like of shape (n_intervals - 1,)
        The inner cut points, increasing. The two outer intervals are unbounded.

    Examples
    --------
    >>> Intervals([20, 30]).assign([5, 20, 21, 99]).tolist()
    [0, 0, 1, 2]
    """

    cuts: Floats = attrs.field(converter=read_only, eq=same_values, hash=False)

    @cuts.validator
    def _check(self, _: object, cuts: Floats) -> None:
        if cuts.ndim != 1 or not np.isfinite(cuts).all() or (cuts[1:] <= cuts[:-1]).any():
            raise ValueError(f"Cuts must be finite and increasing, not {cuts}.")

    def __len__(self) -> int:
        return len(self.cuts) + 1

    def __iter__(self) -> Iterator[Interval]:
        edges = [-np.inf, *self.cuts.tolist(), np.inf]
        return map(Interval, edges, edges[1:])

    def __getitem__(self, index: int) -> Interval:
        return list(self)[index]

    def __str__(self) -> str:
        return f"{len(self)} interval{'s' * (len(self) > 1)}: {', '.join(self.labels)}"

    @property
    def labels(self) -> list[str]:
        """A text for each interval, such as ``(20, 30]``, with digits enough to differ."""
        for digits in range(6, 18):
            texts = [f"{cut:.{digits}g}" for cut in self.cuts]
            if len(set(texts)) == len(texts):
                break
        lows = ["-inf", *texts]
        highs = [*(f"{text}]" for text in texts), "inf)"]
        return [f"({low}, {high}" for low, high in zip(lows, highs, strict=True)]

    def assign(self, values: ArrayLike) -> Integers:
        """Give each value the number of its interval.

        Parameters
        ----------
        values : array-like

        Returns
        -------
        ndarray of int
            Class numbers from 0 to ``len(self) - 1``, in the shape of `values`.
        """
        numbers = np.asarray(values, dtype=float)
        if (missing := np.isnan(numbers)).any():
            raise ValueError(f"The value at position {missing.argmax()} is NaN: in no interval.")
        if numbers.size < 10_000 or len(self) > 100:
            return self.cuts.searchsorted(numbers)
        # A few passes without branches beat a binary search for each value.
        flat, classes = numbers.ravel(), np.zeros(numbers.size, dtype=np.uint8)
        for start in range(0, flat.size, 1 << 16):
            block = slice(start, start + (1 << 16))
            for cut in self.cuts:
                classes[block] += (flat[block] > cut).view(np.uint8)
        return classes.astype(np.intp).reshape(numbers.shape)


def occupied(cuts: ArrayLike, y: Floats, is_sorted: bool = True) -> Intervals:
    """Make intervals from cuts in any order, merging away those that hold no value."""
    points = np.asarray(cuts.cuts if isinstance(cuts, Intervals) else cuts, dtype=float)
    if points.ndim != 1 or not np.isfinite(points).all():
        raise ValueError(f"Cuts must be a flat list of finite numbers, not {cuts!r}.")
    points = np.sort(points)
    if is_sorted:
        below = y.searchsorted(points, side="right")
    else:
        below = np.array([np.count_nonzero(y <= point) for point in points], dtype=np.intp)
    inside = (below > 0) & (below < len(y))
    points, below = points[inside], below[inside]
    if (below[1:] == below[:-1]).any():
        # Cuts with no value between them become one, in their middle.
        gaps = np.unique(below)
        first, last = points[below.searchsorted(gaps)], points[below.searchsorted(gaps + 1) - 1]
        points = first + (last - first) / 2
    if len(points) >= MAX_INTERVALS:
        raise ValueError(
            f"The cuts make {len(points) + 1} intervals; the limit is {MAX_INTERVALS}."
        )
    return Intervals(points)
