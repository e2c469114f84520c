"""Classification by thresholding a regression."""

from recla_core.threshold.classifier import ThresholdClassifier
from recla_core.threshold.curve import ThresholdCurve
from recla_core.threshold.objectives import Costs, LeastRecall
from recla_core.threshold.ranking import rank_features

__all__ = ["Costs", "LeastRecall", "ThresholdClassifier", "ThresholdCurve", "rank_features"]
