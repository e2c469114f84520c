"""Regression through classification, and classification by thresholding a regression.

Names load on first use, because importing scikit-learn takes over a second.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recla_core.comparison import Comparison as Comparison
    from recla_core.comparison import compare as compare
    from recla_core.ensemble import ReclaEnsemble as ReclaEnsemble
    from recla_core.kernel.arrays import Floats as Floats
    from recla_core.kernel.arrays import Integers as Integers
    from recla_core.kernel.distribution import Distribution as Distribution
    from recla_core.kernel.errors import ComponentError as ComponentError
    from recla_core.kernel.hookspecs import hookimpl as hookimpl
    from recla_core.kernel.intervals import Interval as Interval
    from recla_core.kernel.intervals import Intervals as Intervals
    from recla_core.kernel.least_squares import LeastSquares as LeastSquares
    from recla_core.kernel.registry import available as available
    from recla_core.kernel.registry import get as get
    from recla_core.kernel.registry import installed as installed
    from recla_core.kernel.regressor import ReclaRegressor as ReclaRegressor
    from recla_core.kernel.rules import Rule as Rule
    from recla_core.kernel.rules import Rules as Rules
    from recla_core.kernel.splitting import discretize as discretize
    from recla_core.kernel.task import Task as Task
    from recla_core.kernel.tree_nodes import TreeNodes as TreeNodes
    from recla_core.kernel.trial import Trial as Trial
    from recla_core.kernel.trial import until_stale as until_stale
    from recla_core.model_files import load as load
    from recla_core.model_files import save as save
    from recla_core.report import summarize as summarize
    from recla_core.report import write_report as write_report
    from recla_core.tables import TableWarning as TableWarning
    from recla_core.tables import discretize_table as discretize_table
    from recla_core.tables import predict_table as predict_table
    from recla_core.tables import read_table as read_table
    from recla_core.tables import write_csv as write_csv
    from recla_core.threshold import Costs as Costs
    from recla_core.threshold import LeastRecall as LeastRecall
    from recla_core.threshold import ThresholdClassifier as ThresholdClassifier
    from recla_core.threshold import rank_features as rank_features

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "kernel.arrays": ["Floats", "Integers"],
    "kernel.distribution": ["Distribution"],
    "kernel.errors": ["ComponentError"],
    "kernel.hookspecs": ["hookimpl"],
    "kernel.intervals": ["Interval", "Intervals"],
    "kernel.least_squares": ["LeastSquares"],
    "kernel.registry": ["available", "get", "installed"],
    "kernel.regressor": ["ReclaRegressor"],
    "kernel.rules": ["Rule", "Rules"],
    "kernel.splitting": ["discretize"],
    "kernel.task": ["Task"],
    "kernel.tree_nodes": ["TreeNodes"],
    "kernel.trial": ["Trial", "until_stale"],
    "comparison": ["Comparison", "compare"],
    "ensemble": ["ReclaEnsemble"],
    "model_files": ["load", "save"],
    "report": ["summarize", "write_report"],
    "tables": ["TableWarning", "discretize_table", "predict_table", "read_table", "write_csv"],
    "threshold": ["Costs", "LeastRecall", "ThresholdClassifier", "rank_features"],
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
