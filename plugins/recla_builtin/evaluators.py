"""Ways to make folds. Each is a scikit-learn splitter, and keeps any group whole."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt, lt
from sklearn.model_selection import GroupKFold, TimeSeriesSplit

from recla_core import Floats, Integers

Splits = Iterator[tuple[Integers, Integers]]


@attrs.define
class CrossValidation:
    """Shuffled N-fold cross-validation, stratified on the target's rank.

    Parameters
    ----------
    n_splits : int, default=5
        Fewer are used if there aren't two rows, or one group, for each.
    max_rows : int or None, default=20_000
        Make the folds from a random sample of at most this many rows. That bounds the time of
        the search; the final model learns from every row.
    random_state : int, optional
        If None, the estimator passes its own.
    """

    n_splits: int = attrs.field(default=5, validator=ge(2))
    max_rows: int | None = 20_000
    random_state: int | None = None

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Splits:
        """Yield the training and test positions of each fold."""
        return self._split(_count(X), y, groups, np.random.default_rng(self.random_state))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits if X is None else sum(1 for _ in self.split(X, y, groups))

    def _split(self, n_rows: int, y: Any, groups: Any, generator: np.random.Generator) -> Splits:
        rows = generator.permutation(n_rows)[: self.max_rows]
        if groups is not None:
            labels = np.asarray(groups)[rows]
            n_splits = min(self.n_splits, _count_groups(labels))
            folds = GroupKFold(n_splits, shuffle=True, random_state=int(generator.integers(2**31)))
            yield from (
                (np.sort(rows[a]), np.sort(rows[b])) for a, b in folds.split(rows, None, labels)
            )
            return
        if y is not None:
            rows = rows[np.argsort(np.asarray(y)[rows], kind="stable")]
        # Deal the rows out like cards, so that each fold gets its share of each stratum.
        n_splits = min(self.n_splits, max(2, len(rows) // 2))
        fold_of = np.full(n_rows, -1)
        fold_of[rows] = np.arange(len(rows)) % n_splits
        for fold in range(n_splits):
            yield (
                np.flatnonzero((fold_of != fold) & (fold_of >= 0)),
                np.flatnonzero(fold_of == fold),
            )


@attrs.define
class RepeatedCrossValidation(CrossValidation):
    """`CrossValidation` with several shuffles: steadier on small tables, and slower.

    Parameters
    ----------
    n_repeats : int, default=3
    """

    n_repeats: int = attrs.field(default=3, validator=ge(1))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Splits:
        """Yield the training and test positions of each fold."""
        generator = np.random.default_rng(self.random_state)
        for _ in range(self.n_repeats):
            yield from self._split(_count(X), y, groups, generator)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits * self.n_repeats if X is None else super().get_n_splits(X, y, groups)


@attrs.define
class Race(CrossValidation):
    """`CrossValidation` that drops a candidate once a paired comparison shows it is beaten.

    Parameters
    ----------
    z : float, default=1.5
        Drop a candidate whose mean loss is this many standard errors above the best's, on the
        same rows.
    """

    z: float = attrs.field(default=1.5, validator=ge(0))

    def is_beaten(self, losses: Floats, best_losses: Floats) -> bool:
        """Compare a candidate's losses so far with the best candidate's on the same rows."""
        excess = np.subtract(losses, best_losses)
        return len(excess) > 1 and excess.mean() * np.sqrt(len(excess) - 1) > self.z * excess.std()


@attrs.define
class Holdout:
    """One shuffled split, stratified on the target's rank.

    Parameters
    ----------
    test_size : float, default=0.25
        The share of rows, or of groups, to hold out.
    random_state : int, optional
        If None, the estimator passes its own.
    """

    test_size: float = attrs.field(default=0.25, validator=[gt(0), lt(1)])
    random_state: int | None = None

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Splits:
        """Yield the training and test positions."""
        units = _units(X, groups)
        order = np.random.default_rng(self.random_state).permutation(_count_groups(units))
        if groups is None and y is not None:
            order = order[np.argsort(np.asarray(y)[order], kind="stable")]
        n_test = min(max(1, round(self.test_size * len(order))), len(order) - 1)
        held = np.isin(units, order[((np.arange(n_test) + 0.5) * len(order) / n_test).astype(int)])
        yield np.flatnonzero(~held), np.flatnonzero(held)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return 1


@attrs.define
class TimeSeries:
    """Train on earlier rows and test on the next ones.

    The estimator's time column orders the rows, and those of one date stay together. Without one,
    the rows must be in time order. Groups are ordered by their earliest row.

    Parameters
    ----------
    n_splits : int, default=5
    gap : int, default=0
        The dates, groups or rows to leave out between training and test.
    """

    n_splits: int = attrs.field(default=5, validator=ge(2))
    gap: int = attrs.field(default=0, validator=ge(0))

    def split(
        self, X: Any, y: Any = None, groups: Any = None, time: Floats | None = None
    ) -> Splits:
        """Yield the training and test positions of each fold."""
        units = _units(X, groups) if time is None else _units_in_time(time, groups)
        n_units = _count_groups(units)
        if n_units == 2:
            yield np.flatnonzero(units == 0), np.flatnonzero(units == 1)
            return
        folds = TimeSeriesSplit(min(self.n_splits, n_units - 1), gap=self.gap)
        for train, test in folds.split(np.arange(n_units)):
            yield np.flatnonzero(units <= train[-1]), np.flatnonzero(np.isin(units, test))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits if X is None else sum(1 for _ in self.split(X, y, groups))


def _count(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)


def _units(X: Any, groups: Any) -> Integers:
    """Give each row its own number or its group's, in order of first appearance."""
    if groups is None:
        return np.arange(_count(X))
    _, first_rows, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[numbers]


def _units_in_time(time: Floats, groups: Any) -> Integers:
    """Rank the dates, or the groups. A row without a date counts as the earliest."""
    time = np.nan_to_num(time, nan=-np.inf)
    if groups is None:
        dates, units = np.unique(time, return_inverse=True)
        if len(dates) < 2:
            raise ValueError("All rows have the same time, so none is later. Use evaluator='cv'.")
        return units
    order = time.argsort(kind="stable")
    return _units(time, np.asarray(groups)[order])[order.argsort()]


def _count_groups(groups: Any) -> int:
    count = len(np.unique(groups))
    if count < 2:
        raise ValueError("All rows are in one group, so none can be held out. Give two or more.")
    return count
