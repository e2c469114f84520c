"""Regressors: for the ensemble's centre, as baselines, or under a threshold."""

from recla_builtin.regressors.boosted_trees import BoostedTrees
from recla_builtin.regressors.gaussian_process import GaussianProcess
from recla_builtin.regressors.ridge import AdaptiveRidge

REGRESSORS = {
    "ridge": AdaptiveRidge(),
    "gaussian_process": GaussianProcess(),
    "boosted_trees": BoostedTrees(),
}

__all__ = ["REGRESSORS", "AdaptiveRidge", "BoostedTrees", "GaussianProcess"]
