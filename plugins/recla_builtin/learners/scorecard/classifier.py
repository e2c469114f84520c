"""The scorecard as a scikit-learn classifier."""

from collections.abc import Callable, Sequence
from numbers import Integral
from threading import Lock
from typing import Any, Self

import attrs
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from recla_builtin.learners.base import check_training
from recla_builtin.learners.scorecard.drafting import Draft, draft_card
from recla_core import Card, Feature, Floats, Integers, Lookup

_INPUT_FORMAT: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64}


class Scorecard(ClassifierMixin, BaseEstimator):
    """A few lines that each give a row points, and a table from the total to the classes.

    A line has up to three parts: conditions, and at most one amount that it counts, such as each
    10 of area above 80. Only lines that clearly lower the error are kept.

    Parameters
    ----------
    max_lines : int, default=20

    Attributes
    ----------
    card_ : Card
    spread_ : Spread
        What gives the classes' probabilities between the table's totals.
    """

    prefers_interpolation = True

    def __init__(self, max_lines: int = 20) -> None:
        self.max_lines = max_lines

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        target: Floats | None = None,
        features: Sequence[Feature] = (),
    ) -> Self:
        """Learn from rows whose labels sort in the order of the classes.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional
        target : ndarray of shape (n_rows,), optional
            The values that the classes were cut from. Without them, classes are equally far apart.
        features : sequence of Feature, optional
            What each feature is. Without them, all are numbers.

        Returns
        -------
        self
        """
        X, labels, weights = check_training(self, X, y, sample_weight, **_INPUT_FORMAT)
        if target is not None and len(target) > len(labels):
            target = target[np.asarray(sample_weight) > 0]
        draft = self._draft(X, labels if target is None else target, weights, features)
        self.spread_ = draft.spread(labels)
        self.card_ = attrs.evolve(draft.card, probabilities=self.spread_.table())
        return self

    def prepare(
        self, X_train: Any, X_test: Any, sample_weight: Floats | None = None
    ) -> Callable[..., Lookup]:
        """Return a function from labels to the test rows' probabilities.

        The lines are learnt once for all the labels that are cut from one target.
        """
        known: list[tuple[Any, Draft, Floats]] = []
        lock = Lock()

        def answer(
            labels: Integers, target: Floats | None = None, features: Sequence[Feature] = ()
        ) -> Lookup:
            values = labels if target is None else target
            with lock:
                if not (known and np.array_equal(known[0][0], values)):
                    draft = self._draft(X_train, values, sample_weight, features)
                    known[:] = [(values, draft, draft.card.positions(X_test))]
                _, draft, positions = known[0]
            spread = draft.spread(labels)
            return Lookup(spread.table(), positions, spread.probabilities)

        return answer

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's probability of each class in ``classes_``."""
        check_is_fitted(self, "card_")
        X = validate_data(self, X, reset=False, **_INPUT_FORMAT)
        return self.spread_.probabilities(self.card_.positions(X))

    def predict(self, X: Any) -> Any:
        """Return each row's most probable class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def rules(self) -> Card:
        """Return the fitted card, in the units of X."""
        return self.card_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # On classes that have no order.
        return tags

    def _draft(
        self, X: Any, target: Any, weights: Floats | None, features: Sequence[Feature]
    ) -> Draft:
        if not (isinstance(self.max_lines, Integral) and self.max_lines >= 1):
            raise ValueError(f"max_lines must be a whole number from 1, not {self.max_lines!r}.")
        weights = np.ones(len(target)) if weights is None else weights / weights.mean()
        features = features or [Feature(index, "value") for index in range(X.shape[1])]
        return draft_card(X, np.asarray(target, dtype=float), weights, features, self.max_lines)
