"""Score one candidate on one fold, and sum the folds up."""

from collections.abc import Iterable, Sequence
from itertools import product
from threading import Lock
from time import perf_counter
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats, take
from recla_core.data.dataset import Dataset
from recla_core.distributions.calibration import Corrections, HeldOut
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.intervals import Intervals
from recla_core.distributions.lookup import Lookup
from recla_core.distributions.marginal import Classes, Marginal
from recla_core.distributions.points import POINT_RULES
from recla_core.fitting.folds import Split, count_held_out
from recla_core.fitting.learning import prepare, settings_of
from recla_core.fitting.metrics import Metric
from recla_core.hooks.contracts import Decoder
from recla_core.hooks.errors import ComponentError, blaming
from recla_core.search.trial import Trial

MAX_CALIBRATION_ROWS = 10_000
MAX_PREPARED_ROWS = 2_000_000


@attrs.frozen(eq=False)
class Candidate:
    """Intervals to score. `fold_cuts` replace them in each fold if their splitter reads X."""

    splitter: str
    intervals: Intervals
    fold_cuts: tuple[Floats, ...] = ()

    def cuts_in(self, fold: int) -> Floats:
        """Return the cuts to use in a fold."""
        return self.fold_cuts[fold] if self.fold_cuts else self.intervals.cuts

    def __str__(self) -> str:
        cuts = " ".join(np.array2string(self.intervals.cuts, threshold=8, separator=", ").split())
        return f"{len(self.intervals)} intervals from {self.splitter!r}, with cuts {cuts}"


@attrs.define(eq=False)
class FoldResult:
    """A point metric's `measures` for each variant and test row, and answers by setting.

    `so_far` caches the measures of this fold and all before it.
    """

    cuts: Floats
    measures: Floats
    answers: list[Lookup]
    seconds: float
    so_far: Sequence[Any] | None = None


