"""A base model of the stack: a member or a centre, with its fit from each fold."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, Protocol

import attrs
import numpy as np
from threadpoolctl import ThreadpoolController

from recla_core.arrays import Floats, Integers, check_numbers, take
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes, Marginal
from recla_core.fitting.crossfit import cross_fit
from recla_core.fitting.folds import Split
from recla_core.fitting.learning import class_probabilities, fit_estimator
from recla_core.hooks.components import accepted, seeded
from recla_core.hooks.contracts import Learner, implements
from recla_core.hooks.errors import blaming
from recla_core.search.splitting import NamedSplitter, SortedRows

LEVELS = np.r_[0.003, 0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99, 0.997]
"""The levels at which the members' quantiles are blended."""
ORDINAL_CLASSES, UNORDERED_CLASSES = 128, 24
"""The most classes for a learner that shares evidence between neighbours, and for any other."""


class Refitting(Protocol):
    """An estimator that says whether one fit on all the rows beats the average of the folds'."""

    prefers_refit: bool


@attrs.frozen(eq=False)
class BaseModel:
    """A classifier of `classes` or, if they are None, a regressor.

    Each of the `fits` is a model and, for a classifier, the classes that its rows had. There is
    one from each fold, or if `refit` is set, just one from all the rows. A quantile is the
    median of the fits', which keeps ties, and tails as long as the single fits' that calibrate
    them. If `pooled` is set, it is that of their average probabilities instead. A regressor
    that `gives_std` is asked for each row's standard deviation too, by ``return_std``.
    """

    name: str
    classes: Classes | None
    refit: bool = False
    fits: tuple[tuple[Any, Integers | None], ...] = ()
    pooled: bool = False
    gives_std: bool = False

    def fit(self, estimator: Any, X: Floats, z: Floats, weights: Floats | None) -> "BaseModel":
        """Return a base model with one fit."""
        with blaming(self._culprit, f"{len(z)} rows"):
            if self.classes is None:
                return attrs.evolve(self, fits=((fit_estimator(estimator, X, z, weights), None),))
            seen, labels = np.unique(self.classes.cuts.searchsorted(z), return_inverse=True)
            values, cuts, model = self.classes.medians[seen], self.classes.cuts[seen[:-1]], None
            if len(seen) > 1:
                model = fit_estimator(
                    estimator, X, labels, weights, class_values=values, cuts=cuts, target=z
                )
        return attrs.evolve(self, fits=((model, seen),))

    def answer(self, inputs: list[Floats]) -> Floats:
        """Return each row's mean, and then its quantiles at `LEVELS` or any standard deviation.

        Each fit has its own of the `inputs`.
        """
        with blaming(self._culprit, "rows to predict"):
            outputs = [self._output(*fit, X) for fit, X in zip(self.fits, inputs, strict=True)]
        if self.pooled:
            outputs = [np.mean(outputs, axis=0)]
        summaries = np.array([self._summary(output) for output in outputs])
        return np.hstack([summaries[..., :1].mean(axis=0), np.median(summaries[..., 1:], axis=0)])

    def _output(self, model: Any, seen: Integers | None, X: Floats) -> Floats:
        if self.classes is None:
            parts = model.predict(X, return_std=True) if self.gives_std else [model.predict(X)]
            return np.column_stack([check_numbers(np.ravel(p), "Its prediction") for p in parts])
        assert seen is not None
        probabilities = np.zeros((len(X), len(self.classes)))
        probabilities[:, seen] = class_probabilities(model, X, len(seen))
        return probabilities

    def _summary(self, output: Floats) -> Floats:
        if self.classes is None:
            return output
        quantiles = Distribution.of_classes(output, self.classes).quantile(LEVELS)
        return np.column_stack([output @ self.classes.means, quantiles])

    @property
    def _culprit(self) -> str:
        return f"{'Centre' if self.classes is None else 'Member'} {self.name!r}"


@attrs.frozen(eq=False)
class Problem:
    """What base models learn. `inputs` gives the numbers for a fold's training and test rows."""

    inputs: Callable[[Integers, Integers], tuple[Floats, Floats]]
    z: Floats
    weights: Floats | None
    seed: int

    def classes(self, splitter: NamedSplitter, learner: Learner, X: Floats) -> Classes:
        """Cut the target finely for a learner that takes the classes' values, or else coarsely."""
        coarse = int(np.clip(len(self.z) ** 0.4, 2, UNORDERED_CLASSES))
        count = ORDINAL_CLASSES if "class_values" in accepted(learner.fit) else coarse
        rows = SortedRows(self.z, self.weights, X if "X" in splitter.keywords else None)
        return Marginal.of(self.z, self.weights)[0].classes(splitter(rows, count).cuts)


class Fitted(NamedTuple):
    """A fitted base model, with its answers for the test rows of each fold in turn."""

    model: BaseModel
    out_of_fold: Floats


def fit_base_models(
    unfitted: Sequence[tuple[BaseModel, Any]],
    problem: Problem,
    splits: list[Split],
    n_jobs: int | None,
    deadline: float = np.inf,
) -> Iterator[Fitted]:
    """Fit each base model's estimator in every fold. Past the deadline, only the first goes on."""
    all_rows = np.arange(len(problem.z))
    jobs = []
    for index, (base, estimator) in enumerate(unfitted):
        refit = base.refit or (implements(estimator, Refitting) and estimator.prefers_refit)
        fit = partial(_fit_fold, base, estimator, problem, deadline if index else np.inf)
        jobs.append((fit, splits + [(all_rows, all_rows[:0])] * refit))
    for results in cross_fit(jobs, n_jobs):
        done = [each for each in results if each is not None]
        if len(done) == len(results):
            refit = len(done) > len(splits)
            fits = tuple(each.model.fits[0] for each in (done[-1:] if refit else done))
            answers = np.concatenate([each.out_of_fold for each in done[: len(splits)]])
            yield Fitted(attrs.evolve(done[0].model, refit=refit, fits=fits), answers)


def _fit_fold(
    base: BaseModel,
    estimator: Any,
    problem: Problem,
    deadline: float,
    train: Integers,
    test: Integers,
) -> Fitted | None:
    if time.time() > deadline:  # The wall clock, which workers in other processes share.
        return None
    # A seed for each fold, so that the average of the folds' models cancels their noise.
    estimator = seeded(estimator, (problem.seed + int(train.sum())) % 2**32)
    with one_thread():
        X, X_test = problem.inputs(train, test)
        base = base.fit(estimator, X, problem.z[train], take(problem.weights, train))
        return Fitted(base, base.answer([X_test]) if len(test) else np.empty(0))


def one_thread() -> Any:
    """Limit the numeric libraries, whose rounding would otherwise depend on `n_jobs`."""
    return _thread_pools().limit(limits=1)


_thread_pools = cache(ThreadpoolController)
