"""The bookkeeping of one fit: cache, race, budget, record and winner."""

import warnings
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from numbers import Real
from time import perf_counter
from typing import Any

import attrs
import numpy as np
from sklearn.exceptions import FitFailedWarning

from recla_core.arrays import Floats
from recla_core.distributions.calibration import HeldOut
from recla_core.fitting.workers import Workers
from recla_core.hooks.errors import ComponentError, blaming
from recla_core.search.evaluation import Candidate, Experiment, FoldResult
from recla_core.search.trial import Trial
from recla_core.text import counted

RACERS_AT_ONCE = 32


class BudgetSpent(BaseException):
    """Unwinds a running search. Not an Exception, so that a plugin doesn't catch it by chance."""


@attrs.frozen
class Budget:
    """Limits on the search. The clock starts when the budget is made."""

    max_trials: int | None = attrs.field()
    max_seconds: float | None = attrs.field()
    start: float = attrs.field(factory=perf_counter)

    @max_trials.validator
    @max_seconds.validator
    def _check(self, field: Any, value: Any) -> None:
        if value is not None and not (isinstance(value, Real) and float(value) > 0):
            raise ValueError(f"{field.name} must be a positive number or None, not {value!r}.")

    def trials_left(self, n_done: int) -> float:
        """Return how many more trials may start. The first always may."""
        if n_done and self.max_seconds and perf_counter() - self.start >= self.max_seconds:
            return 0
        return np.inf if self.max_trials is None else np.ceil(self.max_trials) - n_done


@attrs.define
class SearchRecord:
    """One search's own trials, and its best with that trial's losses, to race against."""

    search: str
    seen: dict[Hashable, Trial] = attrs.field(factory=dict)
    best: Trial | None = None
    best_losses: Floats | None = None


@attrs.define
class Study:
    """Scores each distinct partition once, and keeps predictions for the best alone."""

    experiment: Experiment
    workers: Workers
    sorted_y: Floats
    is_beaten: Callable[[Floats, Floats], bool] | None
    budget: Budget
    on_trial: Callable[[Trial], None]
    trials: list[Trial] = attrs.field(factory=list)
    _cache: dict[Hashable, tuple[Trial, Floats | None]] = attrs.field(factory=dict)
    _best: tuple[Trial, Candidate, list[FoldResult]] | None = None
    _failures: list[ComponentError] = attrs.field(factory=list)

    def evaluate(self, candidates: Iterable[Candidate], record: SearchRecord) -> list[Trial]:
        """Return a trial for each candidate."""
        # Batches bound the memory. A race's batch is the same for any number of workers.
        size = RACERS_AT_ONCE if self.is_beaten else 2 * self.workers.count - 1
        remaining, trials = iter(candidates), []
        for first in remaining:
            if (left := self.budget.trials_left(len(self.trials))) < 1:
                raise BudgetSpent
            batch = [first, *islice(remaining, int(min(size, left)) - 1)]
            keyed = [(self._partition(each), each) for each in batch]
            new: dict[Hashable, Candidate] = {}
            for key, each in keyed:
                if (each.splitter, key) not in record.seen and not self._is_settled(key, record):
                    new.setdefault(key, each)
            self._run(new, record)
            trials += [self._record(key, each, record) for key, each in keyed]
        return trials

    def winner(self) -> tuple[Trial, list[HeldOut]]:
        """Return the best complete trial and its out-of-fold predictions."""
        if self._best is None:
            nothing = ValueError("The search evaluated no candidate. It must call task.evaluate.")
            raise self._failures[0] if self._failures else nothing
        if self._failures:
            warnings.warn(
                f"{counted(len(self._failures), 'candidate')} failed, and the best of the others "
                f"was kept. The first: {self._failures[0]}",
                FitFailedWarning,
                stacklevel=5,
            )
        trial, candidate, results = self._best
        return trial, self.experiment.held_out(candidate, results)

    def _partition(self, candidate: Candidate) -> Hashable:
        every = (candidate.intervals.cuts, *candidate.fold_cuts)
        return tuple(self.sorted_y.searchsorted(cuts, side="right").tobytes() for cuts in every)

    def _is_settled(self, key: Hashable, record: SearchRecord) -> bool:
        """Say whether the cache will do. What one search dropped, another may still need."""
        if key not in self._cache:
            return False
        trial, losses = self._cache[key]
        return losses is None or trial.complete or self._loses(losses, record)

    def _loses(self, losses: Floats, record: SearchRecord) -> bool:
        if self.is_beaten is None or record.best_losses is None:
            return False
        with blaming("The evaluator's is_beaten"):
            return bool(self.is_beaten(losses, record.best_losses[: len(losses)]))

    def _run(self, live: dict[Hashable, Candidate], record: SearchRecord) -> None:
        folds = range(len(self.experiment.splits))
        results: dict[Hashable, list[FoldResult]] = {key: [] for key in live}

        def advance(keys: Iterable[Hashable], chosen: Iterable[int]) -> None:
            pairs = [(key, fold) for key in keys for fold in chosen]
            done = self.workers.map(_attempt, [(live[key], fold) for key, fold in pairs])
            for (key, _), result in zip(pairs, done, strict=True):
                if key in results and isinstance(result, ComponentError):
                    del results[key]
                    self._failures.append(result)
                    each = live[key]
                    trial = Trial.failed(each.splitter, record.search, each.intervals, str(result))
                    self._cache[key] = trial, None
                elif key in results:
                    results[key].append(result)

        def finish(keys: Iterable[Hashable]) -> None:
            for key in [key for key in keys if key in results]:
                self._store(key, live[key], results.pop(key), record)

        def losses(key: Hashable) -> Floats:
            return self.experiment.paired_losses(results[key])

        advance(live, folds if self.is_beaten is None else folds[:1])
        if self.is_beaten and results:
            # The first fold's leader runs ahead, to give the others something to lose to.
            leader = min(results, key=lambda key: losses(key).mean())
            if record.best is None or (len(live) > 1 and not self._loses(losses(leader), record)):
                advance([leader], folds[1:])
                finish([leader])
            for fold in folds[1:]:
                finish(key for key in results if self._loses(losses(key), record))
                advance(results, [fold])
        finish(results)

    def _store(
        self, key: Hashable, candidate: Candidate, results: list[FoldResult], record: SearchRecord
    ) -> None:
        trial = self.experiment.summarise(candidate, record.search, results)
        losses = self.experiment.paired_losses(results) if self.is_beaten else None
        self._cache[key] = trial, losses
        if trial.beats(record.best):
            record.best, record.best_losses = trial, losses
        if trial.beats(self._best[0] if self._best else None):
            self._best = trial, candidate, results

    def _record(self, key: Hashable, candidate: Candidate, record: SearchRecord) -> Trial:
        if (candidate.splitter, key) not in record.seen:
            trial, losses = self._cache[key]
            if (trial.splitter, trial.search) != (candidate.splitter, record.search) or (
                trial.intervals is not candidate.intervals
            ):
                trial = attrs.evolve(
                    trial,
                    splitter=candidate.splitter,
                    search=record.search,
                    intervals=candidate.intervals,
                    seconds=0.0,
                )
            if trial.beats(record.best):
                record.best, record.best_losses = trial, losses
            record.seen[candidate.splitter, key] = trial
            self.trials.append(trial)
            self.on_trial(trial)
        return record.seen[candidate.splitter, key]


def _attempt(
    experiment: Experiment, candidate: Candidate, fold: int
) -> FoldResult | ComponentError:
    """Return a learner's failure as a result, since other candidates may suit it."""
    try:
        return experiment.run(candidate, fold)
    except ComponentError as error:
        return error
