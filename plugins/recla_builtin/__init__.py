"""RECLA's built-in components, offered through the same hooks as anyone else's.

Each hook imports its own module, so that a splitter never waits for scikit-learn.
"""

from typing import Any

from recla_core import hookimpl


@hookimpl
def recla_splitters() -> dict[str, Any]:
    """Offer the three splitters of the RECLA papers."""
    from recla_builtin.splitters import equal_probability, equal_width, k_means

    return {"ep": equal_probability, "ew": equal_width, "km": k_means}


@hookimpl
def recla_searches() -> dict[str, Any]:
    """Offer the two searches of the RECLA papers."""
    from recla_builtin.searches import IncrementallyImprove, VaryNumberOfIntervals

    return {"vni": VaryNumberOfIntervals(), "ini": IncrementallyImprove()}


@hookimpl
def recla_evaluators() -> dict[str, Any]:
    """Offer ways to make folds. All keep groups whole."""
    from recla_builtin import evaluators

    return {
        "cv": evaluators.CrossValidation(),
        "repeated_cv": evaluators.RepeatedCrossValidation(),
        "holdout": evaluators.Holdout(),
        "time_series": evaluators.TimeSeries(),
        "race": evaluators.Race(),
    }


@hookimpl
def recla_learners() -> dict[str, Any]:
    """Offer classifiers."""
    from recla_builtin import learners

    return {
        "scorecard": learners.Scorecard(),
        "tree": learners.OrdinalTree(),
        "forest": learners.Forest(),
        "knn": learners.NearestNeighbours(),
        "lda": learners.LinearDiscriminant(),
        "linear": learners.IndicatorRegression(),
        "logistic": learners.Logistic(),
        "naive_bayes": learners.NaiveBayes(),
        "ordinal_forest": learners.OrdinalForest(),
        "boosting": learners.Boosting(),
        "mlp": learners.OrdinalNetwork(),
    }


@hookimpl
def recla_regressors() -> dict[str, Any]:
    """Offer regressors."""
    from recla_builtin.regressors import REGRESSORS

    return REGRESSORS


@hookimpl
def recla_decoders() -> dict[str, Any]:
    """Offer ways to turn class probabilities into a distribution."""
    from recla_builtin.decoders import DECODERS

    return DECODERS


@hookimpl
def recla_efforts() -> dict[str, Any]:
    """Offer the ensemble's recipes."""
    from recla_builtin.efforts import EFFORTS

    return EFFORTS
