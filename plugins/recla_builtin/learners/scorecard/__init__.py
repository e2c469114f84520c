"""A classifier for ordered classes that adds up points."""

from recla_builtin.learners.scorecard.classifier import Scorecard

__all__ = ["Scorecard"]
