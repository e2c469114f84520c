"""The one loop over folds: fit models on each fold's training rows, side by side."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from recla_core.arrays import Integers
from recla_core.fitting.folds import Split
from recla_core.fitting.workers import start_workers

Result = TypeVar("Result")
FoldFunction = Callable[[Integers, Integers], Result]
"""From a fold's training and test positions to a result, such as the test rows' predictions."""


def cross_fit(
    jobs: Sequence[tuple[FoldFunction[Result], Sequence[Split]]], n_jobs: int | None
) -> Iterator[list[Result]]:
    """Call each job's function on each of its folds, and yield one job's results at a time.

    The functions carry the data, as a `functools.partial` does, and each worker gets them once.
    """
    functions = [function for function, _ in jobs]
    calls = [(index, *split) for index, (_, splits) in enumerate(jobs) for split in splits]
    with start_workers(functions, n_jobs, prefer_threads=False) as workers:
        results = iter(workers.imap(_call, calls))
        for _, splits in jobs:
            yield [next(results) for _ in splits]
        next(results, None)  # joblib warns of a generator that is left unfinished.


def _call(
    functions: Sequence[FoldFunction[Result]], index: int, train: Integers, test: Integers
) -> Result:
    return functions[index](train, test)
