"""The two ways to propose the next candidate."""

from collections.abc import Iterator

import attrs
import numpy as np
from attrs.validators import ge, in_

from recla_core import Task, Trial, until_stale

MIN_GAIN = 0.002
"""A smaller gain than this share of the score is far inside the noise of cross-validation."""


@attrs.define
class VaryNumberOfIntervals:
    """Try `start`, `start + step`, ... intervals until the estimate stops improving.

    Parameters
    ----------
    start : int, default=8
    step : int, default=16
        Counts that differ by less give scores that differ mostly by chance.
    patience : int, default=1
        Stop after this many candidates in a row that don't improve on the best.
    """

    start: int = attrs.field(default=8, validator=ge(1))
    step: int = attrs.field(default=16, validator=ge(1))
    patience: int = attrs.field(default=1, validator=ge(1))

    def __call__(self, task: Task) -> None:
        """Run the search."""
        counts = [*range(self.start, task.max_intervals, self.step), task.max_intervals]
        until_stale((task.evaluate(task.split(n)) for n in counts), self.patience, MIN_GAIN)


@attrs.define
class IncrementallyImprove:
    """Split in two every interval whose error is above the median, until that stops helping.

    Parameters
    ----------
    start : int, default=16
        The number of intervals to begin with.
    patience : int, default=1
        Stop after this many candidates in a row that don't improve on the best.
    error : {"sum", "mean"}, default="sum"
        An interval's error is the summed or the mean loss of its held-out rows. The mean is
        highest in the tails, so it never splits an interval that holds most of the rows.
    """

    start: int = attrs.field(default=16, validator=ge(2))
    patience: int = attrs.field(default=1, validator=ge(1))
    error: str = attrs.field(default="sum", validator=in_(("sum", "mean")))

    def __call__(self, task: Task) -> None:
        """Run the search."""
        until_stale(self._trials(task), self.patience, MIN_GAIN)

    def _trials(self, task: Task) -> Iterator[Trial]:
        cuts = task.split(min(self.start, task.max_intervals))
        while len(cuts) < task.max_intervals:
            trial = task.evaluate(cuts)
            yield trial
            if trial.failure:
                return
            errors = trial.interval_losses if self.error == "sum" else trial.interval_errors
            # The margin keeps rounding from lifting an error that equals the median above it.
            bar = (median := np.nanmedian(errors)) + 1e-10 * abs(median)
            pairs = zip(trial.intervals, errors, strict=True)
            new = [task.split(2, within=interval) for interval, error in pairs if error > bar]
            cuts = np.concatenate([trial.intervals.cuts, *new])
            if len(cuts) == len(trial.intervals.cuts):
                return
