"""Regressors: for the ensemble's centre, as baselines, or under a threshold."""

from recla_builtin.regressors.boosted_trees import BoostedTrees
from recla_builtin.regressors.gaussian_process import GaussianProcess
from recla_builtin.regressors.ridge import AdaptiveRidge

REGRESSORS = {
    "ridge": AdaptiveRidge(),
    "gaussian_process": GaussianProcess(),
    "boosted_trees": BoostedTrees(),
    # The best cut of the best column finds sharp steps, and the few columns that matter.
    "histogram_boosting": BoostedTrees(
        max_depth=4, max_features=1.0, max_cuts=None, contrasts=0, effort=0.4
    ),
}

__all__ = ["REGRESSORS", "AdaptiveRidge", "BoostedTrees", "GaussianProcess"]
