"""The built-in classifiers."""

from recla_builtin.learners.boosting import Boosting
from recla_builtin.learners.class_sums import IndicatorRegression, LinearDiscriminant, NaiveBayes
from recla_builtin.learners.forest import Forest
from recla_builtin.learners.logistic import Logistic
from recla_builtin.learners.mlp import OrdinalNetwork
from recla_builtin.learners.neighbours import NearestNeighbours
from recla_builtin.learners.ordinal_forest import OrdinalForest
from recla_builtin.learners.reductions import OneModelPerCut, ThresholdAsFeature
from recla_builtin.learners.scorecard import Scorecard
from recla_builtin.learners.tree import OrdinalTree

__all__ = [
    "Boosting",
    "Forest",
    "IndicatorRegression",
    "LinearDiscriminant",
    "Logistic",
    "NaiveBayes",
    "NearestNeighbours",
    "OneModelPerCut",
    "OrdinalForest",
    "OrdinalNetwork",
    "OrdinalTree",
    "Scorecard",
    "ThresholdAsFeature",
]
