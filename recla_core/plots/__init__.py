"""Plots of fitted models, as scikit-learn-style displays. They need the extra ``plot``."""

from recla_core.plots.explaining import ExplanationDisplay, ImportanceDisplay
from recla_core.plots.predictions import CalibrationDisplay, DistributionDisplay, PredictionDisplay
from recla_core.plots.ranks import CriticalDifferenceDisplay
from recla_core.plots.search import CutsDisplay, TrialsDisplay
from recla_core.plots.sweep import SweepDisplay
from recla_core.plots.threshold import BoundaryDisplay, ThresholdCurveDisplay

__all__ = [
    "BoundaryDisplay",
    "CalibrationDisplay",
    "CriticalDifferenceDisplay",
    "CutsDisplay",
    "DistributionDisplay",
    "ExplanationDisplay",
    "ImportanceDisplay",
    "PredictionDisplay",
    "SweepDisplay",
    "ThresholdCurveDisplay",
    "TrialsDisplay",
]
