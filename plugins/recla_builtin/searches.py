"""The two ways to propose the next candidate."""

from collections.abc import Iterator

import attrs
import numpy as np
from attrs.validators import ge

from recla_core import Task, Trial, until_stale


@attrs.define
class VaryNumberOfIntervals:
    """Try `start`, `start + step`, ... intervals until the estimate stops improving.

    Parameters
    ----------
    start, step : int, default=2
    patience : int, default=3
        Stop after this many candidates in a row that don't improve on the best.
    """

    start: int = attrs.field(default=2, validator=ge(1))
    step: int = attrs.field(default=2, validator=ge(1))
    patience: int = attrs.field(default=3, validator=ge(1))

    def __call__(self, task: Task) -> None:
        """Run the search."""
        counts = [*range(self.start, task.max_intervals, self.step), task.max_intervals]
        until_stale((task.evaluate(task.split(n)) for n in counts), self.patience)


@attrs.define
class IncrementallyImprove:
    """Split in two every interval whose error is above the median, until that stops helping.

    Parameters
    ----------
    start : int, default=2
        The number of intervals to begin with.
    patience : int, default=3
        Stop after this many candidates in a row that don't improve on the best.
    """

    start: int = attrs.field(default=2, validator=ge(2))
    patience: int = attrs.field(default=3, validator=ge(1))

    def __call__(self, task: Task) -> None:
        """Run the search."""
        until_stale(self._trials(task), self.patience)

    def _trials(self, task: Task) -> Iterator[Trial]:
        cuts = task.split(min(self.start, task.max_intervals))
        while len(cuts) < task.max_intervals:
            trial = task.evaluate(cuts)
            yield trial
            # The margin keeps rounding from lifting an error that equals the median above it.
            bar = np.nanmedian(trial.interval_errors) * (1 + 1e-10)
            pairs = zip(trial.intervals, trial.interval_errors, strict=True)
            new = [task.split(2, within=interval) for interval, error in pairs if error > bar]
            cuts = np.concatenate([trial.intervals.cuts, *new])
            if len(cuts) == len(trial.intervals.cuts):
                return
