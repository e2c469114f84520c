"""A scorecard as plain data, in terms of a learner's features."""

import attrs
import numpy as np
from scipy import sparse

from recla_core.arrays import Floats, Rows


@attrs.frozen(cache_hash=True)
class Bound:
    """The condition ``low < x <= high``, where x is a feature or a sum of features.

    The sum of some categories' indicators is above 0 for the rows in those categories.
    """

    features: tuple[int, ...]
    low: float = -np.inf
    high: float = np.inf

    def __call__(self, X: Rows) -> Floats:
        """Return 1 for the rows that meet the condition, and 0 for the others."""
        x = _total(X, self.features)
        return ((self.low < x) & (x <= self.high)).astype(float)


@attrs.frozen(cache_hash=True)
class Ramp:
    """How far a feature has gone from `start` toward `stop`, which may lie above or below."""

    feature: int
    start: float
    stop: float

    @property
    def features(self) -> tuple[int, ...]:
        """The one feature, as a bound has its own."""
        return (self.feature,)

    def __call__(self, X: Rows) -> Floats:
        """Return each row's distance, from 0 up to that of `stop`."""
        low, high = sorted((self.start, self.stop))
        return np.abs(_total(X, self.features).clip(low, high) - self.start)


@attrs.frozen
class Term:
    """One line of a card: `points` if all its bounds hold, for each `per` of a ramp if it has one.

    `n_rows` counts the training rows that get points from it.
    """

    factors: tuple[Bound | Ramp, ...]
    points: int
    per: float
    n_rows: int

    def __call__(self, X: Rows) -> Floats:
        """Return each row's points."""
        return np.prod([factor(X) for factor in self.factors], axis=0) / self.per * self.points


@attrs.frozen(eq=False)
class Card:
    """A fitted scorecard. A learner whose ``rules()`` returns one gets it in the user's terms.

    Attributes
    ----------
    start : int
        The points that every row has.
    terms : tuple of Term
    totals : ndarray of shape (n_entries,)
        The increasing totals of points that the card's table lists.
    probabilities : ndarray of shape (n_entries, n_classes)
        The classes' probabilities at each of those totals.
    """

    start: int
    terms: tuple[Term, ...]
    totals: Floats
    probabilities: Floats

    def points(self, X: Rows) -> Floats:
        """Return the points of each row of features from each term."""
        X = X.tocsc() if sparse.issparse(X) else np.asarray(X, dtype=float)
        return np.array([term(X) for term in self.terms]).reshape(-1, X.shape[0]).T

    def positions(self, X: Rows) -> Floats:
        """Return where each row's total lies in the table: 2.5 is halfway from entry 2 to 3."""
        totals = self.start + self.points(X).sum(axis=1)
        return np.interp(totals, self.totals, np.arange(len(self.totals)))


def _total(X: Rows, features: tuple[int, ...]) -> Floats:
    if sparse.issparse(X):
        return X[:, features].toarray().sum(axis=1)
    return X[:, features[0]] if len(features) == 1 else X[:, features].sum(axis=1)
