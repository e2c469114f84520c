"""The record of one candidate, and the patience rule."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats, read_only, same_values
from recla_core.distributions.intervals import Intervals

MAX_REPEATS_IN_A_ROW = 1000
_COLUMNS = (
    *("splitter", "search", "n_intervals", "score", "score_std", "complete", "seconds"),
    *("point", "setting", "cuts", "fold_scores", "interval_errors", "interval_losses", "failure"),
)


@attrs.frozen(unsafe_hash=True)
class Trial(Mapping[str, Any]):
    """One candidate and its cross-validated score.

    A trial is also a mapping of plain values, so ``pandas.DataFrame(model.trials_)`` is a table.

    Attributes
    ----------
    splitter, search : str
        The method that proposed it. The search is "fixed" if there was none.
    intervals : Intervals
    score : float
        The metric over all held-out rows; lower is better. The winner's is optimistic.
    fold_scores : ndarray
        The metric in each fold that ran.
    interval_errors : ndarray of shape (n_intervals,)
        The metric over the held-out rows whose true value lies in each interval, or NaN if none.
    interval_losses : ndarray of shape (n_intervals,)
        The loss of those same rows, summed: of their squared errors, for "rmse".
    complete : bool
        False if it failed, or if the evaluator ended it early. Such a trial never wins.
    seconds : float
        Time spent in its folds; 0 if another method had scored the same partition.
    point : str
        The point rule behind the score.
    setting : dict
        The learner's parameters behind the score, if it answered for several.
    failure : str or None
        Why the learner failed on it, if it did. Its score is then infinite.
    """

    splitter: str
    search: str
    intervals: Intervals
    score: float
    fold_scores: Floats = attrs.field(converter=read_only, eq=same_values, hash=False, repr=False)
    interval_errors: Floats = attrs.field(
        converter=read_only, eq=same_values, hash=False, repr=False
    )
    complete: bool = True
    seconds: float = attrs.field(default=0.0, eq=False, repr=False)
    point: str = "median"
    setting: dict[str, Any] = attrs.field(factory=dict, hash=False)
    failure: str | None = None
    interval_losses: Floats = attrs.field(
        default=(), converter=read_only, eq=same_values, hash=False, repr=False
    )

    @classmethod
    def failed(cls, splitter: str, search: str, intervals: Intervals, failure: str) -> "Trial":
        """Record a candidate that the learner could not fit."""
        unknown = np.full(len(intervals), np.nan)
        trial = cls(splitter, search, intervals, np.inf, [np.nan], unknown, complete=False)
        return attrs.evolve(trial, failure=failure, interval_losses=unknown)

    @property
    def n_intervals(self) -> int:
        """The number of intervals."""
        return len(self.intervals)

    @property
    def cuts(self) -> Floats:
        """The inner cut points."""
        return self.intervals.cuts

    @property
    def score_std(self) -> float:
        """The standard deviation of `fold_scores`."""
        return float(self.fold_scores.std())

    def beats(self, other: "Trial | None") -> bool:
        """Say whether this trial is complete and better. Ties go to fewer intervals."""
        return self.complete and (
            other is None or (self.score, self.n_intervals) < (other.score, other.n_intervals)
        )

    def __getitem__(self, key: str) -> Any:
        if key not in _COLUMNS:
            raise KeyError(key)
        value = getattr(self, key)
        return value.tolist() if isinstance(value, np.ndarray) else value

    def __iter__(self) -> Iterator[str]:
        return iter(_COLUMNS)

    def __len__(self) -> int:
        return len(_COLUMNS)


def until_stale(trials: Iterable[Trial], patience: int, min_gain: float = 0.0) -> Trial | None:
    """Draw trials until `patience` in a row don't improve on the best of them.

    Parameters
    ----------
    trials : iterable of Trial
        Make it lazy, such as a generator, so that candidates past the stop never run.
    patience : int
        At least 1. A repeat of an earlier partition doesn't use any up.
    min_gain : float, default=0
        A trial must lower the best score by this share of it to count as an improvement.

    Returns
    -------
    Trial or None
        The best complete trial, if there was one.
    """
    if patience < 1:
        raise ValueError(f"patience must be at least 1, not {patience!r}.")
    best, stale, repeats = None, 0, 0
    seen: dict[int, Trial] = {}  # A task answers a repeat with the very same object.
    for trial in trials:
        if id(trial) in seen:
            repeats += 1
        else:
            seen[id(trial)], repeats = trial, 0
            is_clear = best is None or best.score - trial.score >= min_gain * abs(best.score)
            stale = 0 if trial.beats(best) and is_clear else stale + 1
            best = trial if trial.beats(best) else best
        if stale >= patience or repeats >= MAX_REPEATS_IN_A_ROW:
            break
    return best
