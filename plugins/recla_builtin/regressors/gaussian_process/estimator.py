"""The regressor "gaussian_process"."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import validate_data

from recla_builtin.regressors.base import Centre
from recla_builtin.regressors.gaussian_process.posterior import Posterior
from recla_builtin.regressors.gaussian_process.screening import choose_columns
from recla_builtin.regressors.gaussian_process.tuning import Problem, tune
from recla_core import Floats

LONG = 10_000
"""A table with fewer rows has less to teach, so it takes fewer steps, by the square root."""
TUNING_ROWS = 30_000
"""Tuning draws on a sample of at most this many rows, so that its cost has a bound."""
SCREENING_SHARE = 1 / 6
"""Screening a wide table takes this share of the steps, as it tunes only a scale a column."""
FEW_STEPS = 30
"""Neither stage is cut below this, which the columns that matter need to stand out."""
LIGHTEST = 1e-9
"""A smaller weight, as a share of the mean, counts as this, so that every noise is finite."""


class GaussianProcess(Centre):
    """Kernel regression that learns how to measure the distance between rows.

    Each column goes through a monotone warp, and the warped columns through two linear maps,
    one for a rough Matérn kernel and one for a smooth one. The noise and the size of the signal
    vary from row to row. All of these are tuned on small blocks of neighbouring rows. Of a wide
    table, at most 64 columns are kept.

    Parameters
    ----------
    n_steps : int, default=500
        Steps of tuning for 10,000 rows or more. A shorter table takes fewer.
    n_neighbours : int, default=48
        How many of the nearest training rows a prediction draws on, past `max_rows`.
    max_rows : int, default=3000
        Up to this many distinct rows the process is solved exactly, in cubic time. Past it, a
        broad fit at a tenth as many points is corrected by each row's neighbours.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    columns_ : ndarray
        The positions of the columns that are used.

    Examples
    --------
    >>> X = np.linspace(0, 6, 50)[:, None]
    >>> model = GaussianProcess(random_state=0).fit(X, np.sin(X[:, 0]))
    >>> model.predict([[np.pi / 6]]).round(2).tolist()
    [0.5]
    """

    prefers_refit = True

    def __init__(
        self,
        n_steps: int = 500,
        n_neighbours: int = 48,
        max_rows: int = 3000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_steps = n_steps
        self.n_neighbours = n_neighbours
        self.max_rows = max_rows
        self.random_state = random_state

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Predict a number for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
        return_std : bool, default=False
            Whether to return the standard deviation of each row's target too, noise included.
            It is the model's own belief, and is not calibrated on held-out rows.

        Returns
        -------
        ndarray of shape (n_rows,), or a pair of them
        """
        mean = super().predict(X)
        if not return_std:
            return mean
        if not self.unit_:
            return mean, np.zeros_like(mean)
        X = self.scaler_.transform(validate_data(self, X, dtype=np.float64, reset=False))
        return mean, self.unit_ * np.sqrt(
            self.posterior_.variance(X[:, self.columns_]).clip(min=self.scatter_)
        )

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        for name in ("n_steps", "n_neighbours", "max_rows"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        random = check_random_state(self.random_state)
        X, y, weights, self.scatter_ = _merge_repeats(X, y, weights, random)
        sample = slice(TUNING_ROWS)
        self.columns_, scales = choose_columns(
            X[sample], y[sample], weights[sample], self._count_steps(SCREENING_SHARE), random
        )
        X = X[:, self.columns_]
        problem = Problem(X[sample], y[sample], weights[sample], scales)
        space = tune(problem, self._count_steps(min(1, len(y) / LONG) ** 0.5), random)
        self.posterior_ = Posterior.given(space, X, y, weights, self.max_rows, self.n_neighbours)

    def _predict(self, X: Floats) -> Floats:
        return self.posterior_.mean(X[:, self.columns_])

    def _count_steps(self, share: float) -> int:
        return max(int(share * self.n_steps), min(self.n_steps, FEW_STEPS))


def _merge_repeats(
    X: Floats, y: Floats, weights: Floats | None, random: np.random.RandomState
) -> tuple[Floats, Floats, Floats, float]:
    """Return distinct rows in random order, their mean targets and weights, and the variance lost.

    Otherwise a row's neighbours could be a few of its thousands of equals, and copies would
    persuade the tuning that there is no noise.
    """
    weights = np.ones(len(y)) if weights is None else weights.clip(min=LIGHTEST)
    X, groups = np.unique(X, axis=0, return_inverse=True)
    totals = np.bincount(groups, weights).astype(float)
    means = np.bincount(groups, weights * y) / totals
    scatter = np.average((y - means[groups]) ** 2, weights=weights)
    order = random.permutation(len(X))
    return X[order], means[order], totals[order], float(scatter)