class Experiment:
    """What all candidates of a fit share: data, folds, learner, decoder and metric.

    A variant is one of the learner's settings with one point rule.
    """

    def __init__(
        self,
        data: Dataset,
        splits: list[Split],
        learner: Any,
        learner_name: str,
        metric: Metric,
        points: tuple[str, ...],
        decode: Decoder,
    ) -> None:
        self.data, self.splits, self.metric, self.points = data, splits, metric, points
        self.learner, self.culprit = learner, f"Learner {learner_name!r}"
        self.settings = settings_of(learner)
        self.variants = list(product(range(len(self.settings)), points))
        tests = [test for _, test in splits]
        self.ends = np.cumsum([0, *map(len, tests)])
        self.test_folds = np.arange(len(tests)).repeat(np.diff(self.ends))
        self.test_y = data.y[np.concatenate(tests)]
        self.test_weights = take(data.weights, np.concatenate(tests))
        self.decode, self.n_groups = decode, count_held_out(splits, data)[1]
        step = -(-len(self.test_y) // MAX_CALIBRATION_ROWS)
        self.sample = slice(None, None, 1 if metric.takes_distribution else step)
        self._forget()

    def _forget(self) -> None:
        self._folds: dict[int, tuple[Marginal, Any, Any]] = {}
        self._locks = [Lock() for _ in self.splits]

    def __getstate__(self) -> dict[str, Any]:
        # Prepared folds hold closures. Each process makes its own.
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def run(self, candidate: Candidate, fold: int) -> FoldResult:
        """Train on a fold with the candidate's classes, and measure its test rows."""
        y, _ = self._test_rows(fold, fold + 1)
        measures, kept = [], []
        with blaming(self.culprit, candidate, lambda: self._advice(candidate)):
            marginal, positions, answer = self._prepared(fold)
            start = perf_counter()
            classes = marginal.classes(candidate.cuts_in(fold))
            answers: Iterable[Lookup] = (
                answer(classes.labels(positions), classes)
                if len(classes) > 1
                else [Lookup.of_rows(np.ones((len(y), 1)))] * len(self.settings)
            )
            for each in answers:
                if not self.metric.takes_distribution:
                    points = (POINT_RULES[rule](each.table, classes) for rule in self.points)
                    measures += [self.metric.measure(y, each.spread(point)) for point in points]
                kept.append(each.select(self.sample))
        return FoldResult(classes.cuts, np.array(measures), kept, perf_counter() - start)

    def summarise(self, candidate: Candidate, search: str, results: Sequence[FoldResult]) -> Trial:
        """Record the best variant on the folds that ran."""
        variant, score = self._best_variant(results)
        if not np.isfinite(score):
            raise ComponentError(f"Metric {self.metric.name!r} gave {score} on {candidate}.")
        y, weights = self._test_rows(0, len(results))
        measures = self._measures(results)[variant]
        intervals, by_part = candidate.intervals, self.metric.score_parts
        setting, point = self.variants[variant]
        labels = intervals.assign(y)
        errors = by_part(y, measures, weights, labels, len(intervals))
        sizes = np.bincount(labels, weights, len(intervals))
        return Trial(
            candidate.splitter,
            search,
            intervals,
            score,
            fold_scores=by_part(y, measures, weights, self.test_folds[: len(y)], len(results)),
            interval_errors=errors,
            interval_losses=errors ** (1 / self.metric.power) * sizes,
            complete=len(results) == len(self.splits),
            seconds=sum(result.seconds for result in results),
            point=point,
            setting=self.settings[setting],
        )

    def paired_losses(self, results: Sequence[FoldResult]) -> Floats:
        """Return the best variant's losses so far, in the same order for every candidate."""
        variant, _ = self._best_variant(results)
        measures, losses = self._measures(results)[variant], []
        for fold in range(len(results)):
            y, weights = self._test_rows(fold, fold + 1)
            own = measures[self.ends[fold] : self.ends[fold + 1]]
            losses.append(self.metric.paired_losses(y, own, weights))
        return np.concatenate(losses)

    def held_out(self, candidate: Candidate, results: Sequence[FoldResult]) -> list[HeldOut]:
        """Return a complete candidate's out-of-fold predictions, for calibration."""
        setting, _ = self.variants[self._best_variant(results)[0]]
        return self._held_out(results, setting)

    def baseline(self) -> float:
        """Score the best constant: each fold's training rows as one class."""
        folds = [
            (np.ones((len(test), 1)), self._classes(fold, np.empty(0)))
            for fold, (_, test) in enumerate(self.splits)
        ]
        predictions: list[Any] = (
            [Distribution.concatenate([self.decode(*each) for each in folds])]
            if self.metric.takes_distribution
            else [
                np.concatenate([POINT_RULES[rule](*each) for each in folds])
                for rule in self.metric.best_points
            ]
        )
        measures = (self.metric.measure(self.test_y, each) for each in predictions)
        return min(float(self.metric.score(self.test_y, m, self.test_weights)) for m in measures)

    def _held_out(self, results: Sequence[FoldResult], setting: int) -> list[HeldOut]:
        folds = []
        for fold, result in enumerate(results):
            y, weights = self._test_rows(fold, fold + 1)
            weights = np.ones(len(y)) if weights is None else weights
            classes, kept = (
                self._classes(fold, result.cuts),
                result.answers[setting].probabilities(),
            )
            folds.append(HeldOut(classes, y[self.sample], weights[self.sample], kept))
        return folds

    def _measures(self, results: Sequence[FoldResult]) -> Any:
        """Return each variant's measures of the rows so far. Distributions are calibrated first."""
        if not self.metric.takes_distribution:
            return np.hstack([result.measures for result in results])
        if results[-1].so_far is None:
            y, measures = self._test_rows(0, len(results))[0], []
            for setting, _ in self.variants:
                fitted = Corrections.fit(
                    self._held_out(results, setting), self.decode, self.n_groups
                )
                measures.append(
                    self.metric.measure(y, Distribution.concatenate(fitted.predictions))
                )
            results[-1].so_far = measures
        return results[-1].so_far

    def _advice(self, candidate: Candidate) -> str:
        """Name the usual reason why a classifier refuses a candidate, if it applies."""
        fewest = np.bincount(candidate.intervals.assign(self.data.y)).min()
        if fewest > max(10, self.data.rows.shape[1]):
            return ""
        return (
            f"The smallest interval has {fewest} row(s). If the learner needs more, use "
            "splitter='ep' with a few counts in n_intervals."
        )

    def _best_variant(self, results: Sequence[FoldResult]) -> tuple[int, float]:
        y, weights = self._test_rows(0, len(results))
        scores = [self.metric.score(y, each, weights) for each in self._measures(results)]
        # Twelve digits, so that the order of a sum can't break a tie.
        rounded = [float(f"{score:.12g}") for score in scores]
        best = int(np.argmin(rounded))
        return best, rounded[best]

    def _test_rows(self, first_fold: int, stop_fold: int) -> tuple[Floats, Floats | None]:
        rows = slice(self.ends[first_fold], self.ends[stop_fold])
        return self.test_y[rows], take(self.test_weights, rows)

    def _classes(self, fold: int, cuts: Floats) -> Classes:
        if fold in self._folds:
            return self._folds[fold][0].classes(cuts)
        train = self.splits[fold][0]
        return Marginal.of(self.data.y[train], take(self.data.weights, train))[0].classes(cuts)

    def _prepared(self, fold: int) -> tuple[Marginal, Any, Any]:
        with self._locks[fold]:
            if fold in self._folds:
                return self._folds[fold]
            train, test = self.splits[fold]
            training = self.data.subset(train)
            encoder, X_train = training.encode(self.learner)
            X_test = encoder.transform(take(self.data.rows, test))
            answer = prepare(
                self.learner, X_train, X_test, training.y, training.weights, encoder.features
            )
            prepared = (*Marginal.of(training.y, training.weights), answer)
            # Keeping every fold of, say, leave-one-out would take memory in rows squared.
            if fold < 5 or (fold + 1) * len(train) <= MAX_PREPARED_ROWS:
                self._folds[fold] = prepared
            return prepared
