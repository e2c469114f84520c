"""LightGBM, set up for many small fits."""

from typing import Any

from lightgbm import LGBMClassifier
from sklearn.base import clone

from recla_builtin.learners import ThresholdAsFeature


def booster(**options: Any) -> LGBMClassifier:
    """Return a quiet, repeatable classifier with the given LightGBM options."""
    return LGBMClassifier(
        min_child_samples=5,
        colsample_bytree=0.7,
        deterministic=True,
        force_col_wise=True,
        n_jobs=0,  # OpenMP's own count, which RECLA and joblib lower in parallel runs.
        verbose=-1,
        **options,
    )


class MonotoneThreshold(ThresholdAsFeature):
    """One booster that learns ``y <= cut`` from row and cut, and never falls as the cut rises.

    Parameters
    ----------
    estimator : LGBMClassifier
    max_cuts, cuts_per_row, random_state
        See `ThresholdAsFeature`.
    """

    def binary_classifier(self, n_features: int) -> Any:
        """Return the booster, constrained in the last column."""
        return clone(self.estimator).set_params(monotone_constraints=[0] * n_features + [1])
