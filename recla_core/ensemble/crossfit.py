"""Fit estimators in each fold, side by side, and collect their held-out answers."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import attrs
import numpy as np
from threadpoolctl import ThreadpoolController

from recla_core.arrays import Floats, Integers, take
from recla_core.ensemble.voters import Voter
from recla_core.fitting.folds import Split
from recla_core.fitting.workers import start_workers
from recla_core.hooks.components import seeded


@attrs.frozen(eq=False)
class Fold:
    """Inputs to learn from, the positions of their rows, and inputs to answer for, if any."""

    X: Floats
    rows: Integers
    X_test: Floats | None = None


@attrs.frozen(eq=False)
class Plan:
    """Unfitted voters with their estimators, and the data. Each worker gets it once.

    If a voter is to be refitted, the last of the `folds` has all the rows and none to answer for.
    """

    voters: Sequence[tuple[Voter, Any]]
    folds: Sequence[Fold]
    z: Floats
    weights: Floats | None
    seed: int

    def run(
        self, n_jobs: int | None, step: Callable[..., None]
    ) -> tuple[list[Voter], list[Floats]]:
        """Return each voter fitted, and its answers for all the folds' test rows."""
        jobs = [
            (index, number)
            for index, (voter, _) in enumerate(self.voters)
            for number, fold in enumerate(self.folds)
            if voter.refit or fold.X_test is not None
        ]
        voters = [voter for voter, _ in self.voters]
        answers: list[list[Floats]] = [[] for _ in voters]
        with start_workers(self, n_jobs, prefer_threads=False) as workers:
            for (index, _), (fits, parts) in zip(jobs, workers.imap(_fit_one, jobs), strict=True):
                voters[index] = attrs.evolve(voters[index], fits=voters[index].fits + fits)
                answers[index] += parts
                step(voters[index].name)
        return voters, [np.concatenate(parts) for parts in answers]


def _fit_one(plan: Plan, index: int, number: int) -> tuple[tuple[Any, ...], list[Floats]]:
    """Return the fit, if it is one to keep, and the held-out answer, if there is one."""
    (voter, estimator), fold = plan.voters[index], plan.folds[number]
    # A seed for each fold, so that the average of the folds' models cancels their noise.
    estimator = seeded(estimator, (plan.seed + 1000 * index + number) % 2**32)
    with one_thread():
        voter = voter.fit(estimator, fold.X, plan.z[fold.rows], take(plan.weights, fold.rows))
        if fold.X_test is None:
            return voter.fits, []
        return () if voter.refit else voter.fits, [voter.answer([fold.X_test])]


def one_thread() -> Any:
    """Limit the numeric libraries, whose rounding would otherwise depend on `n_jobs`."""
    return _thread_pools().limit(limits=1)


_thread_pools = cache(ThreadpoolController)


def trains_on_every_row(splits: Sequence[Split], n_rows: int) -> bool:
    """Say whether the folds' models, averaged, can stand for one that learnt from all rows."""
    uses = np.bincount(np.concatenate([train for train, _ in splits]), minlength=n_rows)
    return bool(uses.min() >= len(splits) / 2)


def second_splits(splits: Sequence[Split], row_units: Integers) -> list[Split]:
    """Make folds of the held-out rows, as positions in the list of all the folds' test rows."""
    rows = np.concatenate([test for _, test in splits])
    units = row_units[rows]
    tests = np.split(np.arange(len(rows)), np.cumsum([len(test) for _, test in splits])[:-1])
    if len(splits) == 1:
        ranks = np.unique(units, return_inverse=True)[1]
        blocks = 5 * ranks // (ranks.max() + 1)
        tests = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    trains = [np.flatnonzero(~np.isin(units, units[test])) for test in tests]
    # With one held-out row or group, there is no other to learn from.
    return [
        (train if len(train) else test, test) for train, test in zip(trains, tests, strict=True)
    ]
