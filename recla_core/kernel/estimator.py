"""What RECLA's estimators share: raw tables, components by name, and the predict calls."""

from collections.abc import Callable, Iterator
from math import ceil
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from recla_core.kernel.arrays import Floats, Rows, take
from recla_core.kernel.components import CONTRACTS, configure_named
from recla_core.kernel.distribution import Distribution, check_levels
from recla_core.kernel.schema import Schema


class TableEstimator(BaseEstimator):
    """An estimator that takes raw tables, and components by name."""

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
        for kind in CONTRACTS.keys() & self.get_params(deep=False).keys():
            nested = [key for key in params if key.startswith(f"{kind}__")]
            if nested:
                options = {key.removeprefix(f"{kind}__"): params.pop(key) for key in nested}
                params[kind] = configure_named(kind, params.get(kind, getattr(self, kind)), options)
        return super().set_params(**params)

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

    def _chunks(self, X: Any) -> Iterator[Rows]:
        """Read a table as at fit, and yield it a few thousand rows at a time."""
        check_is_fitted(self, "schema_")
        rows = self.schema_.read(X, type(self).__name__)
        if rows.shape[0] == 0:
            raise ValueError("X has no rows to predict.")
        size = self._rows_per_chunk()
        for start in range(0, rows.shape[0], size):
            yield take(rows, slice(start, start + size))

    def _rows_per_chunk(self) -> int:
        return 8192

    def _in_chunks(self, X: Any, function: Callable[[Rows], Any]) -> Any:
        return np.concatenate([function(rows) for rows in self._chunks(X)])


class DistributionRegressor(RegressorMixin, TableEstimator):
    """A regressor with a calibrated distribution. Subclasses answer for one chunk of rows."""

    n_calibration_rows_: int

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
        return self.predict(X, np.round([(1 - coverage) / 2, (1 + coverage) / 2], 12))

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
