"""What a search sees of a fit."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats
from recla_core.distributions.intervals import MAX_INTERVALS, Interval, occupied
from recla_core.search.evaluation import Candidate
from recla_core.search.splitting import NamedSplitter, SortedRows
from recla_core.search.study import SearchRecord, Study
from recla_core.search.trial import Trial


class Task:
    """One search's view of a fit, with one splitter. The core makes it and passes it in.

    The core owns the folds, the cache, the budget and the record, and picks the winner.

    Attributes
    ----------
    y : ndarray
        The training targets, sorted and read-only.
    max_intervals : int
        The most intervals worth proposing: at most 256, the number of distinct values, and a
        third of the rows (but 2 where there are two values).
    random_state : int
        The seed for any randomness.
    """

    def __init__(
        self,
        study: Study,
        search: str,
        splitter: NamedSplitter,
        rows: SortedRows,
        fold_rows: Sequence[SortedRows],
        random_state: int,
    ) -> None:
        self.y = rows.y
        n_distinct = 1 + int(np.count_nonzero(self.y[1:] != self.y[:-1]))
        self.max_intervals = min(MAX_INTERVALS, n_distinct, max(2, len(self.y) // 3))
        self.random_state = random_state
        self._study, self._record = study, SearchRecord(search)
        self._splitter, self._rows = splitter, rows
        self._fold_rows = fold_rows if "X" in splitter.keywords else ()
        self._reruns: list[tuple[frozenset[float], list[Floats]]] = []

    def split(self, n: int, within: Interval | tuple[float, float] | None = None) -> Floats:
        """Ask the splitter for cuts.

        Parameters
        ----------
        n : int
            The number of intervals. Ties can leave fewer.
        within : Interval, optional
            Cut just the values in this interval, such as one of ``trial.intervals``.

        Returns
        -------
        ndarray
            The inner cuts, increasing.
        """
        if np.isscalar(within):
            raise TypeError(f"within takes an interval, such as trial.intervals[{within!r}].")
        interval = None if within is None else Interval(*within)
        cuts = self._splitter(self._rows, n, interval).cuts
        if self._fold_rows:
            in_folds = [self._splitter(rows, n, interval).cuts for rows in self._fold_rows]
            self._reruns.append((frozenset(cuts.tolist()), in_folds))
        return cuts

    def evaluate(self, cuts: ArrayLike) -> Trial:
        """Score a candidate by cross-validation.

        Parameters
        ----------
        cuts : array-like
            In any order. Intervals that hold no training value are merged away.

        Returns
        -------
        Trial
            A partition that this search has tried gives the same trial again, at no cost.
        """
        return self.evaluate_many([cuts])[0]

    def evaluate_many(self, candidates: Iterable[ArrayLike]) -> list[Trial]:
        """Score candidates that don't depend on each other, so that they can run side by side.

        Parameters
        ----------
        candidates : iterable of array-like
            The cuts of each.

        Returns
        -------
        list of Trial
            In the same order.
        """
        return self._study.evaluate(map(self.candidate, candidates), self._record)

    def candidate(self, cuts: ArrayLike) -> Candidate:
        """Tidy cuts for the core. Those from a splitter that read X get each fold's own."""
        intervals = occupied(cuts, self.y)
        if not self._fold_rows:
            return Candidate(self._splitter.name, intervals)
        given = frozenset(intervals.cuts.tolist())
        unexplained, sources = set(given), []
        for made, in_folds in sorted(reversed(self._reruns), key=lambda rerun: -len(rerun[0])):
            if made <= given and made & unexplained:
                unexplained -= made
                sources.append(in_folds)
        fold_cuts = [
            np.unique(np.r_[(list(unexplained), *parts)]) for parts in zip(*sources, strict=True)
        ]
        return Candidate(self._splitter.name, intervals, tuple(fold_cuts))
