"""Regression through classification, and classification by thresholding a regression.

Names load on first use, because importing scikit-learn takes over a second.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recla_core.arrays import Floats as Floats
    from recla_core.arrays import Integers as Integers
    from recla_core.arrays import check_weights as check_weights
    from recla_core.codec import TargetCodec as TargetCodec
    from recla_core.comparison import Comparison as Comparison
    from recla_core.comparison import compare as compare
    from recla_core.data.encoding import Feature as Feature
    from recla_core.data.scaling import Scaler as Scaler
    from recla_core.distributions.distribution import Distribution as Distribution
    from recla_core.distributions.intervals import Interval as Interval
    from recla_core.distributions.intervals import Intervals as Intervals
    from recla_core.distributions.labels import soft_labels as soft_labels
    from recla_core.distributions.lookup import Lookup as Lookup
    from recla_core.distributions.marginal import Classes as Classes
    from recla_core.ensemble import ReclaEnsemble as ReclaEnsemble
    from recla_core.explaining.explanation import Explanation as Explanation
    from recla_core.fitting.learning import fit_estimator as fit_estimator
    from recla_core.fitting.novelty.future import Backtest as Backtest
    from recla_core.fitting.scorers import scorer as scorer
    from recla_core.hooks.components import seeded as seeded
    from recla_core.hooks.contracts import Decoder as Decoder
    from recla_core.hooks.contracts import Evaluator as Evaluator
    from recla_core.hooks.contracts import Learner as Learner
    from recla_core.hooks.contracts import Regressor as Regressor
    from recla_core.hooks.contracts import Search as Search
    from recla_core.hooks.contracts import Splitter as Splitter
    from recla_core.hooks.errors import ComponentError as ComponentError
    from recla_core.hooks.registry import available as available
    from recla_core.hooks.registry import get as get
    from recla_core.hooks.registry import installed as installed
    from recla_core.hooks.specs import hookimpl as hookimpl
    from recla_core.model_files import load as load
    from recla_core.model_files import save as save
    from recla_core.pickling import DropsCaches as DropsCaches
    from recla_core.regressor import ReclaRegressor as ReclaRegressor
    from recla_core.report import summarize as summarize
    from recla_core.report import write_report as write_report
    from recla_core.rules.card import Bound as Bound
    from recla_core.rules.card import Card as Card
    from recla_core.rules.card import Ramp as Ramp
    from recla_core.rules.card import Term as Term
    from recla_core.rules.card_rules import Entry as Entry
    from recla_core.rules.card_rules import Line as Line
    from recla_core.rules.card_rules import Rate as Rate
    from recla_core.rules.conditions import Condition as Condition
    from recla_core.rules.page import Rules as Rules
    from recla_core.rules.tree_nodes import TreeNodes as TreeNodes
    from recla_core.rules.tree_rules import Rule as Rule
    from recla_core.search.splitting import discretize as discretize
    from recla_core.search.task import Task as Task
    from recla_core.search.trial import Trial as Trial
    from recla_core.search.trial import until_stale as until_stale
    from recla_core.tables import TableWarning as TableWarning
    from recla_core.tables import discretize_table as discretize_table
    from recla_core.tables import predict_table as predict_table
    from recla_core.tables import read_table as read_table
    from recla_core.tables import write_csv as write_csv
    from recla_core.threshold import Costs as Costs
    from recla_core.threshold import LeastRecall as LeastRecall
    from recla_core.threshold import ThresholdClassifier as ThresholdClassifier
    from recla_core.threshold import rank_features as rank_features
    from recla_core.threshold.least_squares import LeastSquares as LeastSquares

__version__ = "0.2.0"

_NAMES_BY_MODULE = {
    "arrays": ["Floats", "Integers", "check_weights"],
    "codec": ["TargetCodec"],
    "distributions.labels": ["soft_labels"],
    "distributions.marginal": ["Classes"],
    "fitting.learning": ["fit_estimator"],
    "fitting.scorers": ["scorer"],
    "pickling": ["DropsCaches"],
    "hooks.components": ["seeded"],
    "data.scaling": ["Scaler"],
    "distributions.distribution": ["Distribution"],
    "distributions.intervals": ["Interval", "Intervals"],
    "hooks.contracts": ["Decoder", "Evaluator", "Learner", "Regressor", "Search", "Splitter"],
    "explaining.explanation": ["Explanation"],
    "fitting.novelty.future": ["Backtest"],
    "hooks.errors": ["ComponentError"],
    "hooks.registry": ["available", "get", "installed"],
    "hooks.specs": ["hookimpl"],
    "regressor": ["ReclaRegressor"],
    "data.encoding": ["Feature"],
    "distributions.lookup": ["Lookup"],
    "rules.card": ["Bound", "Card", "Ramp", "Term"],
    "rules.card_rules": ["Entry", "Line", "Rate"],
    "rules.conditions": ["Condition"],
    "rules.page": ["Rules"],
    "rules.tree_rules": ["Rule"],
    "rules.tree_nodes": ["TreeNodes"],
    "search.splitting": ["discretize"],
    "search.task": ["Task"],
    "search.trial": ["Trial", "until_stale"],
    "threshold.least_squares": ["LeastSquares"],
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
