"""What the two regressors share: the outline of a fit, and the predict calls."""

import warnings
from contextlib import suppress
from functools import partial
from math import ceil
from numbers import Real
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Floats, Integers, Rows, take
from recla_core.data.dataset import Dataset, check_dataset, draw_seed
from recla_core.distributions.distribution import Distribution, check_levels
from recla_core.distributions.sets import SetCalibration
from recla_core.fitting.folds import takes_time
from recla_core.fitting.held_out import BAND, OutOfFold, figures, pooled
from recla_core.fitting.novelty.future import ORIGINS, Backtest, find_time, times_in
from recla_core.fitting.novelty.novelty import Novelty
from recla_core.fitting.novelty.widening import Misses
from recla_core.fitting.table_estimator import TableEstimator
from recla_core.hooks.components import resolve
from recla_core.hooks.errors import ComponentError

LEAST_REFIT_ROWS, MOST_REFIT_ROWS = 10, 10_000
"""Fewer rows give a copy that says nothing about the model, and more only cost time."""


class DistributionRegressor(RegressorMixin, TableEstimator):
    """A regressor with a calibrated distribution. Subclasses answer for one chunk of rows."""

    evaluator: Any
    max_seconds: float | None
    random_state: Any
    time: str | None
    novelty_: Novelty | None
    n_calibration_rows_: int

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learn from a table, and calibrate on the rows that the folds hold out.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            Numbers, text, categories, booleans and dates, with or without gaps.
        y : array-like of shape (n_rows,)
            Finite numbers.
        sample_weight : array-like of shape (n_rows,), optional
            Weight 0 is the same as leaving the row out.
        groups : array-like of shape (n_rows,), optional
            Rows with one label stay in one fold, so that scores and intervals hold for new groups.

        Returns
        -------
        self
        """
        seed, raw = draw_seed(self.random_state), self._takes_raw_table()
        data = check_dataset(X, y, sample_weight, groups, raw=raw, trusted=self.time).merged()
        typed = self._typed(data)
        time = None if typed is None else find_time(typed, self.time)
        if typed is not None and time is not None:
            data = attrs.evolve(data, times=times_in(typed.rows, time))
        folds = self._fit(data, seed)
        self._remember_columns(data.schema, y)
        self._remember_rows(data)

        rows, predicted = pooled(folds)
        truth, weights = data.y[rows], take(data.weights, rows)
        self.held_out_ = figures(predicted.quantile(BAND), truth, weights)
        self.set_calibration_ = SetCalibration.fit(predicted, truth, weights)
        self.novelty_ = None
        if typed is not None:
            novelty = Novelty.fit(typed, time, folds, partial(self._refit, data, seed))
            self.novelty_ = attrs.evolve(novelty, typed=typed.schema if raw else None)
        return self

    @property
    def backtest_(self) -> Backtest | None:
        """How the model did on later rows when trained on earlier ones, or None if untried."""
        return None if self.novelty_ is None else self.novelty_.backtest

    def _typed(self, data: Dataset) -> Dataset | None:
        """Read a raw table by our own policy. A Pipeline may take cells that we can't."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return data.typed()
        except (TypeError, ValueError):
            if self.time not in (None, "auto"):
                raise
            return None

    def _refit(self, data: Dataset, seed: int, train: Integers, test: Integers) -> Misses | None:
        """Fit a quick copy on some rows, and try it on others."""
        if len(train) < LEAST_REFIT_ROWS or not len(test):
            return None
        draw = np.random.default_rng(seed)
        train, test = (np.sort(draw.permutation(each)[:MOST_REFIT_ROWS]) for each in (train, test))
        copy = self._quick_copy()
        # A part of the rows may be too little for a learner that suits them all.
        with suppress(ComponentError), warnings.catch_warnings(action="ignore"):
            copy._fit(data.subset(train), seed)
            copy._remember_columns(data.schema, None)
            chunks = copy._split(take(data.rows, test))
            return Misses(test, np.vstack([copy._distribution(c).quantile(BAND) for c in chunks]))
        return None

    def _quick_copy(self) -> Self:
        """Return an unfitted copy of this fitted model, for trying on a part of the rows."""
        in_order = takes_time(resolve("evaluator", self.evaluator))
        seconds = self.max_seconds and self.max_seconds / len(ORIGINS)
        evaluator = self.evaluator if in_order else 2
        return clone(self).set_params(evaluator=evaluator, max_seconds=seconds, verbose=False)

    def _predicted(self, rows: Rows) -> Distribution:
        usual = self._distribution(rows)
        return usual if self.novelty_ is None else self.novelty_.widen(rows, usual)

    def _takes_raw_table(self) -> bool:
        return False

    def _fit(self, data: Dataset, seed: int) -> list[OutOfFold]:
        """Set the fitted attributes, and return each fold's calibrated predictions."""
        raise NotImplementedError

    def _distribution(self, rows: Rows) -> Distribution:
        raise NotImplementedError

    def _point(self, rows: Rows) -> Floats:
        return self._distribution(rows).quantile(0.5)

    def predict(self, X: Any, quantiles: ArrayLike | None = None) -> Floats:
        """Predict a number for each row, or quantiles of its distribution.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            A frame's columns are matched by name, and extra ones are ignored.
        quantiles : float or array-like of shape (n_levels,), optional
            Levels from 0 to 1.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_levels)
        """
        if quantiles is None:
            return self._in_chunks(X, self._point)
        levels = check_levels(quantiles)
        return self._in_chunks(X, lambda rows: self._predicted(rows).quantile(levels))

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """Predict a central interval that holds the target with probability `coverage`.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
        coverage : float, default=0.9
            Between 0 and 1. It holds on average over rows like the training rows.

        Returns
        -------
        ndarray of shape (n_rows, 2)
            The lower and upper ends, both included.

        Raises
        ------
        ValueError
            If too few rows were held out to calibrate: 90% takes 19, and 99% takes 199.
        """
        self._check_coverage(coverage)
        return self.predict(X, np.round([(1 - coverage) / 2, (1 + coverage) / 2], 12))

    def predict_set(self, X: Any, coverage: float = 0.9) -> list[Floats]:
        """Predict the likeliest values, which hold the target with probability `coverage`.

        Unlike an interval, a set leaves out the gap between two modes.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
        coverage : float, default=0.9
            As for `predict_interval`.

        Returns
        -------
        list of ndarray of shape (n_pieces, 2)
            For each row, the lower and upper ends of each piece, in order and both included.
        """
        self._check_coverage(coverage)
        return self.set_calibration_.sets(self.predict_distribution(X), coverage)

    def _check_coverage(self, coverage: float) -> None:
        check_is_fitted(self, "schema_")
        if not (isinstance(coverage, Real) and 0 < coverage < 1):
            raise ValueError(
                f"coverage must be a number between 0 and 1, such as 0.9, not {coverage!r}."
            )
        needed = ceil(round((1 + coverage) / (1 - coverage), 6))
        if self.n_calibration_rows_ < needed:
            raise ValueError(
                f"Too few rows to calibrate a {100 * coverage:g}% interval: it takes {needed} "
                f"held-out rows, and the fit had {self.n_calibration_rows_}. "
                "Fit on more rows, or ask for less coverage."
            )

    def predict_distribution(self, X: Any) -> Distribution:
        """Predict each row's whole distribution.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        Distribution
            With ``mean()``, ``quantile(levels)``, ``cdf(value)`` and ``sample(n)``.
        """
        return Distribution.concatenate([self._predicted(rows) for rows in self._chunks(X)])
