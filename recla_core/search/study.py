"""The bookkeeping of one fit: cache, race, budget, record and winner."""

from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from numbers import Real
from time import perf_counter
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats
from recla_core.distributions.calibration import HeldOut
from recla_core.fitting.workers import Workers
from recla_core.hooks.errors import blaming
from recla_core.search.evaluation import Candidate, Experiment, FoldResult
from recla_core.search.trial import Trial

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
class Lane:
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

    def evaluate(self, candidates: Iterable[Candidate], lane: Lane) -> list[Trial]:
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
                if (each.splitter, key) not in lane.seen and not self._is_settled(key, lane):
                    new.setdefault(key, each)
            self._run(new, lane)
            trials += [self._record(key, each, lane) for key, each in keyed]
        return trials

    def winner(self) -> tuple[Trial, list[HeldOut]]:
        """Return the best complete trial and its out-of-fold predictions."""
        if self._best is None:
            raise ValueError("The search evaluated no candidate. It must call task.evaluate.")
        trial, candidate, results = self._best
        return trial, self.experiment.held_out(candidate, results)

    def _partition(self, candidate: Candidate) -> Hashable:
        every = (candidate.intervals.cuts, *candidate.fold_cuts)
        return tuple(self.sorted_y.searchsorted(cuts, side="right").tobytes() for cuts in every)

    def _is_settled(self, key: Hashable, lane: Lane) -> bool:
        """Say whether the cache will do. What one search dropped, another may still need."""
        if key not in self._cache:
            return False
        trial, losses = self._cache[key]
        return trial.complete or (losses is not None and self._loses(losses, lane))

    def _loses(self, losses: Floats, lane: Lane) -> bool:
        if self.is_beaten is None or lane.best_losses is None:
            return False
        with blaming("The evaluator's is_beaten"):
            return bool(self.is_beaten(losses, lane.best_losses[: len(losses)]))

    def _run(self, live: dict[Hashable, Candidate], lane: Lane) -> None:
        folds = range(len(self.experiment.splits))
        results: dict[Hashable, list[FoldResult]] = {key: [] for key in live}

        def advance(keys: Iterable[Hashable], chosen: Iterable[int]) -> None:
            pairs = [(key, fold) for key in keys for fold in chosen]
            done = self.workers.map(Experiment.run, [(live[key], fold) for key, fold in pairs])
            for (key, _), result in zip(pairs, done, strict=True):
                results[key].append(result)

        def finish(keys: Iterable[Hashable]) -> None:
            for key in list(keys):
                self._store(key, live[key], results.pop(key), lane)

        def losses(key: Hashable) -> Floats:
            return self.experiment.paired_losses(results[key])

        if self.is_beaten is None or not live:
            advance(live, folds)
        else:
            advance(live, folds[:1])
            # The first fold's leader runs ahead, to give the others something to lose to.
            leader = min(live, key=lambda key: losses(key).mean())
            if lane.best is None or (len(live) > 1 and not self._loses(losses(leader), lane)):
                advance([leader], folds[1:])
                finish([leader])
            for fold in folds[1:]:
                finish(key for key in results if self._loses(losses(key), lane))
                advance(results, [fold])
        finish(results)

    def _store(
        self, key: Hashable, candidate: Candidate, results: list[FoldResult], lane: Lane
    ) -> None:
        trial = self.experiment.summarise(candidate, lane.search, results)
        losses = self.experiment.paired_losses(results) if self.is_beaten else None
        self._cache[key] = trial, losses
        if trial.beats(lane.best):
            lane.best, lane.best_losses = trial, losses
        if trial.beats(self._best[0] if self._best else None):
            self._best = trial, candidate, results

    def _record(self, key: Hashable, candidate: Candidate, lane: Lane) -> Trial:
        if (candidate.splitter, key) not in lane.seen:
            trial, losses = self._cache[key]
            if (trial.splitter, trial.search) != (candidate.splitter, lane.search) or (
                trial.intervals is not candidate.intervals
            ):
                trial = attrs.evolve(
                    trial,
                    splitter=candidate.splitter,
                    search=lane.search,
                    intervals=candidate.intervals,
                    seconds=0.0,
                )
            if trial.beats(lane.best):
                lane.best, lane.best_losses = trial, losses
            lane.seen[candidate.splitter, key] = trial
            self.trials.append(trial)
            self.on_trial(trial)
        return lane.seen[candidate.splitter, key]
