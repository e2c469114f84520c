"""What all of RECLA's estimators share: raw tables, and components by name."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Rows
from recla_core.data.conventions import Notation
from recla_core.data.schema import Schema
from recla_core.explaining.explainer import Explains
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

    @property
    def notation_(self) -> Notation:
        """How the training table's columns were written. Set it to what `read_table` found."""
        return self.schema_.notation

    @notation_.setter
    def notation_(self, notation: Notation) -> None:
        self.schema_ = self.schema_.with_notation(notation)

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
