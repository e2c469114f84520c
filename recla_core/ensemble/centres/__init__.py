"""The regressors that make the ensemble's centre by default."""

from recla_core.ensemble.centres.boosted_trees import BoostedTrees
from recla_core.ensemble.centres.gaussian_process import GaussianProcess
from recla_core.ensemble.centres.ridge import AdaptiveRidge

__all__ = ["AdaptiveRidge", "BoostedTrees", "GaussianProcess"]
