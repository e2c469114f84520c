"""Choose the number of intervals, then let Optuna move each cut between its neighbours."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import attrs
import numpy as np
import optuna
from attrs.validators import ge
from optuna.distributions import BaseDistribution, IntDistribution

from recla_core import Floats, Integers, Task, Trial, until_stale

# Fixed, so that the result is the same for any number of workers.
BATCH_SIZE = 4
_LOGGING = Lock()


@attrs.define
class MoveCuts:
    """Start from the splitter's best count, and tune the cuts' positions with Optuna's TPE.

    A cut's position is the number of distinct values below it, so the target's unit doesn't
    matter. Each cut may move up to half way to its neighbours.

    Parameters
    ----------
    n_trials : int, default=32
        The candidates to try once the count is chosen.
    patience : int, default=2
        The count grows by half until this many in a row don't improve on the best.
    """

    n_trials: int = attrs.field(default=32, validator=ge(1))
    patience: int = attrs.field(default=2, validator=ge(1))

    def __call__(self, task: Task) -> None:
        """Run the search."""
        trials = (task.evaluate(task.split(n)) for n in _counts(task.max_intervals))
        start = until_stale(trials, self.patience)
        if start is None or start.n_intervals == 1:
            return
        values = np.unique(task.y)
        positions = values.searchsorted(start.cuts, side="right")
        space = _space(positions, len(values))
        study = _new_study(task.random_state)
        first = dict(zip(space, positions.tolist(), strict=True))
        study.add_trial(optuna.create_trial(params=first, distributions=space, value=start.score))
        for done in range(0, self.n_trials, BATCH_SIZE):
            asked = [study.ask(space) for _ in range(min(BATCH_SIZE, self.n_trials - done))]
            moved = [_cuts(values, np.array(list(each.params.values()))) for each in asked]
            for question, trial in zip(asked, task.evaluate_many(moved), strict=True):
                _tell(study, question, trial)


def _counts(most: int) -> Iterator[int]:
    count = 2
    while count < most:
        yield count
        count += count // 2
    yield most


def _space(positions: Integers, n_values: int) -> dict[str, BaseDistribution]:
    """Give each cut a range that overlaps no other's, so that no interval is ever empty."""
    middles = (positions[:-1] + positions[1:]) // 2
    lows, highs = [1, *(middles + 1).tolist()], [*middles.tolist(), n_values - 1]
    ranges = enumerate(zip(lows, highs, strict=True))
    return {f"cut {index}": IntDistribution(low, high) for index, (low, high) in ranges}


def _cuts(values: Floats, positions: Integers) -> Floats:
    low, high = values[positions - 1], values[positions]
    return np.minimum(low / 2 + high / 2, np.nextafter(high, -np.inf))


def _new_study(seed: int) -> optuna.Study:
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=BATCH_SIZE + 1)
    with _quiet():
        return optuna.create_study(sampler=sampler)


def _tell(study: optuna.Study, question: optuna.Trial, trial: Trial) -> None:
    """Report a trial. One that lost a race was scored on too few folds to compare."""
    with _quiet():
        if trial.complete:
            study.tell(question, trial.score)
        else:
            study.tell(question, state=optuna.trial.TrialState.PRUNED)


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back Optuna's progress messages, and leave the user's own setting as it was."""
    with _LOGGING:
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(max(verbosity, optuna.logging.WARNING))
        try:
            yield
        finally:
            optuna.logging.set_verbosity(verbosity)
