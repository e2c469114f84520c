"""What RECLA's estimators share: raw tables, components by name, and the predict calls."""

from collections.abc import Callable, Iterator, Mapping
from math import ceil
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Floats, Rows, take
from recla_core.data.dataset import Dataset, check_dataset, draw_seed
from recla_core.data.schema import Schema
from recla_core.distributions.distribution import Distribution, check_levels
from recla_core.distributions.sets import SetCalibration
from recla_core.explaining.explainer import Explains
from recla_core.fitting.held_out import BAND, figures, pooled
from recla_core.fitting.held_out import OutOfFold as OutOfFold
from recla_core.hooks.components import Kinds, configure_named


class TableEstimator(Explains, BaseEstimator):
    """An estimator that takes raw tables, and components by name."""

    component_kinds: ClassVar[Mapping[str, Kinds]] = {}
    """The parameters that hold components, each with its kind."""

    def set_params(self, **params: Any) -> Self:
        """Set parameters, including the options of a component that was given by name.

        Parameters
        ----------
        **params
            Such as ``learner="knn", learner__n_neighbors=9`` or ``search__patience=1``.

        Returns
        -------
        self
        """
        nested = {key: params.pop(key) for key in list(params) if "__" in key}
        super().set_params(**params)
        for name, kind in self.component_kinds.items():
            keys = [key for key in nested if key.startswith(f"{name}__")]
            if options := {key.partition("__")[2]: nested.pop(key) for key in keys}:
                setattr(self, name, configure_named(kind, self._choice(name), options))
        return super().set_params(**nested)

    def _choice(self, parameter: str) -> Any:
        """Return what a component's parameter stands for. A subclass fills in defaults here."""
        return getattr(self, parameter)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _remember_columns(self, schema: Schema, y: Any) -> None:
        self.schema_ = schema
        self.n_features_in_ = len(schema.columns)
        name = getattr(y, "name", None)
        self.target_name_ = name if isinstance(name, str) and name else "y"
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.pop("notation_", None)  # How the last fit's file spelt its cells.
        if schema.named:
            self.feature_names_in_ = np.array([each.name for each in schema.columns], dtype=object)

    def _read(self, X: Any) -> Rows:
        """Read a table as at fit."""
        check_is_fitted(self, "schema_")
        rows = self.schema_.read(X, type(self).__name__)
        if rows.shape[0] == 0:
            raise ValueError("X has no rows to predict.")
        return rows

    def _chunks(self, X: Any) -> Iterator[Rows]:
        return self._split(self._read(X))

    def _rows_per_chunk(self) -> int:
        return 8192

    def _in_chunks(self, X: Any, function: Callable[[Rows], Any]) -> Any:
        return np.concatenate([function(rows) for rows in self._chunks(X)])


class DistributionRegressor(RegressorMixin, TableEstimator):
    """A regressor with a calibrated distribution. Subclasses answer for one chunk of rows."""

    random_state: Any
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
        seed = draw_seed(self.random_state)
        data = check_dataset(X, y, sample_weight, groups, raw=self._takes_raw_table()).merged()
        if folds := self._fit(data, seed):
            rows, predicted = pooled(folds)
            truth, weights = data.y[rows], take(data.weights, rows)
            self.held_out_ = figures(predicted.quantile(BAND), truth, weights)
            self.set_calibration_ = SetCalibration.fit(predicted, truth, weights)
        self._remember_rows(data)
        self._remember_columns(data.schema, y)
        return self

    def _quick_copy(self) -> Self:
        """Return an unfitted copy of this fitted model, for trying on a part of the rows."""
        return clone(self).set_params(evaluator=2, verbose=False)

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
        return self._in_chunks(X, lambda rows: self._distribution(rows).quantile(levels))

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
        return Distribution.concatenate([self._distribution(rows) for rows in self._chunks(X)])
