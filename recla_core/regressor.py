"""`ReclaRegressor`: search for the cuts, train a classifier on them, and calibrate it."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Floats, Rows
from recla_core.data.dataset import Dataset, prepares_own_input
from recla_core.distributions.calibration import Corrections, HeldOut
from recla_core.distributions.decoding import NamedDecoder
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Marginal
from recla_core.distributions.points import POINT_RULES
from recla_core.fitting.estimator import DistributionRegressor
from recla_core.fitting.folds import count_held_out, make_folds
from recla_core.fitting.held_out import OutOfFold
from recla_core.fitting.learning import (
    about_classes,
    class_probabilities,
    fit_estimator,
    resolve_learner,
)
from recla_core.fitting.metrics import resolve_metric, resolve_points
from recla_core.fitting.progress import progress_bar
from recla_core.fitting.workers import start_workers
from recla_core.hooks.components import label, resolve, resolve_all, seeded
from recla_core.hooks.contracts import (
    Learner,
    PreparingLearner,
    RacingEvaluator,
    ThreadedLearner,
    implements,
)
from recla_core.hooks.errors import blaming
from recla_core.rules.card_rules import predict_from_card
from recla_core.rules.conditions import Wording
from recla_core.rules.describing import card_of, describe, measure_nodes
from recla_core.rules.page import Context, Rules
from recla_core.search.evaluation import Experiment
from recla_core.search.selection import run_methods
from recla_core.search.splitting import NamedSplitter, SortedRows, check_count
from recla_core.search.study import Budget, Study
from recla_core.search.trial import Trial


class ReclaRegressor(DistributionRegressor):
    """Regression by any classifier, on intervals of the target chosen by cross-validation.

    Parameters
    ----------
    learner : str or classifier, default="scorecard"
        A name from ``available("learner")``, or any scikit-learn classifier. A Pipeline gets
        the table as it was given; any other learner gets it encoded, with no gaps.
    splitter : str, callable or list, default="auto"
        How to cut the target. "auto" is ``["ep", "ew", "km"]``.
    search : str, callable or list, default="auto"
        How to propose candidates. "auto" is ``["vni", "ini"]``. Each runs with each splitter.
    evaluator : str, int or cross-validation splitter, default="cv"
        The folds, which all candidates share.
    n_intervals : int or list of int, optional
        Try just these counts with each splitter, with no search. At most 256.
    metric : {"mae", "mape", "rmse", "crps", "nll", "interval_score"} or callable, default="mae"
        The loss to minimise. A callable takes ``(y_true, y_pred)`` or ``(y_true, distribution)``,
        and returns one loss, or one for each row. Distributions are scored after calibration.
    point : str, default="auto"
        How probabilities become a number: "median", "interpolated_median", "mean", "class" or
        "relative_median". "auto" is the rule that minimises the metric.
    n_jobs : int, optional
        Workers for the search, as in joblib. The result is the same for any number.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and any component whose own ``random_state`` is None.
    max_trials : int, optional
        Stop the search after this many trials, and keep the best so far.
    max_seconds : float, optional
        Start no trial after this time. The final fit comes on top.
    verbose : bool, default=False
        Show a progress bar on standard error.
    decoder : str or callable, default="empirical"
        How probabilities become a distribution: a name from ``available("decoder")``.
    time : str or None, default="auto"
        The column that orders the rows in time: a date, or a number such as a year. "auto" is
        the date column, or of several the one with the latest dates. The fit then backtests, and
        a row dated past the training rows gets a distribution that allows for drift.

    Attributes
    ----------
    intervals_ : Intervals
        The chosen intervals.
    trials_ : list of Trial
        Every candidate, in order. ``pandas.DataFrame(model.trials_)`` makes a table of them.
    best_trial_ : Trial
        The complete trial with the lowest score. That score is optimistic, as it won a search.
    baseline_score_ : float
        A constant prediction's score on the same folds.
    learner_ : classifier or None
        Fitted on all rows, or None if there is one interval.
    class_values_ : ndarray of shape (n_intervals,)
        The median of each interval's training values.
    backtest_ : Backtest or None
        How the model did on later rows when it was trained on earlier ones.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X was a data frame.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = ReclaRegressor(learner="lda").fit(X, y)
    >>> model.best_trial_.score < model.baseline_score_
    True
    >>> model.predict_interval(X[:3], coverage=0.9).shape
    (3, 2)
    """

    node_errors_: Floats | None = None
    component_kinds = {
        kind: kind for kind in ("learner", "splitter", "search", "evaluator", "decoder")
    }

    def __init__(
        self,
        learner: Any = "scorecard",
        splitter: Any = "auto",
        search: Any = "auto",
        evaluator: Any = "cv",
        n_intervals: Any = None,
        metric: Any = "mae",
        point: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = 0,
        max_trials: int | None = None,
        max_seconds: float | None = None,
        verbose: bool = False,
        decoder: Any = "empirical",
        time: str | None = "auto",
    ) -> None:
        self.learner = learner
        self.splitter = splitter
        self.search = search
        self.evaluator = evaluator
        self.n_intervals = n_intervals
        self.metric = metric
        self.point = point
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.max_trials = max_trials
        self.max_seconds = max_seconds
        self.verbose = verbose
        self.decoder = decoder
        self.time = time

    def _takes_raw_table(self) -> bool:
        return prepares_own_input(resolve("learner", self.learner))

    def _fit(self, data: Dataset, seed: int) -> list[OutOfFold]:
        """Choose the intervals, train the learner on all rows, and calibrate it."""
        budget = Budget(self.max_trials, self.max_seconds)
        learner = resolve_learner(self.learner, seed)
        metric = resolve_metric(self.metric, data.y)
        points = resolve_points(self.point, metric, learner)
        splits, decode = make_folds(self.evaluator, data, seed), NamedDecoder(self.decoder)
        experiment = Experiment(
            data, splits, learner, label("learner", self.learner), metric, points, decode
        )
        trials, best, held_out = self._search(experiment, data, budget, seed)
        baseline, culprit = experiment.baseline(), experiment.culprit
        sample = experiment.sample
        del experiment  # Free the prepared folds before the final fit.

        marginal, positions = Marginal.of(data.y, data.weights)
        classes = marginal.classes(best.intervals.cuts)
        encoder, encoded = data.encode(learner)
        model = None
        if len(classes) > 1:
            with blaming(culprit, f"all rows, with {len(classes)} intervals"):
                model = fit_estimator(
                    learner,
                    encoded,
                    classes.labels(positions),
                    data.weights,
                    setting=best.setting,
                    features=encoder.features,
                    **about_classes(classes, data.y),
                )
        n_rows, n_groups = count_held_out(splits, data)
        corrections = Corrections.fit(held_out, decode, n_groups)
        self.blur_, self.calibration_ = corrections.blur(classes), corrections.calibration
        self.decoder_, self.n_calibration_rows_ = deepcopy(self.decoder), n_rows
        self.trials_, self.best_trial_, self.baseline_score_ = trials, best, baseline
        self.intervals_, self.target_classes_ = best.intervals, classes
        self.encoder_, self.learner_ = encoder, model
        self.node_errors_ = measure_nodes(model, classes, best.point, encoded, data.y, data.weights)
        return [
            OutOfFold(train, test[sample], predicted)
            for (train, test), predicted in zip(splits, corrections.predictions, strict=True)
        ]

    @property
    def class_values_(self) -> Floats:
        """The median of each interval's training values."""
        return self.target_classes_.medians

    def predict_class_proba(self, X: Any) -> Floats:
        """Predict the learner's own probability of each of ``intervals_``, before calibration.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        ndarray of shape (n_rows, n_intervals)
        """
        return self._in_chunks(X, self._probabilities)

    def rules(self, max_rules: int | None = 12) -> Rules | str:
        """Describe a scorecard or a tree in terms of the table's own columns.

        Parameters
        ----------
        max_rules : int or None, default=12
            Shorten a tree to this many rules, by keeping the splits that matter most. A scorecard,
            or a tree with None, is given whole, and says exactly what `predict` gives.

        Returns
        -------
        Rules
            Text to print, whose ``rows`` hold each rule as data. A plugin learner's own
            description is returned as it is.
        """
        check_is_fitted(self, "schema_")
        schema, encoder = self.schema_, self.encoder_
        context = Context(
            Wording(schema.columns, encoder.features),
            lambda X: encoder.transform(schema.read(X)),
            self.target_name_,
            self.target_classes_,
            self.best_trial_.point,
            self._calibrated,
        )
        full_error = self.best_trial_.score if self.metric == "mae" else None
        return describe(self.learner_, context, max_rules, self.node_errors_, full_error)

    def _search(
        self, experiment: Experiment, data: Dataset, budget: Budget, seed: int
    ) -> tuple[list[Trial], Trial, list[HeldOut]]:
        splitters = [
            NamedSplitter(name, seeded(each, seed))
            for name, each in resolve_all("splitter", self.splitter).items()
        ]
        searches, counts = resolve_all("search", self.search), None
        if self.n_intervals is not None:
            counts = [check_count(n) for n in np.array(self.n_intervals, dtype=object).ravel()]
            if not counts:
                raise ValueError("n_intervals is an empty list. Give a count, or None to search.")
        reads_X = any("X" in each.keywords for each in splitters)
        rows = SortedRows(data.y, data.weights, data.as_numbers() if reads_X else None)
        evaluator = resolve("evaluator", self.evaluator)
        is_beaten = evaluator.is_beaten if implements(evaluator, RacingEvaluator) else None
        with (
            start_workers(experiment, self.n_jobs, _suits_threads(experiment.learner)) as workers,
            progress_bar(self.verbose, "Trials", self.max_trials) as step,
        ):
            study = Study(
                experiment,
                workers,
                rows.y,
                is_beaten,
                budget,
                lambda t: step(f"{t.splitter} + {t.search}, {t.n_intervals} intervals"),
            )
            run_methods(study, rows, splitters, searches, counts, seed)
        return study.trials, *study.winner()

    def _quick_copy(self) -> Self:
        return super()._quick_copy().set_params(n_intervals=len(self.intervals_))

    def _rows_per_chunk(self) -> int:
        # With a quick learner, scikit-learn's checks on each call are much of the time.
        return max(8192, 2**19 // (self.n_features_in_ + len(self.target_classes_)))

    def _probabilities(self, rows: Rows) -> Floats:
        with blaming(f"Learner {type(self.learner_).__name__!r}", "new rows"):
            encoded = self.encoder_.transform(rows)
            return class_probabilities(self.learner_, encoded, len(self.target_classes_))

    def _point(self, rows: Rows) -> Floats:
        rule, classes = self.best_trial_.point, self.target_classes_
        if card := card_of(self.learner_):
            return predict_from_card(card, classes, rule, self.encoder_.transform(rows))
        return POINT_RULES[rule](self._probabilities(rows), classes)

    def _distribution(self, rows: Rows) -> Distribution:
        return self._calibrated(self._probabilities(rows))

    def _calibrated(self, probabilities: Floats) -> Distribution:
        decoded = NamedDecoder(self.decoder_)(probabilities @ self.blur_, self.target_classes_)
        return decoded.calibrated(self.calibration_)


def _suits_threads(learner: Learner) -> bool:
    if implements(learner, ThreadedLearner):
        return learner.prefers_threads
    # Prepared work lives in one process, and scikit-learn's single trees release the GIL.
    is_single_tree = type(learner).__module__.startswith("sklearn.tree")
    return is_single_tree or implements(learner, PreparingLearner)
