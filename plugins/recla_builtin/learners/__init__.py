"""The built-in classifiers."""

from recla_builtin.learners.class_sums import IndicatorRegression, LinearDiscriminant, NaiveBayes
from recla_builtin.learners.neighbours import NearestNeighbours
from recla_builtin.learners.tree import OrdinalTree
from recla_builtin.learners.wrapped import Forest, Logistic

__all__ = [
    "Forest",
    "IndicatorRegression",
    "LinearDiscriminant",
    "Logistic",
    "NaiveBayes",
    "NearestNeighbours",
    "OrdinalTree",
]
