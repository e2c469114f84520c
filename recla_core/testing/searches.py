"""The rules for searches, which run inside real fits."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats
from recla_core.hooks.errors import ComponentError
from recla_core.regressor import ReclaRegressor
from recla_core.search.task import Task
from recla_core.search.trial import Trial
from recla_core.testing import inputs
from recla_core.testing.runner import Case, Check, expect, expect_same, shared_checks

MAX_PROPOSALS = 5000


def search_checks(search: Any) -> list[Check]:
    """List the rules. Each case is a target, with options for `ReclaRegressor`."""

    def cases(*targets: Floats, **options: Any) -> list[Case]:
        return [{"y": y, **options} for y in targets]

    targets = {name: cases(*each) for name, each in inputs.targets(24).items()}
    ordinary, y = targets["ordinary"], inputs.ordinary(60)
    few = cases(inputs.ordinary(5), inputs.ordinary(2))
    partial = cases(y, evaluator="race") + cases(inputs.ordinary(12), evaluator="holdout")
    return [
        Check("ordinary", "It evaluates at least one candidate, and stops.", _tried, ordinary),
        Check("ties", "It takes a target with few distinct values.", _tried, targets["ties"]),
        Check("few_rows", "It takes a handful of rows.", _tried, few),
        Check("signs", "It takes zeros and negative values.", _tried, targets["signs"]),
        Check("scales", "It takes tiny and huge values.", _tried, targets["scales"]),
        Check("units", "The target's unit doesn't change the classes.", _ignores_units, ordinary),
        Check("partial", "It takes incomplete trials and NaN interval errors.", _tried, partial),
        Check("budget", "It lets the core stop it.", _tried, cases(y, max_trials=1)),
        *shared_checks(_tried, ordinary),
    ]


class _Endless(BaseException):
    """Stops a search that won't stop by itself."""


class _WatchedTask:
    """The documented part of a task, which counts what a search proposes."""

    def __init__(self, task: Task, y: Floats) -> None:
        self.y, self.split, self.__task = y, task.split, task
        self.max_intervals, self.random_state = task.max_intervals, task.random_state
        self.n_proposals, self.was_stopped = 0, False

    def evaluate(self, cuts: ArrayLike) -> Trial:
        return self.evaluate_many([cuts])[0]

    def evaluate_many(self, candidates: Iterable[ArrayLike]) -> list[Trial]:
        try:
            return self.__task.evaluate_many(map(self._count, candidates))
        except BaseException as error:
            self.was_stopped = not isinstance(error, Exception)
            raise

    def _count(self, cuts: ArrayLike) -> ArrayLike:
        self.n_proposals += 1
        if self.n_proposals > MAX_PROPOSALS:
            raise _Endless
        return cuts


def _tried(search: Any, y: Floats, **options: Any) -> list[Floats]:
    """Return the cuts of each trial."""
    problems: list[str] = []

    def watched(task: Task) -> None:
        view = _WatchedTask(task, y)
        try:
            copy.deepcopy(search)(view)
        except _Endless:
            problems.append(f"It was still going after {MAX_PROPOSALS:,} proposals.")
            return
        if view.was_stopped:
            problems.append("It caught the signal to stop. Catch Exception, never BaseException.")

    model = ReclaRegressor("naive_bayes", "ep", watched, 2).set_params(**options)
    try:
        model.fit(inputs.features(y), y.copy())
    except ComponentError as error:
        raise error.__cause__ or error from None
    finally:
        expect(not problems, " ".join(problems))
    return [trial.cuts for trial in model.trials_]


def _ignores_units(search: Any, y: Floats) -> None:
    def sizes(factor: float) -> list[Any]:
        ends = [(y * factor).searchsorted(cuts, "right") for cuts in _tried(search, y * factor)]
        return [np.diff(each, prepend=0, append=len(y)) for each in ends]

    usual = sizes(1)
    for factor in inputs.FACTORS:
        expect_same(usual, sizes(factor), f"with y times {factor:.3g}", "classes of sizes ")
