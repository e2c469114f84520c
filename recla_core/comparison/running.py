"""`compare`: score every method on every outer fold of every table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from recla_core.comparison.caching import ScoreCache
from recla_core.comparison.fingerprints import Fingerprint
from recla_core.comparison.inputs import Problem, check_tables, list_metrics
from recla_core.comparison.methods import check_methods, combine
from recla_core.comparison.packages import versions
from recla_core.comparison.results import FOLD_COLUMNS, Comparison
from recla_core.comparison.scoring import Score, score_fold
from recla_core.data.dataset import draw_seed
from recla_core.files import FilePath
from recla_core.fitting.progress import progress_bar
from recla_core.fitting.workers import start_workers
from recla_core.hooks.components import AUTO


def compare(
    tables: Mapping[str, tuple] | Sequence[FilePath],
    methods: Mapping[str, Any] | Sequence[str] | None = None,
    *,
    splitters: Any = None,
    searches: Any = None,
    learners: Any = None,
    decoders: Any = None,
    evaluators: Any = None,
    intervals: int | Sequence[int] | None = None,
    metric: Any = "mae",
    folds: Any = 5,
    n_jobs: int | None = None,
    cache: FilePath | None = None,
    random_state: Any = 0,
    verbose: bool = False,
) -> Comparison:
    """Compare methods on many tables, under nested cross-validation with shared outer folds.

    A method that fails is recorded in the result, and the others go on.

    Parameters
    ----------
    tables : mapping or list of paths
        ``{name: (X, y)}`` or ``{name: (X, y, groups)}``, or files with the target last.
    methods : mapping of str to regressor, or list of str, optional
        Configured RECLA estimators, or baselines: plain regressors, the names of installed ones,
        or "median", "least_squares", "regression_tree" and "random_forest". A baseline gets the
        features encoded as a learner does, unless it is a Pipeline.
    splitters, searches, learners, decoders, evaluators : list of names or objects, optional
        Each combination is a method: a `ReclaRegressor`, with its defaults for the kinds that
        aren't given. An object's options show in its label; a mapping gives labels of your own.
        With no methods at all, the splitters are ep, ew and km.
    intervals : int or list of int, optional
        Fit each combination with each of these numbers of intervals, in place of a search.
    metric : str, callable or list of them, default="mae"
        Each scores the outer folds, from the same fits. The combinations search on the first
        that a search can minimise, or else on "crps".
    folds : int, str or cross-validation splitter, default=5
        The outer folds: a count, or any evaluator.
    n_jobs : int, optional
        Workers, as in joblib. The errors are the same for any number.
    cache : path, optional
        A folder that keeps each fold's score. Another run reuses those whose data, folds,
        options and code are unchanged.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and each method whose own ``random_state`` is None.
    verbose : bool, default=False
        Show a progress bar on standard error.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.dummy import DummyRegressor
    >>> tables = {"diabetes": load_diabetes(return_X_y=True)}
    >>> compare(tables, {"mean": DummyRegressor()}, learners=["lda"]).ranks
    {'lda': 1.0, 'mean': 2.0}
    """
    seed = draw_seed(random_state)
    metrics = list_metrics(metric)
    checked = check_methods(methods, seed)
    problems = check_tables(tables, folds, metrics, seed)
    losses = next(iter(problems.values())).metrics
    goals = [choice for choice, loss in zip(metrics, losses, strict=True) if loss.for_search]
    kinds = {"splitter": splitters, "search": searches, "learner": learners}
    kinds |= {"decoder": decoders, "evaluator": evaluators}
    choices = {kind: each for kind, each in kinds.items() if each is not None}
    if not choices and (intervals is not None or not checked):
        choices = {"splitter": AUTO["splitter"]}
    combined, sweep = combine(choices, intervals, metric=[*goals, "crps"][0], random_state=seed)
    if clashes := combined.keys() & checked.keys():
        raise ValueError(f"Two methods are named {min(clashes)!r}. Rename the one in methods.")
    methods = combined | checked
    run = _Run(methods, n_jobs, None if cache is None else ScoreCache(cache))
    n_fits = len(methods) * sum(len(problem.splits) for problem in problems.values())
    rows = []
    with progress_bar(verbose, "Fits", n_fits) as step:
        for table, problem in problems.items():
            scores = run.score_table(problem, step)
            rows += [
                (table, name, fold, scores[name, fold])
                for name in methods
                for fold in range(len(problem.splits))
            ]
    return Comparison(
        _frame(rows, [loss.name for loss in losses]),
        metric=losses[0].name,
        seed=seed,
        method_seeds={name: _seed_of(method) for name, method in methods.items()},
        versions=versions(package for each in run.prints.values() for package in each.packages),
        n_reused=run.n_reused,
        targets={name: each.target for name, each in problems.items() if each.target},
        ideals={loss.name: loss.ideal for loss in losses if loss.ideal is not None},
        sweep=sweep,
    )


def _frame(rows: list[tuple[str, str, int, Score]], metrics: list[str]) -> pl.DataFrame:
    """Put the first metric under "error". If there are several, each gets a column too."""
    extra = metrics if len(metrics) > 1 else []
    cells = []
    for *place, score in rows:
        errors = score.errors or [None] * len(metrics)
        details = score.n_intervals, score.seconds, score.failure
        cells.append((*place, errors[0], *details, *errors[: len(extra)]))
    return pl.DataFrame(cells, {**FOLD_COLUMNS, **dict.fromkeys(extra, float)}, orient="row")


Job = tuple[str, int]
"""A method's name and a fold's number."""


class _Run:
    """Scores the methods a table at a time, so that a worker holds just one table."""

    def __init__(
        self, methods: Mapping[str, Any], n_jobs: int | None, cache: ScoreCache | None
    ) -> None:
        self.methods, self.n_jobs, self.cache = methods, n_jobs, cache
        self.prints = {name: Fingerprint(method) for name, method in methods.items()}
        self.n_reused = 0

    def score_table(self, problem: Problem, step: Callable[[str], None]) -> dict[Job, Score]:
        jobs = [(name, fold) for name in self.methods for fold in range(len(problem.splits))]
        keys, scores = self._keys(problem), {}
        for name, fold in jobs:
            if self.cache and name in keys and (score := self.cache.read(keys[name], fold)):
                scores[name, fold] = score
                self.n_reused += 1
                step(name)
        missing = [job for job in jobs if job not in scores]
        for (name, fold), score, is_current in self._score(problem, missing):
            scores[name, fold] = score
            if self.cache and name in keys and is_current and score.failure is None:
                self.cache.write(keys[name], fold, score)
            step(name)
        return scores

    def _keys(self, problem: Problem) -> dict[str, str]:
        if self.cache is None:
            return {}
        table = Fingerprint(problem)
        return {name: key for name, p in self.prints.items() if (key := self.cache.key(table, p))}

    def _score(self, problem: Problem, jobs: list[Job]) -> Iterator[tuple[Job, Score, bool]]:
        if not jobs:
            return
        n_done = 0
        with start_workers(problem, self.n_jobs, prefer_threads=False) as workers:
            # A worker outlives a reload of the plugin, so it may still have the old code.
            verify = self.cache is not None and workers.count > 1
            arguments = [
                (self.methods[name], fold, self.prints[name].digest if verify else None)
                for name, fold in jobs
            ]
            try:
                for score, is_current in workers.imap(_work, arguments):
                    yield jobs[n_done], score, is_current
                    n_done += 1
                return
            except Exception as error:  # A worker died, or a method could not be sent to it.
                failure = Score.failed(error)
        left = jobs[n_done:]
        suspects = dict.fromkeys(name for name, _ in left)
        if len({name for name, _ in jobs}) == 1:
            yield from ((job, failure, False) for job in left)
        else:
            for suspect in suspects:
                yield from self._score(problem, [job for job in left if job[0] == suspect])


def _work(problem: Problem, method: Any, fold: int, digest: str | None) -> tuple[Score, bool]:
    is_current = digest is None or Fingerprint(method).digest == digest
    return score_fold(problem, method, fold), is_current


def _seed_of(method: Any) -> int | None:
    seed = getattr(method, "random_state", None)
    return seed if isinstance(seed, int) else None
