"""Plots of fitted models, as scikit-learn-style displays. They need the extra ``plot``."""

from recla_core.plots.predictions import CalibrationDisplay, DistributionDisplay, PredictionDisplay
from recla_core.plots.search import CutsDisplay, TrialsDisplay

__all__ = [
    "CalibrationDisplay",
    "CutsDisplay",
    "DistributionDisplay",
    "PredictionDisplay",
    "TrialsDisplay",
]
